"""The sparse vote matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from freedive.votes.outcomes import Outcomes
from freedive.workers.blocks import BLOCK_CELLS, for_blocks

Transform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Votes:
    """The votes of sources on rows, in compressed sparse rows with one column per outcome.

    Build one with `as_votes`, `from_long` or `from_monopolar`. A source has at most one vote on a
    row. Slices share memory with the whole, so treat the arrays as read-only.

    Attributes
    ----------
    indptr : int array of shape (rows + 1,)
        Row i's votes are `indices[indptr[i]:indptr[i + 1]]`.
    indices : int array of shape (votes,)
        Each vote's outcome, ascending within a row.
    outcomes : Outcomes
    confidence : float array of shape (votes,), or None where every confidence is 1
    """

    indptr: np.ndarray
    indices: np.ndarray
    outcomes: Outcomes
    confidence: np.ndarray | None = None

    @classmethod
    def from_pairs(
        cls, rows: np.ndarray, columns: np.ndarray, n_rows: int, outcomes: Outcomes
    ) -> Self:
        """Build from trusted (row, outcome) pairs, in any order. A repeated pair counts once."""
        cells = np.ones(len(rows), bool), (rows, columns)
        matrix = sp.csr_array(cells, shape=(n_rows, len(outcomes)))
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(_narrow(matrix.indptr), indices, outcomes)

    @classmethod
    def concatenate(cls, parts: Sequence["Votes"]) -> Self:
        """Stack the rows of matrices that have the same outcomes."""
        indptr = offsets(np.concatenate([np.diff(part.indptr) for part in parts]))
        indices = np.concatenate([part.indices for part in parts])
        confidence = None
        if any(part.confidence is not None for part in parts):
            confidence = np.concatenate([part.matrix.data for part in parts])
        return cls(indptr, indices, parts[0].outcomes, confidence)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        """Select rows by a slice, by positions or by a mask."""
        cells: slice | np.ndarray
        if isinstance(rows, slice) and rows.step in (None, 1):
            start, stop, _ = rows.indices(len(self))
            bounds = self.indptr[start : max(start, stop) + 1]
            indptr, cells = bounds - bounds[0], slice(bounds[0], bounds[-1])
        else:
            starts = np.atleast_1d(self.indptr[:-1][rows])
            lengths = self.indptr[1:][rows] - starts
            indptr = offsets(lengths)
            cells = np.repeat(starts - indptr[:-1], lengths)
            cells += np.arange(len(cells), dtype=cells.dtype)
        confidence = None if self.confidence is None else self.confidence[cells]
        return type(self)(indptr, self.indices[cells], self.outcomes, confidence)

    @property
    def matrix(self) -> sp.csr_array:
        """The confidences as a SciPy matrix of shape (rows, outcomes)."""
        ones = self.confidence is None
        return self._with(np.ones(len(self.indices), np.float32) if ones else self.confidence)

    @property
    def indicator(self) -> sp.csr_array:
        """A read-only float64 matrix of shape (rows, outcomes) with a 1 for each vote."""
        return self._with(_ones(len(self.indices)))

    @property
    def transposed(self) -> sp.csc_array:
        """The transpose of `indicator`."""
        return self._with(_ones(len(self.indices)), transpose=True)

    @property
    def covered(self) -> np.ndarray:
        """Whether each row has a vote."""
        return self.indptr[1:] > self.indptr[:-1]

    @property
    def rows(self) -> np.ndarray:
        """The row of each vote, in the order of `indices`."""
        return np.repeat(np.arange(len(self)), np.diff(self.indptr))

    def dot(self, weights: Any, then: Transform | None = None) -> np.ndarray:
        """Sum, for each row, its votes' rows of `weights` (outcomes, n), times their confidence.

        `then` transforms each block of rows of the result while it is still in the cache.
        """
        if not sp.issparse(weights):
            weights = np.ascontiguousarray(weights, dtype=float)

        def multiply(block: Votes) -> np.ndarray:
            return _product(block.indicator if block.confidence is None else block.matrix, weights)

        return self._map(multiply, then, weights.shape[1:])

    def counts(self, then: Transform | None = None) -> np.ndarray:
        """Count each row's votes per class. A "not X" vote is shared among the other classes.

        `then` is as in `dot`, but may be given integers.
        """
        outcomes, size = self.outcomes, self.outcomes.cardinality
        small = size <= 32 and np.diff(self.indptr).max(initial=0) <= 255
        if not small or self.confidence is not None or outcomes.negated.any():
            return self.dot(outcomes.shares, then)
        # Each class counts in one byte of a word, so one addition serves eight classes.
        words = (outcomes.label[:, None] == np.arange(size + -size % 8)).view(np.uint64)

        def add(block: Votes) -> np.ndarray:
            matrix = block._with(_ones(len(block.indices), np.uint64))
            return np.stack([matrix @ word for word in words.T], axis=1).view(np.uint8)[:, :size]

        return self._map(add, then, (size,))

    def keep(self, kept: np.ndarray) -> Self:
        """Return the same rows with only some votes, given a mask in the order of `indices`."""
        indptr = offsets(kept)[self.indptr]
        confidence = None if self.confidence is None else self.confidence[kept]
        return type(self)(indptr, self.indices[kept], self.outcomes, confidence)

    def _map(
        self,
        compute: Callable[["Votes"], np.ndarray],
        then: Transform | None,
        shape: tuple[int, ...],
    ) -> np.ndarray:
        result = np.empty((len(self), *shape))

        def fill(rows: slice) -> None:
            sums = compute(self[rows])
            result[rows] = sums if then is None else then(sums)

        for_blocks(fill, len(self), len(self.indices) + result.size)
        return result

    def _with(self, values: Any, transpose: bool = False) -> Any:
        # SciPy's constructor would copy each array that is a view of a larger one.
        shape = len(self), len(self.outcomes)
        matrix = sp.csc_array(shape[::-1]) if transpose else sp.csr_array(shape)
        matrix.data, matrix.indptr = values, self.indptr
        matrix.indices = self.indices.astype(self.indptr.dtype, copy=False)
        return matrix


def offsets(lengths: np.ndarray) -> np.ndarray:
    """Return where each row starts, and where the last ends, given the rows' lengths."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=indptr[1:])
    return _narrow(indptr)


def _product(matrix: sp.csr_array, weights: Any) -> np.ndarray:
    if sp.issparse(weights):
        return (matrix @ weights).toarray()
    if weights.shape[1:] == (2,):  # SciPy's loop over several vectors is slow for so few
        nothing = np.zeros(matrix.shape[0])
        return np.array([matrix @ side if side.any() else nothing for side in weights.T]).T
    return matrix @ weights


def _narrow(indptr: np.ndarray) -> np.ndarray:
    return indptr.astype(np.int32 if indptr[-1] < 2**31 else np.int64, copy=False)


def _ones(size: int, dtype: type = np.float64) -> np.ndarray:
    shared = _shared_ones(dtype)
    return shared[:size] if size <= len(shared) else np.ones(size, dtype)


@cache
def _shared_ones(dtype: type) -> np.ndarray:
    """Return enough ones for a block, which are made once and stay in the cache."""
    ones: np.ndarray = np.ones(BLOCK_CELLS * 5 // 4, dtype)
    ones.flags.writeable = False
    return ones
