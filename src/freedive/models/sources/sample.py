"""The rows that a fit reads, and the two products that the fit is made of.

Arrays here have the class first, as in (classes, rows): NumPy sums over a short last axis slowly.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from freedive.votes import Votes, outcome_counts, patterns

MAX_CELLS = 2**19  # of votes and class probabilities; past this, the rows are sampled
MIN_VOTES = 256  # that sampling leaves each outcome, if it has them
FEW_CLASSES = 4  # up to which one product per class beats SciPy's loop over several vectors
TINY = 1e-12


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each column of logits into probabilities, in place."""
    logits -= logits.max(axis=0)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=0)
    return logits


def normalised(values: np.ndarray) -> np.ndarray:
    """Scale each column to sum to one. A column of zeros stays as it is."""
    return values / np.maximum(values.sum(axis=0), TINY)


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows of votes, with what they stand for.

    Attributes
    ----------
    votes : Votes
    weights : array of shape (rows,)
        How many rows of the input each row stands for.
    size : float
        How many rows were read, as a share of those that they stand for (Kish's effective size).
    """

    votes: Votes
    weights: np.ndarray
    size: float = 1.0

    @classmethod
    def draw(cls, votes: Votes, weights: np.ndarray | None, cells: int = MAX_CELLS) -> Self:
        """Merge equal rows, having first sampled the rows if they have many more `cells`."""
        size = 1.0
        rate = cells / max(len(votes.indices) + len(votes) * votes.outcomes.cardinality, 1)
        if rate < 0.5:
            rows, chances = _choose_rows(votes, rate)
            weights = np.ones(len(chances)) if weights is None else weights[rows]
            size = (weights @ chances**-1) / max(weights @ chances**-2, TINY)
            votes, weights = votes[rows], weights / chances
        distinct, totals, _ = patterns(votes, weights)
        return cls(distinct, totals.astype(float), size)

    @cached_property
    def transposed(self) -> sp.csr_array:
        """The confidences, of shape (outcomes, rows)."""
        return self.votes.matrix.T.tocsr().astype(float, copy=False)

    @cached_property
    def _matrix(self) -> sp.csc_array:
        # By columns, since short rows of uneven length make a product three times slower.
        return self.transposed.T

    @cached_property
    def counts(self) -> np.ndarray:
        """Each outcome's number of votes."""
        return self.transposed @ self.weights

    @cached_property
    def allowed(self) -> np.ndarray:
        """Whether each outcome is right for each class, of shape (classes, outcomes)."""
        outcomes = self.votes.outcomes
        return (np.arange(outcomes.cardinality)[:, None] == outcomes.label) != outcomes.negated

    @cached_property
    def _owners(self) -> sp.csr_array:
        outcomes = self.votes.outcomes
        cells = np.ones(len(outcomes)), (outcomes.source, np.arange(len(outcomes)))
        return sp.csr_array(cells, shape=(outcomes.n_sources, len(outcomes)))

    def by_source(self, values: np.ndarray) -> np.ndarray:
        """Add up the last axis, which has the outcomes, over each source."""
        return _product(self._owners, values)

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """Add up (classes, outcomes) over each row's votes, to (classes, rows)."""
        return _product(self._matrix, values)

    def by_outcome(self, values: np.ndarray) -> np.ndarray:
        """Add up (classes, rows) over each outcome's rows, to (classes, outcomes)."""
        return _product(self.transposed, values)

    def together(self, outcomes: np.ndarray) -> np.ndarray:
        """Count the rows that each pair of a few outcomes shares, as a dense matrix."""
        block = self.transposed[outcomes]
        block.data *= np.sqrt(self.weights)[block.indices]
        lengths = np.bincount(block.indices).astype(float)
        # BLAS multiplies about a hundred pairs in the time that a sparse product takes for one.
        if len(self.weights) * len(outcomes) ** 2 < 100 * (lengths @ lengths):
            dense = block.toarray()
            return dense @ dense.T
        return (block @ block.T).toarray()


def _choose_rows(votes: Votes, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Sample rows at `rate`, or more if they have a rare outcome. Return them and their chances."""
    # With a common seed such as 0, these would be the numbers that simulated votes were made from.
    draws = np.random.default_rng(0x5A3D_91C7).random(len(votes))
    seen = outcome_counts(votes[np.flatnonzero(draws < rate)])
    chances = np.full(len(votes), rate)
    if (seen < MIN_VOTES).any():
        lacking = np.maximum(MIN_VOTES / np.maximum(outcome_counts(votes), 1) - rate, 0)
        chances = np.minimum(rate + votes.dot(lacking), 1)
    rows = np.flatnonzero(draws < chances)
    return rows, chances[rows]


def _product(matrix: sp.sparray, values: np.ndarray) -> np.ndarray:
    if values.ndim == 1:
        return matrix @ values
    if len(values) <= FEW_CLASSES:
        return np.array([matrix @ row for row in values])
    return np.ascontiguousarray((matrix @ values.T).T)
