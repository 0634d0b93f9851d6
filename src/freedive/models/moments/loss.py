"""The distance between the moments of the votes and those that a model predicts."""

from typing import Any, NamedTuple

import numpy as np

from freedive.models.moments.pairs import Pairs


class Evaluation(NamedTuple):
    """A loss, its gradient, and a bound on its curvature."""

    value: Any
    gradient: Any
    curvature: Any


class MomentLoss:
    """The squared error of mu[o, y] = P(outcome o | class y), for independent sources.

    With p the class balance, it compares mu diag(p) mu' to O for each pair of outcomes of
    different sources, and mu p to the coverage. An error is multiplied by the `weights` of its
    outcomes. No matrix of outcomes by outcomes is formed for the model's side.
    """

    def __init__(
        self, pairs: Pairs, balance: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        weights = np.ones(len(pairs.coverage)) if weights is None else weights
        diagonal = pairs.coverage * weights**2
        self.pairs, self.device = pairs, pairs.device
        self.balance, self.weights = self.put(balance), self.put(weights[:, None])
        self._coverage, self._diagonal = (
            self.put(pairs.coverage * weights),
            self.put(diagonal[:, None]),
        )
        self._constant = pairs.squared_norm(weights) - float(diagonal @ diagonal)
        # No eigenvalue of the weighted O passes this (Gershgorin's theorem, in a scaled basis).
        self._top = float((pairs.company * diagonal).max(initial=0))
        source = pairs.votes.outcomes.source
        self._groups = [self.device.put(group, np.int64) for group in _by_source(source)]

    def put(self, array: np.ndarray) -> Any:
        """Move an array to the loss's device and precision."""
        return self.device.put(array, self.pairs.dtype)

    def __call__(self, mu: Any) -> Evaluation:
        p = self.balance
        scaled = mu * self.weights
        observed = self.pairs @ (scaled * self.weights)
        observed *= self.weights
        observed -= self._diagonal * scaled
        joint = scaled * p
        gram = scaled.T @ scaled
        error = joint @ gram
        for group in self._groups:  # take out the pairs within a source
            own = scaled[group]
            error[group] -= (joint[group] @ own.mT) @ own
        error -= observed
        miss = scaled @ p - self._coverage
        value = joint.ravel() @ (error - observed).ravel() + miss @ miss + self._constant
        error += miss[:, None] / 2
        error *= 4 * p
        error *= self.weights
        # This bounds the curvature in mu * weights * sqrt(p).
        top = max(self._top, float((gram @ p).max()))
        return Evaluation(value, error, 8 * top + 2)


def _by_source(source: np.ndarray) -> list[np.ndarray]:
    """Group outcomes into arrays of shape (sources, n): the sources that have n outcomes."""
    order = np.argsort(source, kind="stable")
    sizes = np.bincount(source)[source[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]
