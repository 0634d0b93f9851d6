"""Text vectors and embeddings, kept between runs under a hash of what they were made from."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import platformdirs
import polars as pl

from freedive import features, storage
from freedive.errors import InputError

MAX_BYTES = 4 * 2**30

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
        folder = Path(os.environ.get("FREEDIVE_CACHE") or platformdirs.user_cache_dir("freedive"))
        path = folder / f"{digest.hexdigest()}.cache"
        with suppress(OSError, InputError):
            result = storage.load(path, path.name, from_state)
            path.touch()
            return result
        result = compute()
        with suppress(OSError, InputError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            storage.save(path, path.name, to_state(result))
            _trim(folder)
        return result


@cache
def _method() -> bytes:
    """Hash the code that makes features, so that a change to it retires what it made."""
    files = sorted(Path(features.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _trim(folder: Path) -> None:
    """Delete the entries that were used longest ago, down to the limit."""
    entries = [(path.stat(), path) for path in folder.glob("[0-9a-f]" * 64 + ".cache")]
    total = 0
    for stat, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += stat.st_size
        if total > MAX_BYTES:
            path.unlink()
