"""Text vectors and embeddings, kept between runs under a hash of what they were made from."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from freedive import features, storage
from freedive.errors import InputError
from freedive.storage.cache import cache_folder, trim_cache

T = TypeVar("T")


@dataclass(frozen=True)
class Cache:
    """Results are the same with or without it: a damaged or unwritable cache only costs time."""

    enabled: bool = True

    def vectors(self, texts: pl.Series) -> features.TextVectors:
        return self._through(
            "vectors",
            texts,
            lambda: features.vectorize(texts),
            features.TextVectors.to_state,
            features.TextVectors.from_state,
        )

    def embeddings(self, texts: pl.Series, encoder: str) -> np.ndarray:
        return self._through(
            f"embeddings {features.encoder_fingerprint(encoder)}",
            texts,
            lambda: features.embed(texts, encoder),
            lambda vectors: {"vectors": vectors},
            lambda state: state["vectors"],
        )

    def _through(
        self,
        what: str,
        texts: pl.Series,
        compute: Callable[[], T],
        to_state: Callable[[T], storage.State],
        from_state: Callable[[storage.State], T],
    ) -> T:
        if not self.enabled:
            return compute()
        digest = hashlib.sha256(_method() + f"{what} {len(texts)}".encode())
        digest.update(texts.str.len_bytes().to_numpy().tobytes())
        digest.update(texts.str.join().cast(pl.Binary).item())
        name = f"{digest.hexdigest()}.cache"
        with suppress(OSError, InputError):
            result = storage.load(path := cache_folder() / name, name, from_state)
            path.touch()
            return result
        result = compute()
        with suppress(OSError, InputError):
            storage.save(cache_folder() / name, name, to_state(result))
            trim_cache()
        return result


@cache
def _method() -> bytes:
    """Hash the code that makes features, so that a change to it retires what it made."""
    files = sorted(Path(features.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
