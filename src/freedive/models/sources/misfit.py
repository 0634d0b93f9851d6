"""A chi-squared test of whether the sources are independent given the class."""

import numpy as np

from freedive.models.sources.sample import TINY, Sample

MAX_CHECKED = 64  # the commonest outcomes, whose pairs are checked


class PairTest:
    """Compares how often pairs of outcomes share a row with what independent sources would give.

    `shares` is 1 for each outcome, or less if its source has copies. Pairs within a group of
    `copies` are left out.
    """

    def __init__(self, sample: Sample, shares: np.ndarray, copies: np.ndarray) -> None:
        counts = sample.counts
        bar = np.sort(counts)[-MAX_CHECKED - 1] if len(counts) > MAX_CHECKED else 0
        self._top = top = np.flatnonzero(counts > bar)
        group = copies[sample.votes.outcomes.source[top]]
        self._pairs = (group[:, None] != group) * np.outer(shares[top], shares[top]) / 2
        self._seen, self._sample = sample.together(top) * sample.size, sample
        self._transposed = sample.transposed[top]
        # As in a contingency table, an outcome's margin uses up part of each of its cells.
        self._free = np.maximum(1 - counts[top] / max(sample.weights.sum(), TINY), 0)
        self._parameters = shares[top] @ self._free

    def misfit(self, proba: np.ndarray) -> tuple[float, float]:
        """Return the statistic and its degrees of freedom, given the rows' (classes, rows) `proba`.

        The statistic is Freeman and Tukey's (1950), which holds up in cells with few counts. Under
        Poisson noise with mean m, a cell adds 1 - exp(-1.3 m) to it on average, to within 0.02.
        """
        masses = proba * (self._sample.weights * self._sample.size)
        joint = self._transposed @ masses.T
        expected = (joint / np.maximum(masses.sum(axis=1), TINY)) @ joint.T
        distances = 4 * (np.sqrt(self._seen + 3 / 8) - np.sqrt(expected + 3 / 8)) ** 2
        cells = self._free @ (-np.expm1(-1.3 * expected) * self._pairs) @ self._free
        return float((distances * self._pairs).sum()), max(cells - self._parameters, 0)


def critical_value(freedom: float, significance: float) -> float:
    """Return a value that chi-squared passes with at most this chance (Laurent and Massart 2000).

    >>> round(critical_value(100, 0.001))
    166
    """
    surprise = -np.log(significance)
    return float(freedom + 2 * np.sqrt(freedom * surprise) + 2 * surprise)
