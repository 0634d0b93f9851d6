"""Guess each gold row by a fit that never saw its label: cross-validation.

Self-training passes a label on to the rows that share its words, and they pass it back. So leaving
one row out of the learners is not enough, and the whole fit is repeated.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from freedive.models.consensus.fit import solve
from freedive.models.consensus.problem import Problem
from freedive.models.consensus.rows import Rows
from freedive.models.settings import Settings
from freedive.workers.threads import map_in_threads

FOLDS = 3
MAX_OTHERS = 20_000  # of the rows with no gold label, in the fits that only judge the gold rows


class Folds(NamedTuple):
    """Some rows' probabilities by the fits that each lacked a third of the known labels.

    They are as good on the rows with a label as on the rest, which unbiased class shares need.
    `weights` says how many rows of the corpus each of the `rows` stands for.
    """

    rows: np.ndarray
    weights: np.ndarray
    proba: np.ndarray


def thin(is_gold: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the gold rows and a sample of the others, with new weights. None means all rows."""
    if (rate := MAX_OTHERS / max((~is_gold).sum(), 1)) >= 1:
        return None
    # With a common seed such as 0, these would be the numbers that a user drew the gold rows by.
    kept = np.flatnonzero(is_gold | (np.random.default_rng(0xF01D).random(len(is_gold)) < rate))
    return kept, np.where(is_gold[kept], 1, 1 / rate) * (1 if weights is None else weights[kept])


def cross_validate(
    problem: Problem, known: np.ndarray, rows: Rows, settings: Settings
) -> np.ndarray:
    """Return every row's probabilities, of shape (rows, classes), by fits without a third each.

    A `known` row's are by the fit that lacked its label. Any other row's are the fits' mean.
    """
    gold = np.full(len(known), -1) if problem.gold is None else problem.gold
    given = np.flatnonzero(known)
    # The copies of a row share its fold.
    folds = np.unique(np.arange(len(gold))[rows.places][given], return_inverse=True)[1] % FOLDS

    def guess(fold: int) -> np.ndarray:
        seen = gold.copy()
        seen[given[folds == fold]] = -1
        solution = solve(replace(problem, gold=seen if seen.max() >= 0 else None), rows, settings)
        return solution.proba(problem.votes)

    guesses = np.array(list(map_in_threads(guess, np.unique(folds))))
    proba = guesses.mean(axis=0)
    proba[given] = guesses[folds, given]
    return proba
