"""Turn scores into logits: one factor for their scale, and one shift per class.

Arrays have the class first, as in (classes, rows). `weights` sum to one.
"""

import numpy as np

from freedive.models.sources.sample import TINY, softmax

MAX_CELLS = 2**17  # of the rows that a factor is fitted on
STEPS = 4  # of Newton's method, each of which at most doubles or halves a factor


def fit_factor(
    scores: np.ndarray, voted: np.ndarray, balance: np.ndarray, weights: np.ndarray, start: float
) -> float:
    """Find the factor with which the scores best predict the votes (Raykar et al. 2010).

    It maximises the sum over the rows of log sum_c P(c | scores) P(votes | c), where `voted` is
    log P(votes | c). The labels that the scores were taught play no part, so a learner earns no
    weight by agreeing with itself.
    """
    scores, voted, weights = _thinned(scores, voted, weights)
    voted = voted + shift_to(voted, balance, weights) - np.log(balance, dtype=np.float32)[:, None]

    def moments(logits: np.ndarray) -> tuple[float, float]:
        pulls = softmax(logits) * scores
        mean = pulls.sum(axis=0)
        return mean @ weights, ((pulls * scores).sum(axis=0) - mean**2) @ weights

    factor = start
    for _ in range(STEPS):
        logits = factor * scores
        logits += shift_to(logits, balance, weights)
        (after, doubt_left), (before, doubt) = moments(logits + voted), moments(logits)
        # The likelihood need not be concave, so its curvature gets a floor.
        step = (after - before) / max(doubt - doubt_left, 0.15 * doubt, 1e-6)
        factor = float(np.clip(factor + step, factor / 2, factor * 2))
        if abs(step) < 0.05 * factor:
            break
    return factor


def information(
    logits: np.ndarray, claims: np.ndarray, balance: np.ndarray, weights: np.ndarray
) -> float:
    """Return how much better than the balance some logits foretell a row's votes, in nats.

    `claims` has each row's shares of its votes. The result is a mean over the rows that have any.
    """
    logits, claims, weights = _thinned(logits, claims, weights)
    proba, voted = softmax(logits + shift_to(logits, balance, weights)), claims.any(axis=0)
    ratios = (np.einsum("cr,cr->r", proba, claims)[voted] + 1e-9) / (balance @ claims[:, voted])
    return max(float(np.log(ratios).sum()) / max(len(ratios), 1), 1e-3)


def restraint(
    logits: np.ndarray, voted: np.ndarray, claims: np.ndarray, weights: np.ndarray
) -> float:
    """Find the factor, at most 1, that leaves the votes no likelier on average than `voted` does.

    The votes taught the text, so its agreement with them is no new evidence. It can tell which
    votes are right, but not that more of them are. `claims` has each row's shares of its votes.
    """
    logits, voted, claims, weights = _thinned(logits, voted, claims, weights)

    def upheld(logits: np.ndarray) -> float:
        return float(np.einsum("cr,cr->r", softmax(logits), claims) @ weights)

    most, low, high = upheld(voted.copy()), 0.0, 1.0
    if upheld(logits.copy()) <= most:
        return 1.0
    for _ in range(8):
        middle = (low + high) / 2
        low, high = (middle, high) if upheld(middle * logits) <= most else (low, middle)
    return high


def shift_to(logits: np.ndarray, balance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Find the shift, of shape (classes, 1), that makes the mean probability the balance."""
    odds = np.exp(logits - logits.max(axis=0)) + np.float32(1e-12)
    squares, shift = odds**2, np.log(balance)
    for _ in range(60):
        factors = np.exp(shift - shift.max()).astype(np.float32)
        inverse = 1 / (factors @ odds)
        mean = factors * (odds @ (weights * inverse)) + TINY
        # Newton's step for each class alone, damped because the other classes move too.
        undecided = 1 - factors**2 * (squares @ (weights * inverse**2)) / mean
        gain = (0.8 * (1 - mean) / np.maximum(undecided, TINY)).clip(1, 6)
        step = (gain * np.log(balance / mean)).clip(-2, 2)
        before, shift = shift, (shift + step - (shift + step).max()).clip(-20, 0)
        if np.ptp(shift - before) < 0.01:
            break
    return (shift - shift.mean()).astype(np.float32)[:, None]


def _thinned(*arrays: np.ndarray) -> list[np.ndarray]:
    """Keep evenly spaced rows of some arrays, the last of which is the weights."""
    step = 1 + arrays[0].size // MAX_CELLS
    *others, weights = (np.ascontiguousarray(array[..., ::step]) for array in arrays)
    return [*others, weights / weights.sum()]
