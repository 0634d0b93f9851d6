"""Correct the logits by gold labels, with a Bayesian logistic regression.

It conditions on the votes and the text, so it stays right if the gold rows were picked for those.
Rows that may have been chosen for their class, or as mistakes, get a baseline and a factor of their
own, which take up that bias and are not kept. Arrays have the class first, as in (classes, rows).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.models.consensus.learners import Learner
from freedive.models.consensus.logistic import solve_dual
from freedive.models.consensus.logits import EVERY, Logits
from freedive.models.settings import Settings

MAX_ROWS = 10_000  # more gold rows than these teach only the learners
UNKNOWN = 3.0  # the standard deviation of a logit that nothing is known about


def say_of(n_rows: int, settings: Settings) -> float:
    """Return the share of trust that gold labels get: n / (n + `gold_rows`), for n rows."""
    return float(n_rows / (n_rows + settings.gold_rows))


class Correction:
    """The regression of the gold labels on what the logits are made of.

    Its terms are a factor on the votes' part and on the text's, each cue's evidence, and each
    learner's slopes. Their prior is normal around no change, and widens with the number of rows.

    Parameters
    ----------
    gold, chosen : as in `Problem`
    """

    def __init__(
        self,
        logits: Logits,
        gold: np.ndarray,
        chosen: np.ndarray,
        learners: Sequence[Learner],
        settings: Settings,
        has_default: bool,
    ) -> None:
        given = np.flatnonzero(gold >= 0)
        rows = given[:: -(-len(given) // MAX_ROWS)]
        self._logits, self._learners, chosen = logits, learners, chosen[rows]
        self._labels = 1.0 * (np.arange(len(logits.voted))[:, None] == gold[rows])
        self._scores = logits.total[:, rows].astype(float)
        any_rows, fair_rows = say_of(len(rows), settings), say_of((~chosen).sum(), settings)
        self._cue_doubt = np.full(len(logits.evidence) - 1, settings.vote_doubt * fair_rows**0.5)
        self._factor_doubt = self._cue_doubt[0] / 2  # since it multiplies logits of about 2
        if has_default:  # the baseline of the rows with no vote then rests on a guess of its size
            self._cue_doubt[-1] *= 1 + UNKNOWN * fair_rows
        self._slope_doubt = settings.term_doubt * any_rows**0.5

        parts = np.array([logits.voted, logits.read])
        parts -= parts.mean(axis=1, keepdims=True)
        self._means = parts.mean(axis=2, keepdims=True)
        parts = parts[:, :, rows] - self._means
        own_factor = UNKNOWN * chosen * parts.sum(axis=0)
        self._parts = np.array([own_factor, *(self._factor_doubt * parts)])

        vectors = [learner.vectors[learner.group[rows]] for learner in learners]
        self._columns = [np.unique(v.indices) if sp.issparse(v) else slice(None) for v in vectors]
        self._blocks: list[Any] = [
            UNKNOWN * chosen[:, None],
            logits.cues[rows][:, :EVERY] @ sp.diags_array(self._cue_doubt),
            *(
                self._slope_doubt * v[:, used]
                for v, used in zip(vectors, self._columns, strict=True)
            ),
        ]

    def corrected(self) -> Logits:
        """Return the logits at the regression's most probable weights (its MAP estimate)."""
        dual = solve_dual(self._labels, self._scores, self._change)
        factors, (_, by_cue, *by_column) = self._weights(dual)
        factors = self._factor_doubt * factors[1:]
        logits = self._logits.scaled(*(1 + factors).tolist())
        logits = logits.shifted(-np.tensordot(factors, self._means, 1))
        logits.evidence[:EVERY] += self._cue_doubt[:, None] * by_cue
        logits = Logits.of(logits.cues, logits.evidence, logits.read, logits.slopes)
        for position, learner in enumerate(self._learners):
            slopes = np.zeros_like(logits.slopes[position])
            slopes[self._columns[position]] = self._slope_doubt * by_column[position]
            logits.slopes[position] += slopes
            logits = replace(logits, read=logits.read + (learner.vectors @ slopes)[learner.group].T)
        return logits

    def _weights(self, dual: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the weights w = X' dual. X has the terms, each times its prior's spread.

        They come as the factors, and then as a matrix for each block of columns.
        """
        return np.tensordot(self._parts, dual, 2), [block.T @ dual.T for block in self._blocks]

    def _change(self, dual: np.ndarray) -> np.ndarray:
        """Return what those weights add to the gold rows' logits: X w = X X' dual."""
        factors, slopes = self._weights(dual)
        by_blocks = sum((block @ own).T for block, own in zip(self._blocks, slopes, strict=True))
        return np.tensordot(factors, self._parts, 1) + by_blocks
