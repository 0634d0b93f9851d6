"""Embeddings, kept between runs under a hash of what they were made from."""

import hashlib
from dataclasses import dataclass

import numpy as np
import polars as pl

from freedive import features
from freedive.storage.cache import KeptValues, trim_cache


@dataclass(frozen=True)
class Cache:
    """Results are the same with or without it: a damaged or unwritable cache only costs time."""

    enabled: bool = True

    def embeddings(self, texts: pl.Series, encoder: "features.Encoder") -> np.ndarray:
        """Return the texts' embeddings, each of which is kept on its own.

        Those of an object are not: nothing shows that it is the same in another run.
        """
        if not (self.enabled and isinstance(encoder.model, str) and len(texts)):
            return encoder.embed(texts)
        keys = [hashlib.sha256(text).digest()[:16] for text in texts.cast(pl.Binary)]
        table = KeptValues(encoder.fingerprint)
        found = table.get(keys)
        if new := [row for row, key in enumerate(keys) if key not in found]:
            made = dict(
                zip((keys[row] for row in new), map(bytes, encoder.embed(texts[new])), strict=True)
            )
            table.put(made)
            found |= made
            trim_cache()
        return np.frombuffer(b"".join(map(found.__getitem__, keys)), np.float32).reshape(
            len(keys), -1
        )
