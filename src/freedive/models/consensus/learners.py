"""Classifiers that learn from soft labels, and score each row as if they had not seen it.

Rows with equal vectors are one example: they count once, and are left out together. Arrays have the
class first, as in (classes, rows).
"""

from abc import ABC, abstractmethod
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp

from freedive.models.sources.sample import TINY

SMOOTHING = 2.0  # the TF-IDF mass that each term is assumed to have, in the classes' proportions
RIDGE = 1.0  # the penalty, as a multiple of a feature's sum of squares
BLOCK_ROWS = 4096


class Learner(ABC):
    """A linear classifier of fixed rows.

    Attributes
    ----------
    vectors : dense or sparse matrix of shape (distinct rows, columns)
        They have about unit length.
    group : int array of shape (rows,)
        Each row's place among those.
    slopes : array of shape (columns, classes)
        After `learn`, a new row's scores are its vector times these.
    """

    slopes: np.ndarray

    def __init__(self, vectors: Any, weights: np.ndarray) -> None:
        probe = np.random.default_rng(0).random(vectors.shape[1])
        # Unlike BLAS, these give equal rows equal sums wherever they lie.
        sums = vectors @ probe if sp.issparse(vectors) else np.einsum("ij,j->i", vectors, probe)
        _, first, group, copies = np.unique(sums, True, True, True)
        order = np.argsort(first)
        self.group, self.vectors = np.argsort(order)[group], vectors[first[order]]
        shares = (weights / copies[group]).astype(np.float32)
        self.merge = sp.csr_array((shares, (self.group, np.arange(len(group)))))

    def learn(self, masses: np.ndarray) -> np.ndarray:
        """Learn from each row's mass in each class. Return each row's held-out scores."""
        return self._learn(np.array([self.merge @ mass for mass in masses])).take(
            self.group, axis=1
        )

    def in_given_units(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Turn slopes on `vectors` into slopes on the rows as they were given, and an intercept."""
        return slopes, np.zeros(slopes.shape[1])

    @abstractmethod
    def _learn(self, masses: np.ndarray) -> np.ndarray: ...


class TermLearner(Learner):
    """Multinomial naive Bayes on TF-IDF vectors."""

    def _learn(self, masses: np.ndarray) -> np.ndarray:
        matrix = self.vectors
        counts = np.ascontiguousarray((matrix.T @ masses.T).T)
        sizes = counts.sum(axis=1, keepdims=True) + 1
        lift = sizes.sum() / sizes
        rates = counts * lift + np.float32(SMOOTHING)
        logs = np.log(rates)
        self.slopes = np.ascontiguousarray((logs - logs.mean(axis=0)).T)
        scores = np.ascontiguousarray((matrix @ self.slopes).T)
        _forget(matrix.indptr, matrix.indices, matrix.data, masses * lift, 1 / rates, scores)
        return scores - scores.mean(axis=0)


class FeatureLearner(Learner):
    """Ridge regression on standardised features."""

    def __init__(self, features: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(features, weights)
        self.weights = self.merge.sum(axis=1)
        self.mean, spread = (
            self.vectors.mean(axis=0, dtype=float),
            self.vectors.std(axis=0, dtype=float),
        )
        varies = spread > 1e-9 * np.abs(self.mean)
        self.scale = np.divide(
            1, spread * np.sqrt(len(spread)), np.zeros_like(spread), where=varies
        )
        blocks = np.array_split(self.vectors, len(self.vectors) // BLOCK_ROWS + 1)
        self.vectors = np.vstack(
            [((b - self.mean) * self.scale).astype(np.float32) for b in blocks]
        )
        rooted = np.array_split(self.vectors * np.sqrt(self.weights)[:, None], len(blocks))
        penalty = RIDGE * self.weights.sum() / len(spread) * np.eye(len(spread))
        self.inverse = np.linalg.inv(sum((b.T @ b for b in rooted), penalty)).astype(np.float32)
        self.leverage = np.concatenate([((b @ self.inverse) * b).sum(axis=1) for b in rooted])

    def in_given_units(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = slopes * self.scale[:, None]
        return slopes, -self.mean @ slopes

    def _learn(self, masses: np.ndarray) -> np.ndarray:
        targets = masses / np.maximum(masses.sum(axis=0), TINY)
        shares = (targets @ self.weights / self.weights.sum())[:, None]
        targets = (targets - shares) / np.sqrt(shares * (1 - shares) + 1e-4)
        targets -= targets.mean(axis=0)
        slopes = (targets * self.weights) @ self.vectors @ self.inverse
        self.slopes = slopes.T
        return (slopes @ self.vectors.T - self.leverage * targets) / (1 - self.leverage)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _forget(
    indptr: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    masses: np.ndarray,
    inverse_rates: np.ndarray,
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
                    left = one - weights[i] * mass * inverse[np.uint32(terms[i])]
                    # Borchardt's formula for the logarithm, since square roots run in parallel.
                    root = np.sqrt(max(left, np.float32(1e-6)))
                    total += (
                        weights[i] * (root - one) / (root + one + np.float32(4) * np.sqrt(root))
                    )
                scores[c, row] += 12 * total
