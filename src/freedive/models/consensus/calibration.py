"""Turn scores into logits: one factor for their scale, and one shift per class.

Arrays have the class first, as in (classes, rows). `weights` sum to one.
"""

import numpy as np

from freedive.models.sources.sample import TINY, softmax


def temperature(
    scores: np.ndarray, targets: np.ndarray, balance: np.ndarray, weights: np.ndarray, start: float
) -> float:
    """Find the factor, at least 0, with which the scores and the balance best predict `targets`."""
    prior = np.log(balance, dtype=np.float32)[:, None]
    wanted, factor = (targets * scores).sum(axis=0) @ weights, start
    for _ in range(8):
        pulls = softmax(factor * scores + prior) * scores
        mean = pulls.sum(axis=0)
        curvature = ((pulls * scores).sum(axis=0) - mean**2) @ weights
        step = float((wanted - mean @ weights) / max(curvature, 1e-6))
        factor = max(factor + step, factor / 3)
        if abs(step) <= 0.03 * factor or not factor:
            break
    return factor


def shift_to(logits: np.ndarray, balance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Find the shift, of shape (classes, 1), that makes the mean probability the balance."""
    odds = np.exp(logits - logits.max(axis=0)) + np.float32(1e-12)
    squares, shift = odds**2, np.zeros(len(balance))
    for _ in range(30):
        factors = np.exp(shift - shift.max()).astype(np.float32)
        inverse = 1 / (factors @ odds)
        mean = factors * (odds @ (weights * inverse)) + TINY
        # Newton's step for each class alone, damped because the other classes move too.
        undecided = 1 - factors**2 * (squares @ (weights * inverse**2)) / mean
        gain = (0.8 * (1 - mean) / np.maximum(undecided, TINY)).clip(1, 6)
        step = (gain * np.log(balance / mean)).clip(-3, 3)
        shift = (shift + step - (shift + step).mean()).clip(-8, 8)
        if np.ptp(step) < 0.01:
            break
    return shift.astype(np.float32)[:, None]
