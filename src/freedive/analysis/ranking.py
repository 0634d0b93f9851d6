"""The area under the ROC curve."""

import math
from typing import Any

import numpy as np

from freedive.analysis.confusion import mean_score
from freedive.errors import InputError, listing

AVERAGES = ("binary", "macro", "weighted", None)


def roc_auc(
    golds: np.ndarray, probs: np.ndarray, average: str | None = "auto", sample_weight: Any = None
) -> Any:
    """The chance that a row of a class outranks another row, by that class's probability.

    Parameters
    ----------
    golds : int array of shape (rows,)
    probs : array of shape (rows, classes), or (rows,) for class 1 of two
    average : {"auto", "binary", "macro", "weighted", None}
        "auto" is class 1's area for two classes. For more, it is the mean of each class's area
        against the rest, over the classes that occur. None gives an array of those areas.
    """
    if not len(golds):
        return math.nan
    if probs.ndim == 1:
        probs = np.stack([-probs, probs], axis=1)
    if probs.ndim != 2 or probs.shape[1] < 2:
        raise InputError(f"roc_auc needs a column of probs per class, not the shape {probs.shape}.")
    if np.isnan(probs.min()):
        raise InputError("roc_auc cannot rank probs that hold NaN.")
    cardinality, highest = probs.shape[1], golds.max()
    if highest >= cardinality:
        raise InputError(f"golds has the class {highest}, and probs only {cardinality} columns.")
    if average == "auto":
        if cardinality > 2 and highest < 2:
            raise InputError(
                f"golds is binary, and probs has {cardinality} columns. "
                "If that is meant, pass average='macro'."
            )
        average = "binary" if cardinality == 2 else "macro"
    if average not in AVERAGES:
        raise InputError(f"average is {average!r}, not one of {listing(AVERAGES)}.")
    if average == "binary":
        return _area(golds == 1, probs[:, 1], sample_weight)
    areas = np.array(
        [_area(golds == label, probs[:, label], sample_weight) for label in range(cardinality)]
    )
    if average is None:
        return areas
    rows = np.bincount(np.maximum(golds + 1, 0), sample_weight, cardinality + 1)[1:]
    return mean_score(areas, rows if average == "weighted" else np.ones(cardinality))


def _area(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> float:
    """Count the pairs that are ranked rightly, a tie as half (Mann and Whitney's U)."""
    inside, outside = scores.compress(positive), scores.compress(~positive)
    if not len(inside) or not len(outside):
        return math.nan
    if weights is not None:
        levels, level = np.unique(scores, return_inverse=True)
        high, low = (
            np.bincount(level, weights * side, len(levels)) for side in (positive, ~positive)
        )
        return float(high @ (low.cumsum() - low / 2) / (high.sum() * low.sum()))
    inside.sort()
    outside.sort()
    below = outside.searchsorted(inside)
    tied = np.flatnonzero(outside.take(below, mode="clip") == inside)
    ties = (outside.searchsorted(inside[tied], "right") - below[tied]).sum()
    return float((below.sum() + ties / 2) / (len(inside) * len(outside)))
