"""Text vectors and embeddings, kept between runs under a hash of what they were made from."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from freedive import features, storage
from freedive.errors import InputError
from freedive.storage.cache import KeptValues, cache_folder, trim_cache


@dataclass(frozen=True)
class Cache:
    """Results are the same with or without it: a damaged or unwritable cache only costs time."""

    enabled: bool = True

    def vectors(self, texts: pl.Series) -> features.TextVectors:
        """Return the texts' vectors, which depend on all of them."""
        if not self.enabled:
            return features.vectorize(texts)
        digest = hashlib.sha256(_method() + f"vectors {len(texts)}".encode())
        digest.update(texts.str.len_bytes().to_numpy().tobytes())
        digest.update(texts.str.join().cast(pl.Binary).item())
        name = f"{digest.hexdigest()}.cache"
        with suppress(OSError, InputError):
            vectors = storage.load(
                path := cache_folder() / name, name, features.TextVectors.from_state
            )
            path.touch()
            return vectors
        vectors = features.vectorize(texts)
        with suppress(OSError, InputError):
            storage.save(cache_folder() / name, name, vectors.to_state())
            trim_cache()
        return vectors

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


@cache
def _method() -> bytes:
    """Hash the code that makes features, so that a change to it retires what it made."""
    files = sorted(Path(features.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
