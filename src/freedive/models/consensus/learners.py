"""Classifiers that learn from soft labels, and score each row as if they had not seen it.

Rows with equal vectors are one example: they count once, and are left out together. Arrays have the
class first, as in (classes, rows).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.models.consensus.keywords import Keywords
from freedive.models.settings import Settings
from freedive.models.sources.sample import TINY
from freedive.workers.compiling import compiled
from freedive.workers.threads import map_in_threads

Block = tuple[slice, sp.csr_array]  # some rows of a matrix, and where they lie in it

BLOCK_CELLS, MAX_BLOCKS = 2**20, 4
BLOCK_ROWS = 4096
RIDGE = 1.5  # times a feature's variance
SCALE = 10  # makes cosines about as large as logits; the fit finds the exact factor


@dataclass(frozen=True, eq=False)
class Clues:
    """What a `TermLearner` knows beside the labels.

    Attributes
    ----------
    names : sparse matrix of shape (classes, terms), or None
        The vectors of the classes' names and descriptions.
    keywords : Keywords or None
    """

    names: sp.csr_array | None = None
    keywords: Keywords | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a learner has learned.

    Attributes
    ----------
    scores : array of shape (classes, rows)
        Each row's scores, had it been left out.
    context : array like `scores`
        The same without the rules' keywords, where the learner knows them.
    slopes : array of shape (columns, classes)
        A new row's scores are its vector times these.
    """

    scores: np.ndarray
    context: np.ndarray
    slopes: np.ndarray


class Learner(ABC):
    """A linear classifier of fixed rows. A new kind of evidence about the text is a subclass.

    The fit teaches every learner in each round, and weighs it by how well it predicts the votes.

    Parameters
    ----------
    vectors : dense or sparse matrix of shape (distinct rows, columns)
    group : int array of shape (rows,)
        Each row's place among those.
    weights : array of shape (rows,)

    Attributes
    ----------
    vectors, group
        As given, but a vector has about unit length.
    most_weight : float
        The most that the fit may multiply its scores by.
    """

    most_weight = np.inf

    def __init__(self, vectors: Any, group: np.ndarray, weights: np.ndarray) -> None:
        self.vectors, self.group = vectors, group
        shares = weights / np.bincount(group)[group]
        shares = (shares * (vectors.shape[0] / shares.sum())).astype(np.float32)
        self._merge = sp.csr_array((shares, (group, np.arange(len(group)))))

    def merge(self, values: np.ndarray) -> np.ndarray:
        """Turn (classes, rows) into weighted means, of shape (classes, distinct rows)."""
        return np.array([self._merge @ row for row in values], np.float32)

    @abstractmethod
    def learn(self, masses: np.ndarray, clues: Clues) -> Lesson:
        """Learn from each row's mass in each class."""

    def in_given_units(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Turn slopes on `vectors` into slopes on the rows as they were given, and an intercept."""
        return slopes, np.zeros(slopes.shape[1])


class TermLearner(Learner):
    """Multinomial naive Bayes on TF-IDF vectors (Rennie et al. 2003), with classes of equal size.

    Each term is weighted by how much it tells about the class, so that the many terms that tell
    little do not drown the few that tell much.
    """

    def __init__(
        self, vectors: sp.csr_array, group: np.ndarray, weights: np.ndarray, settings: Settings
    ) -> None:
        super().__init__(vectors, group, weights)
        self.settings, self.most_weight = settings, settings.term_weight
        self._blocks = _row_blocks(vectors)

    def learn(self, masses: np.ndarray, clues: Clues) -> Lesson:
        masses = self.merge(masses)
        parts = _each(lambda block: block[1].T @ masses[:, block[0]].T, self._blocks)
        counts = np.ascontiguousarray(reduce(add, parts).T)
        sizes = counts.sum(axis=1, keepdims=True) + 1
        lift = sizes.sum() / sizes
        if clues.names is not None:
            counts[clues.names.nonzero()] += self.settings.gold_weight * clues.names.data
        rates = counts * lift + np.float32(self.settings.smoothing)
        logs = np.log(rates)
        gains = self._gains(rates, logs, counts.sum(axis=0))
        slopes = np.ascontiguousarray(((logs - logs.mean(axis=0)) * gains).T)
        inverse_rates = 1 / rates

        def score(block: Block) -> np.ndarray:
            rows, matrix = block
            scores, own = np.ascontiguousarray((matrix @ slopes).T), masses[:, rows] * lift
            _forget(matrix.indptr, matrix.indices, matrix.data, own, inverse_rates, gains, scores)
            return scores - scores.mean(axis=0)

        def held_out(blocks: list[Block]) -> np.ndarray:
            return np.hstack(_each(score, blocks)).take(self.group, axis=1)

        scores = context = held_out(self._blocks)
        if (keywords := clues.keywords) is not None:
            context = (scores - held_out(_row_blocks(keywords.vectors))) / keywords.rest[self.group]
        return Lesson(scores, context, slopes)

    def _gains(self, rates: np.ndarray, logs: np.ndarray, mass: np.ndarray) -> np.ndarray:
        """Weigh each term by its classes' Kullback-Leibler divergence from equal shares."""
        totals = rates.sum(axis=0)
        divergence = np.einsum("ct,ct->t", rates, logs) / totals - np.log(totals / len(rates))
        gains = (divergence.clip(0) + np.float32(1e-3)) ** np.float32(self.settings.focus)
        return gains / np.sqrt((gains**2 @ mass + TINY) / (mass.sum() + TINY))


class FeatureLearner(Learner):
    """The cosine with each class's mean (Rocchio), on features that are partly whitened.

    Whitening by the covariance plus a ridge, as in regularised discriminant analysis (Friedman
    1989), keeps a theme that many features share from counting many times.

    Attributes
    ----------
    reads : bool array of shape (rows,)
        False for a row whose features are the mean, as they are if it was not embedded.
    """

    def __init__(self, features: np.ndarray, group: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(features, group, weights)
        self.mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
        scale = np.divide(1, spread, np.zeros_like(spread), where=spread > 1e-9 * np.abs(self.mean))
        standard = np.empty(features.shape, np.float32)
        for start in range(0, len(features), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            standard[rows] = (features[rows] - self.mean) * scale
        variances, axes = np.linalg.eigh((standard.T @ standard).astype(float) / len(standard))
        ridged = variances.clip(0) + RIDGE
        axes /= np.sqrt(ridged * ((variances.clip(0) / ridged).sum() + TINY))
        self.vectors, self._map = standard @ axes.astype(np.float32), scale[:, None] * axes
        self._back = np.linalg.inv(axes) * spread
        self._squares = np.einsum("rf,rf->r", self.vectors, self.vectors)
        self.reads = self._squares[group] > 1e-6

    def in_given_units(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = self._map @ slopes
        return slopes, -self.mean @ slopes

    def in_own_units(self, slopes: np.ndarray) -> np.ndarray:
        """Turn slopes on the centred features into slopes on `vectors`."""
        return (self._back @ slopes).astype(np.float32)

    def learn(self, masses: np.ndarray, clues: Clues) -> Lesson:
        # All rows teach alike. The surest are those with a keyword, which a mean would only echo.
        masses = self.merge(masses / (masses.sum(axis=0) + np.float32(1e-9)))
        sums = masses @ self.vectors
        products, squares = sums @ self.vectors.T, (sums**2).sum(axis=1, keepdims=True) + 1e-3
        own = masses * self._squares  # what a row adds to its product with a class's sum
        lengths = np.sqrt(np.maximum(squares - masses * (2 * products - own), 1e-3))
        scores, slopes = SCALE * (products - own) / lengths, SCALE * sums / np.sqrt(squares)
        scores = (scores - scores.mean(axis=0)).take(self.group, axis=1)
        return Lesson(scores, scores, (slopes - slopes.mean(axis=0)).T)


def _row_blocks(matrix: sp.csr_array) -> list[Block]:
    """Cut a large matrix for threads, without copying it. The cuts are the same on any machine."""
    count = min(matrix.nnz // BLOCK_CELLS + 1, MAX_BLOCKS)
    blocks = []
    for start, stop in pairwise(np.linspace(0, matrix.shape[0], count + 1).astype(int)):
        part, cells = (
            sp.csr_array((stop - start, matrix.shape[1]), dtype=matrix.dtype),
            slice(*matrix.indptr[[start, stop]]),
        )
        part.data, part.indices = matrix.data[cells], matrix.indices[cells]
        part.indptr = matrix.indptr[start : stop + 1] - matrix.indptr[start]
        blocks.append((slice(start, stop), part))
    return blocks


def _each(work: Callable[[Block], np.ndarray], blocks: list[Block]) -> list[np.ndarray]:
    return list(map_in_threads(work, blocks))


@compiled(fastmath=True, error_model="numpy")
def _forget(
    indptr: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    masses: np.ndarray,
    inverse_rates: np.ndarray,
    gains: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Take each row's own mass out of the rates of its terms, and correct its scores."""
    one = np.float32(1)
    for c in range(len(masses)):
        inverse = inverse_rates[c]
        for row, mass in enumerate(masses[c]):
            if mass > 0.01:
                terms = columns[indptr[row] : indptr[row + 1]]
                weights, total = values[indptr[row] : indptr[row + 1]], np.float32(0)
                for i in range(len(terms)):
                    term = np.uint32(terms[i])
                    left = one - weights[i] * mass * inverse[term]
                    # Borchardt's formula for the logarithm, since square roots run in parallel.
                    root = np.sqrt(max(left, np.float32(1e-6)))
                    log = (root - one) / (root + one + np.float32(4) * np.sqrt(root))
                    total += weights[i] * gains[term] * log
                scores[c, row] += 12 * total
