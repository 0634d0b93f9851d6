"""TF-IDF vectors of texts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.features.terms import N_TERMS, as_texts, count_terms, terms_of
from freedive.storage import State
from freedive.workers.threads import map_in_threads

MAX_TERMS = 2**17  # the commonest are kept
BLOCK_BYTES = 2**22

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class TextSpace:
    """The terms that count, and the weight of each.

    Attributes
    ----------
    terms : int array of shape (terms,)
        Their numbers, as `count_terms` gives them, ascending.
    idf : array of shape (terms,)
    version : int
        Of the terms, as in `count_terms`.
    """

    terms: np.ndarray
    idf: np.ndarray
    version: int = 2

    def vectors(self, texts: Any) -> "TextVectors":
        """Return the vectors of any texts in this space."""
        blocks = _by_block(as_texts(texts), self._read)
        return TextVectors(self, sp.vstack(blocks, format="csr"))

    def score(self, texts: pl.Series, weights: np.ndarray) -> np.ndarray:
        """Multiply the texts' vectors by `weights` (terms, n), without keeping the vectors."""
        return np.vstack(_by_block(texts, lambda block: self._read(block) @ weights))

    def weigh(self, counts: sp.csr_array) -> sp.csr_array:
        """Turn term counts into sublinear TF-IDF rows of unit length."""
        columns = self._columns.take(counts.indices)
        known = np.flatnonzero(columns)
        columns, indptr = (
            columns.take(known) - 1,
            known.searchsorted(counts.indptr).astype(np.int32),
        )
        values = (1 + np.log(counts.data.take(known))) * self.idf.take(columns)
        lengths = np.diff(indptr)
        norms = np.sqrt(np.add.reduceat(values**2, indptr[:-1][lengths > 0]))
        values /= np.repeat(norms, lengths[lengths > 0])
        return sp.csr_array((values, columns, indptr), shape=(len(lengths), len(self.terms)))

    def score_text(self, tidied: str, weights: np.ndarray) -> np.ndarray:
        """Do as `score` for one tidy text."""
        terms, counts = terms_of(tidied)
        columns = self._columns[terms]
        counts, columns = counts[columns > 0], columns[columns > 0] - 1
        values = (1 + np.log(counts)) * self.idf[columns]
        return values @ weights[columns] / (np.sqrt(values @ values) or 1)

    def _read(self, texts: pl.Series) -> sp.csr_array:
        return self.weigh(count_terms(texts, self.version))

    @cached_property
    def _columns(self) -> np.ndarray:
        """Each term's column plus one, or zero if it has none."""
        columns = np.zeros(N_TERMS, np.int32)
        columns[self.terms] = np.arange(1, len(self.terms) + 1)
        return columns

    def __reduce__(self) -> tuple:
        return type(self), (self.terms, self.idf, self.version)  # without 16 MB of `_columns`

    def same_as(self, other: "TextSpace") -> bool:
        """Say whether vectors in one space are vectors in the other."""
        pairs = zip(self.to_state().values(), other.to_state().values(), strict=True)
        return all(np.array_equal(*pair) for pair in pairs)

    def to_state(self) -> State:
        return {"terms": self.terms, "idf": self.idf, "version": self.version}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a saved space. A `ValueError` means that the state was altered."""
        terms, idf = state["terms"], state["idf"]
        if (terms.ndim, terms.dtype.kind, idf.shape, idf.dtype.kind) != (
            1,
            "i",
            terms.shape,
            "f",
        ) or not ((terms >= 0) & (terms < N_TERMS) & (idf >= 1) & (idf < 100)).all():
            raise ValueError("expected one weight for each term")
        return cls(terms, idf, int(state.get("version", 1)))


@dataclass(frozen=True, eq=False)
class TextVectors:
    """Texts as the rows of a sparse `matrix`, which has a column for each term of `space`."""

    space: TextSpace
    matrix: sp.csr_array

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.space, self.matrix[rows])


def vectorize(texts: Any) -> TextVectors:
    """Find the terms that at least two texts share, and return the texts' vectors.

    Parameters
    ----------
    texts : list or column of str

    Returns
    -------
    TextVectors
        Sublinear TF-IDF rows of unit length, which `ConsensusModel` takes in place of texts.

    Examples
    --------
    >>> vectorize(["red cod", "old cod", "red"]).matrix.count_nonzero(axis=1).tolist()
    [2, 1, 1]
    """
    column = as_texts(texts)
    blocks = _by_block(column, count_terms)
    frequency = np.zeros(N_TERMS, np.int32)
    for counts in blocks:
        np.add.at(frequency, counts.indices, np.int32(1))
    terms = np.flatnonzero(frequency > 1).astype(np.int32)
    if len(terms) > MAX_TERMS:
        terms = np.sort(terms[np.argsort(-frequency[terms], kind="stable")[:MAX_TERMS]])
    idf = 1 + np.log((1 + len(column)) / (1 + frequency[terms]))
    space = TextSpace(terms, idf.astype(np.float32))
    # Each block of counts is let go as soon as it is weighed.
    blocks = list(map_in_threads(space.weigh, (blocks.pop(0) for _ in range(len(blocks)))))
    return TextVectors(space, sp.vstack(blocks, format="csr"))


def _by_block(texts: pl.Series, function: Callable[[pl.Series], T]) -> list[T]:
    """Apply a function to runs of texts of bounded size, in threads."""
    ends = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), dtype=np.int64)
    cuts = np.flatnonzero(np.diff(ends // BLOCK_BYTES)) + 1
    blocks = [texts[start:stop] for start, stop in pairwise([0, *cuts.tolist(), len(texts)])]
    return list(map_in_threads(function, blocks))
