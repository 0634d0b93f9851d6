"""The rows that a fit reads, and the two products that every estimator is made of.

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
MAX_GOLD = 20_000  # rows that are sure to be read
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


@dataclass(frozen=True)
class Logits:
    """An estimator's result: see `SourceModel`, but `evidence` is (classes, outcomes)."""

    evidence: np.ndarray
    bias: np.ndarray
    silent: np.ndarray

    def toward(self, other: "Logits", share: float) -> "Logits":
        """Return the weighted mean that gives `other` this share."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Logits(*(mine + share * (theirs - mine) for mine, theirs in pairs))


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows of votes, with what they stand for.

    Attributes
    ----------
    votes : Votes
    weights : array of shape (rows,)
        How many rows of the input each row stands for.
    gold : array of shape (classes, rows), or None
        How many of those have each gold label, among the gold rows drawn at random.
    size : float
        How many rows were read, as a share of those that they stand for (Kish's effective size).
    picked : array of shape (classes, rows), or None
        The same for the other gold rows, which only `follow_gold` may read.
    """

    votes: Votes
    weights: np.ndarray
    gold: np.ndarray | None = None
    size: float = 1.0
    picked: np.ndarray | None = None

    @classmethod
    def draw(
        cls,
        votes: Votes,
        gold: np.ndarray | None,
        gold_random: np.ndarray | None,
        weights: np.ndarray | None,
    ) -> Self:
        """Merge equal rows, having first sampled the rows if there are many."""
        cardinality, size = votes.outcomes.cardinality, 1.0
        rate = MAX_CELLS / max(len(votes.indices) + len(votes) * cardinality, 1)
        rows: np.ndarray | slice = slice(None)
        if rate < 0.5:
            rows, chances = _choose_rows(votes, rate, gold)
            weights = np.ones(len(chances)) if weights is None else weights[rows]
            size = (weights @ chances**-1) / max(weights @ chances**-2, TINY)
            votes, weights = votes[rows], weights / chances
        distinct, totals, places = patterns(votes, weights)
        if gold is None or not (given := np.flatnonzero(gold[rows] >= 0)).size:
            return cls(distinct, totals.astype(float), None, size)
        at_random = np.ones(len(given), int)
        if gold_random is not None:
            at_random[:] = gold_random[rows][given]
        # A gold label is one observation, however many rows its row stands for.
        worth = 1 if weights is None else np.minimum(weights[given], 1)
        known = np.zeros((2, cardinality, len(distinct)))
        np.add.at(known, (at_random, gold[rows][given], places[given]), worth)
        return cls(distinct, totals.astype(float), known[1], size, known[0])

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

    def right(self, masses: np.ndarray) -> np.ndarray:
        """Count each outcome's right votes, given how many rows of each class each row is."""
        return np.einsum("co,co->o", self.by_outcome(masses), self.allowed)

    def masses(self, proba: np.ndarray) -> np.ndarray:
        """Return how many rows of each class each row stands for. Gold labels overrule `proba`."""
        if self.gold is None:
            return proba * self.weights
        return proba * np.maximum(self.weights - self.gold.sum(axis=0), 0) + self.gold

    def score(self, logits: Logits) -> np.ndarray:
        """Return each row's logits."""
        scores = self.by_row(logits.evidence) + logits.bias[:, None]
        scores[:, ~self.votes.covered] = logits.silent[:, None]
        return scores


def _choose_rows(
    votes: Votes, rate: float, gold: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Sample rows at `rate`, or more if they have a rare outcome or gold. Return their chances."""
    # With a common seed such as 0, these would be the numbers that simulated votes were made from.
    draws = np.random.default_rng(0x5A3D_91C7).random(len(votes))
    seen = outcome_counts(votes[np.flatnonzero(draws < rate)])
    chances = np.full(len(votes), rate)
    if (seen < MIN_VOTES).any():
        lacking = np.maximum(MIN_VOTES / np.maximum(outcome_counts(votes), 1) - rate, 0)
        chances = np.minimum(rate + votes.dot(lacking), 1)
    if gold is not None:
        given = np.flatnonzero(gold >= 0)
        chances[given] = np.maximum(chances[given], min(MAX_GOLD / max(len(given), 1), 1))
    rows = np.flatnonzero(draws < chances)
    return rows, chances[rows]


def _product(matrix: sp.sparray, values: np.ndarray) -> np.ndarray:
    if values.ndim == 1:
        return matrix @ values
    if len(values) <= FEW_CLASSES:
        return np.array([matrix @ row for row in values])
    return np.ascontiguousarray((matrix @ values.T).T)
