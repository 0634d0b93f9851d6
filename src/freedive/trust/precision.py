"""Find the confidence above which a stated share of the labels are right.

This is Learn then Test (Angelopoulos et al. 2021): exact binomial tests of ever lower thresholds,
in a fixed order, up to the first that fails. So the chance of any false pass is that of one test.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

RISK = 0.1  # the chance that the guarantee fails
FIRST_MISTAKES = 2  # that the first test allows: one slip among the very surest should not end it


@dataclass(frozen=True)
class Guarantee:
    """Labels with at least the confidence `threshold` are sure.

    Attributes
    ----------
    precision : float
    threshold : float, or None if nothing is sure
    more : int or None
        Then, about how many more random gold labels would do, or None if no number is likely to.
    """

    precision: float
    threshold: float | None
    more: int | None = None

    @classmethod
    def find(
        cls, precision: float, confidence: np.ndarray, right: np.ndarray, units: np.ndarray
    ) -> Self:
        """Test held-out guesses of rows drawn at random. Rows of one unit were drawn together."""
        sizes = np.bincount(units)
        together = max((sizes**2).sum() / max(len(units), 1), 1)  # at worst, they count as one
        order = np.argsort(-confidence, kind="stable")
        ranked, mistakes = confidence[order], np.cumsum(~right[order]) / together
        # The tests stand where one more mistake is allowed, which the labels have no say in.
        needed = _rows_needed(np.arange(len(ranked) * (1 - precision) + 1), precision)
        stops = np.ceil(needed * together).astype(int)
        stops, threshold = stops[stops <= len(ranked)], None
        stops = np.append(stops[FIRST_MISTAKES:], [len(ranked)] * bool(len(stops))).astype(int)
        for stop in np.searchsorted(-ranked, -ranked[stops - 1], "right"):  # with all its ties
            if _rows_needed(mistakes[stop - 1], precision) > stop / together:
                break
            threshold = float(ranked[stop - 1])
        if threshold is not None:
            return cls(precision, threshold)
        return cls(precision, None, _more(precision, mistakes * together, together))

    def marks(self, confidence: np.ndarray) -> np.ndarray:
        """Say which labels are sure."""
        return confidence >= (np.inf if self.threshold is None else self.threshold)


def _rows_needed(mistakes: np.ndarray, precision: float) -> np.ndarray:
    """Return the fewest rows among which so many mistakes prove a precision (Clopper-Pearson)."""
    from scipy.special import btdtria

    return btdtria(RISK, np.asarray(mistakes) + 1, precision) + mistakes


def _more(precision: float, mistakes: np.ndarray, together: float) -> int | None:
    """Estimate the further labels with which some top share would pass, at its precision now."""
    n, first = len(mistakes), float(_rows_needed(np.array(0), precision)) * together
    if not n:
        return 10 * math.ceil(first / 10)
    tops = np.unique(np.ceil(n * np.array([0.25, 0.5, 0.75, 1])).astype(int))
    for growth in (1.25, 1.5, 2, 3, 5, 10, 20, 50):
        size = growth * max(first / n, 1) / together
        if (_rows_needed(mistakes[tops - 1] * size, precision) <= tops * size).any():
            return 10 * math.ceil(n * (size * together - 1) / 10)
    return None
