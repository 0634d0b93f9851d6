"""The sparse vote matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from freedive.votes.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Votes:
    """The votes of sources on rows, in compressed sparse rows with one column per outcome.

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
        return cls(matrix.indptr, matrix.indices, outcomes)

    @classmethod
    def concatenate(cls, parts: Sequence["Votes"]) -> Self:
        """Stack the rows of matrices that have the same outcomes."""
        matrix = sp.vstack([part.matrix for part in parts], format="csr")
        weighted = any(part.confidence is not None for part in parts)
        return cls(
            matrix.indptr, matrix.indices, parts[0].outcomes, matrix.data if weighted else None
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        matrix = self.matrix[rows]
        confidence = None if self.confidence is None else matrix.data
        return type(self)(matrix.indptr, matrix.indices, self.outcomes, confidence)

    @property
    def matrix(self) -> sp.csr_array:
        """The confidences as a SciPy matrix of shape (rows, outcomes)."""
        values = self.confidence
        if values is None:
            values = np.ones(len(self.indices), np.float32)
        shape = len(self), len(self.outcomes)
        return sp.csr_array((values, self.indices, self.indptr), shape=shape)

    @property
    def covered(self) -> np.ndarray:
        """Whether each row has a vote."""
        return np.diff(self.indptr) > 0

    def dot(self, weights: np.ndarray) -> np.ndarray:
        """Sum, for each row, its votes' rows of `weights` (outcomes, n), times their confidence."""
        return self.matrix @ weights

    def counts(self) -> np.ndarray:
        """Count each row's votes per class. A "not X" vote is shared among the other classes."""
        classes = self.outcomes.classes
        return (self.matrix @ (classes / classes.sum(axis=1)[:, None])).toarray()
