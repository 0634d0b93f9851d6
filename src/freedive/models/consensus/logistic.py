"""Ridge-penalised logistic regression on gold rows, in its dual form."""

from collections.abc import Callable

import numpy as np

from freedive.models.sources.sample import TINY, softmax

STEPS = 60


def solve_dual(
    gold: np.ndarray, scores: np.ndarray, kernel: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Return the `dual` for which `scores + kernel(dual)` are the most probable logits.

    Every array has shape (classes, rows). `gold` counts the rows' labels, `scores` are their logits
    before any correction, and `kernel` multiplies by the corrections' prior covariance. The method
    is conjugate gradients, whose cost follows the rows and not the number of parameters.
    """
    weights, dual = gold.sum(axis=0), np.zeros(gold.shape)
    direction, change, last = np.zeros(gold.shape), np.zeros(gold.shape), np.inf
    for _ in range(STEPS):
        gradient = gold - weights * softmax(scores.copy()) - dual
        response = kernel(gradient)
        if (size := np.vdot(gradient, response)) < 1e-6:
            break
        direction, change = gradient + size / last * direction, response + size / last * change
        length, last = _line_search(gold, scores, dual, direction, change), size
        scores, dual = scores + length * change, dual + length * direction
    return dual


def _line_search(
    gold: np.ndarray, scores: np.ndarray, dual: np.ndarray, step: np.ndarray, change: np.ndarray
) -> float:
    """Find the length of step that maximises the posterior, by Newton's method with a bracket."""
    weights, penalty = gold.sum(axis=0), np.vdot(step, change) + TINY
    length, low, high = 0.0, 0.0, np.inf
    for _ in range(8):
        proba = softmax(scores + length * change)
        slope = np.vdot(gold - weights * proba - dual, change) - length * penalty
        curve = weights @ (proba * (change - (proba * change).sum(axis=0)) ** 2).sum(axis=0)
        low, high = (length, high) if slope > 0 else (low, length)
        length += slope / (curve + penalty)
        if not low <= length <= high:
            length = (low + high) / 2
    return length
