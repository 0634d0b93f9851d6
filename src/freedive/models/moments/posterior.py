"""From votes to class probabilities, by naive Bayes."""

from typing import Any

import numpy as np

from freedive.models.moments.loss import Evaluation, MomentLoss
from freedive.votes import Votes, patterns

TIE = 0.01  # a class that is likelier than another by less than this share does not lead it


def posterior(votes: Votes, evidence: np.ndarray, base: np.ndarray) -> np.ndarray:
    """Return the softmax of `base` (classes,) plus each vote's `evidence` (outcomes, classes)."""

    def softmax(sums: np.ndarray) -> np.ndarray:
        logits = np.add(sums.T, base[:, None], order="C")  # NumPy reduces short rows slowly
        logits -= logits.max(axis=0)
        np.exp(logits, out=logits)
        logits /= logits.sum(axis=0)
        return logits.T

    # Only differences between classes matter, and a column of zeros costs less.
    return votes.dot(evidence - evidence[:, :1], softmax)


def uphold(votes: Votes, proba: np.ndarray, evidence: np.ndarray, base: np.ndarray) -> np.ndarray:
    """Where a row's votes all name one class, and `posterior` does not, put that class just first.

    `proba` is changed in place. The other arguments are those that gave it.
    """
    outcomes = votes.outcomes
    named = np.where(outcomes.allowed.sum(axis=1) == 1, outcomes.allowed.argmax(axis=1), -1)

    def leads(logits: np.ndarray) -> np.ndarray:
        return (logits >= logits[np.arange(len(named)), named, None] - TIE).sum(axis=1) == 1

    # No row needs it if each vote wins alone, and every further vote adds to its class.
    weak = (named >= 0) & ~(leads(evidence) & leads(evidence + base))
    if votes.confidence is None and not weak.any():
        return proba
    rows = np.flatnonzero(votes.covered)
    said, starts = named[votes.indices], votes.indptr[rows]
    label = np.minimum.reduceat(said, starts)
    agreed = (label == np.maximum.reduceat(said, starts)) & (label >= 0)
    rows, label = rows[agreed], label[agreed]
    others = proba[rows]
    others[np.arange(len(rows)), label] = 0
    proba[rows, label] = np.maximum(proba[rows, label], (1 + TIE) * others.max(axis=1, initial=0))
    proba[rows] /= proba[rows].sum(axis=1, keepdims=True)
    return proba


class BalanceLoss:
    """A `MomentLoss` plus `weight` times the squared error of the mean posterior from the balance.

    The posterior takes each outcome as a source of its own, whose silence is evidence too.
    """

    def __init__(self, moments: MomentLoss, weight: float) -> None:
        distinct, counts, _ = patterns(moments.pairs.votes)
        self.moments, self.weight = moments, weight
        self.votes, self.transposed = (
            moments.put(distinct.indicator),
            moments.put(distinct.transposed),
        )
        self.shares = moments.put(counts / counts.sum())

    def __call__(self, mu: Any) -> Evaluation:
        value, gradient, curvature = self.moments(mu)
        xp, balance = self.moments.device.xp, self.moments.balance
        silence = xp.log1p(-mu)
        logits = self.votes @ (xp.log(mu) - silence) + (silence.sum(0) + xp.log(balance))
        proba = xp.exp(logits - xp.amax(logits, 1)[:, None])
        proba /= proba.sum(1)[:, None]
        miss = self.shares @ proba - balance
        by_logit = proba * (miss - (proba @ miss)[:, None]) * self.shares[:, None]
        voted = self.transposed @ by_logit
        gradient += 2 * self.weight * (voted / mu - (by_logit.sum(0) - voted) / (1 - mu))
        return Evaluation(value + self.weight * (miss @ miss), gradient, curvature)
