"""How many rows each class has: the one place for a stated balance and a default class's size.

Arrays have the class first, as in (classes, rows).
"""

import numpy as np

from freedive.models.consensus.missed import look_alikes
from freedive.models.consensus.problem import Problem
from freedive.models.settings import Settings
from freedive.models.sources.sample import TINY, normalised, softmax

NO_ROWS = 1e-3  # stands for none, which has no logarithm


class Balance:
    """The classes' shares, estimated anew in each round of self-training.

    Gold labels do not count here. Those that were drawn at random move the shares afterwards,
    through the `Correction`.

    Parameters
    ----------
    claims : array of shape (classes, rows)
        Each row's shares of its votes.
    counts : array of shape (rows,)
        How many rows each row stands for.

    Attributes
    ----------
    shares : array of shape (classes,)
    hits : bool array of shape (classes, rows)
        Where a class's rules fire. A class with no rule has its gold rows instead.
    variety : array of shape (classes,)
        As in `Keywords`. Set it where the keywords are known.
    """

    def __init__(
        self, problem: Problem, claims: np.ndarray, counts: np.ndarray, settings: Settings
    ) -> None:
        self._stated, self._default, self._settings = problem.balance, problem.default, settings
        self._counts, self._silent = counts, counts * ~problem.votes.covered
        self._rows, self._pool = float(counts.sum()), float(self._silent.sum())
        self._own, self.hits = (claims @ counts).astype(float), claims > 0
        self._claims, self._upheld = claims, self._own  # the hits that the text does not disown
        k, ruled = len(claims), self._own > 0
        self._vouched = np.zeros(k)  # the most rows that a class with no rule may have
        if (gold := problem.gold) is not None:
            self.hits[~ruled] = np.flatnonzero(~ruled)[:, None] == gold
            self._vouched = (
                ~ruled * self._rows * normalised(np.bincount(gold + 1, minlength=k + 1)[1:])
            )
        self._named = self.hits.any(axis=1) & (np.arange(k) != self._default)
        self.variety = np.ones(k)
        self._high: float | None = None
        self._separation = 1.0
        # At first, the rules are taken to find the same share of each class.
        claimed = self._own.sum()
        self._missed = self._pool if self._default is None else min(claimed, self._pool / 2)
        sizes = np.where(ruled, self._own * (1 + self._missed / max(claimed, TINY)), self._rows / k)
        self.shares = self._settle(sizes) if self._stated is None else self._stated

    def follow(self, voted: np.ndarray, read: np.ndarray, context: np.ndarray) -> None:
        """Take a step of EM (Saerens et al. 2002), given the votes' and the text's logits.

        `context` is `read` without the rules' keywords.
        """
        prior = _log(self.shares)
        proba = softmax(voted + self._settings.sharpening * read + prior)
        sizes, self._upheld = proba @ self._counts, (proba * self._claims) @ self._counts + TINY
        if self._stated is not None:  # it is rough, so each round goes a third of the way to it
            self.shares = normalised(np.cbrt(self._stated * (sizes + 1.0) ** 2))
            return
        if self._default is not None and self._named.any():
            self._count_missed(read, softmax(context + prior))
        self.shares = self._settle(sizes.astype(float))

    def _count_missed(self, read: np.ndarray, by_context: np.ndarray) -> None:
        """Estimate how many rows with no vote are not the default's, between two bounds.

        The rows that read like hits are too few. Those that the text would take if the default
        were no likelier than any other class are too many, and the more so the more the default
        dominates. That bound is found once, before the text has learned from its own labels.
        """
        named = self._named
        low, separation = look_alikes(by_context[named], self.hits[named], self._counts)
        self._separation = min(separation, self._separation)
        if self._high is None:
            taken = (1 - softmax(np.vstack([read[self._default], read[named]]))[0]) @ self._silent
            typical = (self._own[named].sum() + taken) / named.sum()
            dominance = max((self._pool - taken) / (typical + TINY), 1)
            self._high = taken / dominance
        missed = self._settings.growth * self._separation**2 * np.sqrt(low * self._high)
        self._missed = min(missed, self._pool)

    def _settle(self, sizes: np.ndarray) -> np.ndarray:
        """Turn estimated sizes into shares that the evidence supports."""
        named, own = self._named, self._own
        if not named.any():
            return normalised((np.arange(len(own)) == self._default) * self._rows + NO_ROWS)
        sizes = np.where(named, sizes, 0) + NO_ROWS
        sizes[named] = self._evened(sizes[named], (own + self._vouched)[named])
        if (ruled := named & (own > 0)).any():
            # A few hits cannot show that a class's rules miss far more than other rules do.
            upheld = self._upheld
            usual = upheld * np.median(sizes[ruled] / upheld[ruled])
            sizes = np.minimum(sizes, usual * (1 + np.sqrt(upheld)) + self._vouched + NO_ROWS)
        return normalised(sizes if self._default is None else self._beside_default(sizes))

    def _evened(self, sizes: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """Shrink the log sizes toward their weighted mean m, as in empirical Bayes.

        A log size x becomes m + (x - m) v^2 / (v^2 + evenness^4), where v is their variance.
        """
        logs, say = np.log(sizes), np.minimum(evidence, np.median(evidence))
        mean = np.average(logs, weights=say)
        variance = np.average((logs - mean) ** 2, weights=say)
        real = variance**2 / (variance**2 + self._settings.evenness**4)
        return np.exp(mean + real * (logs - mean))

    def _beside_default(self, sizes: np.ndarray) -> np.ndarray:
        """Size the classes beside a default, which gets the rows that they leave.

        Together they have precision * hits + missed rows, and none more than hits * (1 + reach).
        """
        named, own, settings = self._named, self._own, self._settings
        sizes[self._default] = 0
        sizes *= (settings.precision * own[named].sum() + self._missed + NO_ROWS) / sizes.sum()
        variety = (self.variety + self.variety[named].mean()) / 2
        sizes = np.minimum(sizes, own * (1 + settings.reach * variety) + self._vouched + NO_ROWS)
        least = min(self._rows / len(sizes), self._pool)
        sizes *= min((self._rows - least + NO_ROWS) / sizes.sum(), 1)
        sizes[self._default] = max(self._rows - sizes.sum(), NO_ROWS)
        return sizes


def _log(shares: np.ndarray) -> np.ndarray:
    return np.log(shares).astype(np.float32)[:, None]
