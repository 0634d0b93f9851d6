"""Correct the logits by gold labels, with a ridge-penalised logistic regression.

It conditions on the votes and the text, so it stays right if the gold rows were picked for those.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from freedive.models.consensus.learners import Learner
from freedive.models.consensus.logits import Logits
from freedive.models.sources.logistic import solve_dual

# How far off the logits are expected to be, as standard deviations.
PER_CUE = 0.7  # of a vote's evidence, or of a baseline
PER_COLUMN = 1.5  # of the slope of a term or a feature
SCALE = 0.4  # of the votes' or the text's whole part, as a factor
CHOSEN = 3.0  # of the baseline of gold rows that may have been chosen for their class
MAX_ROWS = 10_000  # more gold rows than these teach only the learners
FOLDS = 5


class Correction:
    """The regression of the gold labels on what the logits are made of.

    Parameters
    ----------
    gold : int array of shape (rows,), with -1 where the label is unknown
    chosen : bool array of shape (rows,)
        These get a baseline of their own, which is not kept.
    learners : the learners whose slopes it may change one by one, which is the costly part
    """

    def __init__(
        self, logits: Logits, gold: np.ndarray, chosen: np.ndarray, learners: Sequence[Learner] = ()
    ) -> None:
        self.logits, self.learners, self.given = logits, learners, np.flatnonzero(gold >= 0)
        self.rows = rows = self.given[:: -(-len(self.given) // MAX_ROWS)]
        self.labels = 1.0 * (np.arange(len(logits.voted))[:, None] == gold[rows])
        self.scores = logits.total[:, rows].astype(float)
        parts = np.array([logits.voted, logits.read])
        parts -= parts.mean(axis=1, keepdims=True)
        self.means = parts.mean(axis=2, keepdims=True)
        self.parts = SCALE * (parts[:, :, rows] - self.means)
        self.blocks: list[Any] = [
            CHOSEN * chosen[rows, None],
            PER_CUE * logits.cues[rows],
            *(PER_COLUMN * learner.vectors[learner.group[rows]] for learner in learners),
        ]

    def corrected(self) -> Logits:
        """Return the logits as the gold labels would have them."""
        factors, (_, by_cue, *by_column) = self._respond(self._solve(self.labels))
        factors = SCALE * factors
        logits = self.logits.scaled(*(1 + factors).tolist())
        logits = logits.shifted(-np.tensordot(factors, self.means, 1))
        logits = Logits.of(
            logits.cues, logits.evidence + PER_CUE * by_cue, logits.read, logits.slopes
        )
        for position, (learner, slopes) in enumerate(zip(self.learners, by_column, strict=True)):
            slopes = (PER_COLUMN * slopes).astype(np.float32)
            logits.slopes[position] += slopes
            logits = replace(logits, read=logits.read + (learner.vectors @ slopes)[learner.group].T)
        return logits

    def held_out(self) -> np.ndarray:
        """Return the logits of `rows`, each corrected by the labels of the other folds."""
        scores, folds = self.scores.copy(), np.arange(len(self.rows)) % FOLDS
        for fold in np.unique(folds):
            scores += self._kernel(self._solve(self.labels * (folds != fold)), 1) * (folds == fold)
        return scores

    def _solve(self, labels: np.ndarray) -> np.ndarray:
        return solve_dual(labels, self.scores, self._kernel)

    def _respond(self, errors: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the parts' factors and the blocks' slopes that the prior makes of the errors."""
        return np.tensordot(self.parts, errors, 2), [block.T @ errors.T for block in self.blocks]

    def _kernel(self, errors: np.ndarray, first_block: int = 0) -> np.ndarray:
        factors, slopes = self._respond(errors)
        pairs = zip(self.blocks[first_block:], slopes[first_block:], strict=True)
        return np.tensordot(factors, self.parts, 1) + sum((block @ s).T for block, s in pairs)
