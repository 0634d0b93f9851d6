"""Class shares by prediction-powered inference (Angelopoulos et al. 2023; Zrnic and Candes 2024).

    share = the mean probability of all rows + the mean of (truth - probability) on the drawn rows

The second term takes away whatever bias the first has. Its variance is small if the model is good.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

Z = NormalDist().inv_cdf(0.975)
UNSEEN = 0.5  # a mistake of each kind that is added to those seen, as in Jeffreys's interval


class Sums(NamedTuple):
    """Sums over all the rows of a group, with weights w and probabilities p."""

    rows: float
    weight: float  # of w
    weight_squared: float
    proba: np.ndarray  # of w p, for each class
    proba_squared: np.ndarray  # of w p p


class Draw(NamedTuple):
    """A group's rows that were drawn at random."""

    weights: np.ndarray
    residuals: np.ndarray  # truth - probability, of shape (rows, classes)
    units: np.ndarray  # rows with the same number were drawn together


def estimate_shares(sums: Sums, draw: Draw) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each class's share of the weight, and the ends of its 95% interval.

    The normal interval is too short where mistakes are rare and all of one sign. So, as in Wilson's
    interval, the variance grows toward the side that the residuals lean to: by half of their third
    moment over their second, for each unit of distance.

    Parameters
    ----------
    sums : Sums
    draw : Draw

    Returns
    -------
    share, low, high : arrays of shape (classes,)

    Examples
    --------
    >>> sums = Sums(1000, 1000, 1000, np.array([300.0]), np.array([300.0]))
    >>> draw = Draw(np.ones(100), np.r_[np.ones(10), np.zeros(90)][:, None], np.arange(100))
    >>> np.round(estimate_shares(sums, draw), 2).ravel().tolist()
    [0.4, 0.34, 0.47]
    """
    mean, total = sums.proba / sums.weight, draw.weights.sum()
    if not total:
        return mean.clip(0, 1), np.zeros_like(mean), np.ones_like(mean)
    bias = draw.weights @ draw.residuals / total
    _, units = np.unique(draw.units, return_inverse=True)
    sizes, off = np.bincount(units, draw.weights) / total, np.zeros((units.max() + 1, len(mean)))
    np.add.at(off, units, draw.weights[:, None] * (draw.residuals - bias) / total)
    # An unseen mistake is as heavy as the unit that a random part of the weight lies in.
    heavy = min(max(sizes @ sizes, sums.weight_squared / sums.weight / total), 1)
    false = heavy * (sums.proba_squared / np.maximum(sums.proba, 1e-12)).clip(0, 1)
    missed = heavy * (
        (sums.weight - 2 * sums.proba + sums.proba_squared)
        / np.maximum(sums.weight - sums.proba, 1e-12)
    ).clip(0, 1)
    up, down = (UNSEEN * (share / heavy).clip(0, 1) for share in (1 - mean, mean))
    second = (off**2).sum(axis=0) + up * missed**2 + down * false**2 + 1e-30
    third = (off**3).sum(axis=0) + up * missed**3 - down * false**3
    # Student's t to first order, with Satterthwaite's degrees of freedom for unequal units.
    freedom = (sizes @ sizes) ** 2 / (sizes**4).sum()
    spread = (Z + (Z**3 + Z) / (4 * freedom)) ** 2 * max(1 - len(units) / sums.rows, 0)
    share, lean = (mean + bias).clip(0, 1), spread * third / second / 4
    below, above = (x + np.sqrt(x**2 + spread * second) for x in ((-lean).clip(0), lean.clip(0)))
    return share, (share - below).clip(0, 1), (share + above).clip(0, 1)
