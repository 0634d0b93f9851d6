"""The sample's embeddings. Of a large sample, only a part is embedded."""

from collections.abc import Callable

import numpy as np
import polars as pl

from freedive import features
from freedive.pipeline.cache import Cache

MAX_EMBEDDED = 20_000  # a sample up to this size is embedded whole
DOUBTFUL = 0.3  # of a larger one: half so many at random, and this share that is most in doubt


class SampleEmbeddings:
    """Keeps what it has embedded of one sample, for the next fit."""

    def __init__(self, texts: pl.Series, encoder: "features.Encoder", cache: Cache) -> None:
        self.encoder, self._texts, self._cache = encoder, texts, cache
        self._found: dict[int, np.ndarray] = {}

    @property
    def drawn(self) -> np.ndarray:
        """The rows that are embedded whatever the words say."""
        size = len(self._texts)
        if size <= MAX_EMBEDDED:
            return np.arange(size)
        return np.sort(
            np.random.default_rng(0xE3BED).choice(size, MAX_EMBEDDED // 2, replace=False)
        )

    def matrix(self, margins: Callable[[], np.ndarray]) -> np.ndarray:
        """Return a row for each text: its embedding, or else the mean of the distinct ones.

        `margins` gives each text's margin by a fit without embeddings.
        """
        rows, size = self.drawn, len(self._texts)
        if len(rows) < size:
            rows = np.union1d(rows, np.argsort(margins(), kind="stable")[: int(DOUBTFUL * size)])
        if new := [row for row in rows.tolist() if row not in self._found]:
            embedded = self._cache.embeddings(self._texts.gather(new), self.encoder)
            self._found.update(zip(new, embedded, strict=True))
        known = np.array([self._found[row] for row in rows.tolist()])
        if len(rows) == size:
            return known
        mean = known[self._texts.gather(rows).is_first_distinct().to_numpy()].mean(
            axis=0, dtype=float
        )
        matrix = np.tile(mean.astype(np.float32), (size, 1))
        matrix[rows] = known
        return matrix
