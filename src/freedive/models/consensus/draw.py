"""Tell whether gold rows are plainly no random draw.

People correct mistakes, label one class, or take the top of a sorted file. Such labels are true,
but they say nothing about the classes' shares or the model's accuracy.
"""

import numpy as np

from freedive.models.sources.sample import TINY

CORRECTIONS = "the model gets most of them wrong, so they are corrections, or the rules are amiss"
ONE_CLASS = "all of them have the same class, and the other documents do not"
UNLIKE = "their votes and texts are unlike those of the other documents"


def why_not_random(
    proba: np.ndarray,
    guessed: np.ndarray,
    covered: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    gold: np.ndarray,
    usual: np.ndarray,
    significance: float,
) -> str | None:
    """Return why some rows cannot be a random draw, or None if they can.

    Parameters
    ----------
    proba : array of shape (rows,)
        The chance that each row's guess is right, by a model that saw no gold label.
    guessed : bool array of shape (rows, classes)
        That model's guesses.
    covered : bool array of shape (rows,)
        Whether each row has a vote.
    weights : array of shape (rows,)
    rows : int array
        The rows in question.
    gold : bool array of shape (len(rows), classes)
        Their true labels.
    usual : bool array of shape (classes,)
        The label of a row that no rule claims, if there is one: the truth may well be all of it.
    significance : float
        The most that each of the three tests may be wrong about a random draw.
    """
    n, bar, weights = len(rows), -np.log(significance), weights / weights.sum()

    if n == len(proba):
        return None

    # A model may be far too sure of itself, but it is seldom less than half as good as it says.
    # If it is wrong on most of the corpus, though, that is no matter of choosing.
    fair = ~gold[:, ~guessed.any(axis=0)].any(axis=1)  # it cannot guess a class with no rule
    right = (guessed[rows] == gold).all(axis=1)[fair].sum() / max(fair.sum(), 1)
    expected = proba @ weights / (2 if right else 1)
    if 2 * n <= len(proba) and right < expected and _surprise(fair.sum(), right, expected) > bar:
        return CORRECTIONS

    if (gold == gold[0]).all() and gold[0].any() and not np.array_equal(gold[0], usual):
        alike = (guessed == gold[0]).all(axis=1) @ weights
        if _surprise(n, 1.0, alike) > bar:
            return ONE_CLASS

    # A random draw has each kind of row in its share, whatever the model gets wrong.
    kinds = np.column_stack([guessed, covered, proba < np.median(proba)])
    surprise = _surprise(n, kinds[rows].mean(axis=0), weights @ kinds)
    return UNLIKE if surprise.max() > bar + np.log(2 * len(surprise)) else None


def _surprise(n: int, seen: float | np.ndarray, expected: float | np.ndarray) -> np.ndarray:
    """Return s, where n draws give a share as far off as this with a chance under exp(-s).

    This is Chernoff's bound: n times the Kullback-Leibler divergence.
    """
    seen, expected = (np.clip(share, TINY, 1 - TINY) for share in (seen, expected))
    return n * (seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected)))
