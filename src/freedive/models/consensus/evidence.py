"""The steps by which the votes, the balance and the gold labels each enter the logits.

Arrays have the class first, as in (classes, rows).
"""

from functools import cached_property

import numpy as np

from freedive.models.consensus.calibration import shift_to
from freedive.models.consensus.gold import Correction, say_of
from freedive.models.consensus.learners import Learner
from freedive.models.consensus.logits import EVERY, SILENT, Logits, cues_of
from freedive.models.consensus.problem import Problem
from freedive.models.settings import Settings
from freedive.models.sources import Weighing
from freedive.models.sources.sample import normalised, softmax


class Evidence:
    """All that is known about the rows of one problem.

    Attributes
    ----------
    counts, weights : arrays of shape (rows,)
        How many rows each row stands for, and the same as shares that sum to one.
    say : float
        How far the gold rows speak for the others, from 0 to 1. Chosen rows do not.
    """

    def __init__(
        self,
        problem: Problem,
        counts: np.ndarray,
        weighing: Weighing,
        learners: list[Learner],
        settings: Settings,
    ) -> None:
        self.problem, self.learners, self.settings = problem, learners, settings
        self.counts, self.weights = counts.astype(np.float32), normalised(counts).astype(np.float32)
        self._weighing, self._cues, self.say = weighing, cues_of(problem.votes), 0.0
        if problem.gold is not None and problem.chosen is not None:
            self.say = say_of(((problem.gold >= 0) & ~problem.chosen).sum(), settings)

    @cached_property
    def claims(self) -> np.ndarray:
        """Each row's shares of its votes."""
        return np.ascontiguousarray(normalised(self.problem.votes.counts().T), np.float32)

    def votes_alone(self) -> Logits:
        """Return the logits that the votes give if nothing else is known."""
        weighing = self._weighing
        baselines = weighing.unclaimed, weighing.silence + weighing.prior
        return self._logits(np.vstack([weighing.evidence.T, *baselines]))

    def voted(self, shares: np.ndarray) -> Logits:
        """Return the votes' logits without a baseline, for classes that have these shares."""
        evidence = np.vstack([self._weighing.evidence.T, 0 * shares, self._weighing.silence])
        if (default := self.problem.default) is not None:
            # A rule for a rare class is right about as often as any, so its vote says more.
            outcomes = self.problem.votes.outcomes
            plain = np.flatnonzero(~outcomes.negated)
            label = outcomes.label[plain]
            evidence[plain, label] += np.log(shares[default] / shares).clip(0)[label]
        return self._logits(evidence)

    def balanced(self, logits: Logits, shares: np.ndarray) -> Logits:
        """Give the logits the baseline with which their mean probabilities are these shares."""
        return logits.shifted(shift_to(logits.total, shares, self.weights))

    def sparing_votes(self, logits: Logits, shares: np.ndarray) -> Logits:
        """Balance the logits, but not at the cost of the rows with a vote.

        Beside a large default class, a rare class's share calls for a very low baseline on the many
        rows with no vote. A row with a vote keeps about the odds that the shares themselves give.
        """
        balanced = self.balanced(logits, shares)
        if (default := self.problem.default) is None:
            return balanced
        lost = np.log(shares) - (balanced.evidence[EVERY] - logits.evidence[EVERY])
        back = (lost - lost[default]).clip(0) * max(2 * shares[default] - 1, 0)
        evidence = balanced.evidence.copy()
        evidence[EVERY] += back
        evidence[SILENT] -= back
        return Logits.of(logits.cues, evidence, logits.read, logits.slopes)

    def shares(self, proba: np.ndarray) -> np.ndarray:
        """Return the mean probabilities."""
        return normalised((proba @ self.weights).astype(float) + 1e-9)

    def with_gold(self, masses: np.ndarray, weight: float = 1) -> np.ndarray:
        """Give each gold row this much mass in its own class and none in any other, in place."""
        if (gold := self.problem.gold) is not None:
            masses[:, gold >= 0] = weight * (np.arange(len(masses))[:, None] == gold[gold >= 0])
        return masses

    def corrected_to_teach(self, logits: Logits) -> Logits:
        """Apply the gold labels' `Correction`, for the labels of the next round of self-training.

        The logits are then multiplied by (1 + say)^2, so that corrected labels teach more firmly.
        """
        return self._sharpened(self._correct(logits), 2)

    def corrected(self, logits: Logits) -> Logits:
        """Correct the logits by any gold labels."""
        # The labels, and not only the soft probabilities, should have the shares that gold shows.
        return self._sharpened(self._correct(logits), 1).scaled(1 / self._heat, 1 / self._heat)

    @property
    def _heat(self) -> float:
        """The temperature, 1 + say, by which self-taught logits are divided before a correction."""
        return 1 + self.say if self.learners else 1

    def _correct(self, logits: Logits) -> Logits:
        gold, chosen = self.problem.gold, self.problem.chosen
        if gold is None or chosen is None:
            return logits
        cooled = self._sharpened(logits, -1)
        has_default = self.problem.default is not None
        return Correction(
            cooled, gold, chosen, self.learners, self.settings, has_default
        ).corrected()

    def _sharpened(self, logits: Logits, power: int) -> Logits:
        """Scale the logits by a power of the heat, and keep their mean probabilities."""
        if (factor := self._heat**power) == 1:
            return logits
        return self.balanced(logits.scaled(factor, factor), self.shares(softmax(logits.total)))

    def _logits(self, evidence: np.ndarray) -> Logits:
        nothing_read = np.zeros((evidence.shape[1], len(self.weights)), np.float32)
        return Logits.of(self._cues, evidence, nothing_read, [])
