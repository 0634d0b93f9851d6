"""The moment loss with a prior, which keeps its minimum sensible on real rules."""

from typing import Any

import numpy as np

from freedive.models.moments.belief import FLOOR
from freedive.models.moments.loss import Evaluation, MomentLoss
from freedive.models.moments.pairs import Pairs

SPREAD = 0.15  # the prior's standard deviation of a precision


class Objective:
    """The loss of q[o, y] = P(class y | outcome o), drawn toward the table `belief`.

    Each moment's error is measured in standard errors, so a rare rule is fitted as well as a broad
    one. Real rules are not independent, and the exact minimum of that loss labels worse than a
    vote count. So the prior weighs as much as the error that is left per outcome: next to nothing
    where the model holds, and a great deal where it does not.

    The gradient and the curvature are both divided by d mu / d q, so that one rate suits all.
    """

    def __init__(self, pairs: Pairs, balance: np.ndarray, belief: np.ndarray, l2: float) -> None:
        self._noise, self._l2 = 1 / len(pairs.votes), l2
        coverage = np.maximum(pairs.coverage, self._noise)
        self._loss = loss = MomentLoss(pairs, balance, coverage**-0.5)
        self._to_mu = loss.put(coverage[:, None]) / loss.balance
        self._used = loss.put(pairs.coverage[:, None] > 0)
        self.prior = loss.put(belief)

    def __call__(self, q: Any) -> Evaluation:
        value, gradient, curvature = self._loss(q * self._to_mu * self._used)
        pull = 2 * max(float(value) / max(len(q), 1), self._noise) / SPREAD**2 / self._to_mu
        if self._l2:
            pull += 2 * self._l2**2 * self._to_mu
        gradient *= self._used
        gradient += pull * (q - self.prior)
        pull += curvature
        return Evaluation(value, gradient, pull)

    def confine(self, q: Any) -> Any:
        """Clip q to its bounds: from `FLOOR` times the class balance up to 1."""
        return self._loss.device.xp.maximum(q, FLOOR * self._loss.balance).clip(None, 1)
