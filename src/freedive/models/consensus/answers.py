"""What a teacher's answers are worth.

With chance a the teacher knows a row's class. Otherwise it guesses. This is
the model of MACE (Hovy et al. 2013), with a fit that has not seen the answers as the other witness.
"""

from typing import NamedTuple

import numpy as np

from freedive.models.settings import Settings
from freedive.models.sources.sample import TINY, softmax

SKILLS = np.linspace(0.01, 0.99, 50)  # the values of a that are tried
COOLINGS = 0.4, 0.6, 1.0, 1.5, 2.2, 3.2  # the factors on the fit's logits that are tried
PROOF = 2.5  # the z score that shows that a teacher reads: chance gives it about 1 time in 50
PROBES = 20
MOST_ODDS = 100.0  # by which an answer can outweigh the text: a teacher's mistakes are plausible


class Worth(NamedTuple):
    """Whether the teacher reads, which answers look guessed, and the probabilities given each."""

    reads: bool
    doubted: np.ndarray
    proba: np.ndarray


def weigh_answers(proba: np.ndarray, answers: np.ndarray, settings: Settings) -> Worth:
    """Judge some rows' answers by those rows' probabilities, of shape (answers, classes).

    A teacher who is not shown to read is ignored, unless the fit knows too little to show it.
    Otherwise its skill a gets its most probable value: an answer's likelihood is a p + (1 - a) / k.
    """
    (n, k), rows, expected = proba.shape, np.arange(len(answers)), proba.mean(axis=0)
    cooled = np.array([softmax(factor * np.log(proba.T + TINY)) for factor in COOLINGS])
    skill, cooling, doubted = settings.precision, COOLINGS.index(1), np.zeros(n, bool)
    if (proba * np.log(proba / (expected + TINY) + TINY)).sum() > PROOF**2:
        # Later questions go where this fit errs, so its surest rows may show what all do not.
        order = np.argsort(-proba.max(axis=1) / expected[proba.argmax(axis=1)] ** 0.5)
        parts = {n, min(n, PROBES), min(n, 3 * PROBES)}
        if max(_agreement(proba[order[:size]], answers[order[:size]]) for size in parts) < PROOF:
            return Worth(False, ~doubted, proba)
        # The fit is no witness against a class that it does not know.
        lifts = np.where(n * expected[answers] < 0.1, 1, k * cooled[:, answers, rows])
        prior = settings.prior_votes * (skill * np.log(SKILLS) + (1 - skill) * np.log(1 - SKILLS))
        likelihood = np.array([np.log(a * lifts + 1 - a).sum(axis=1) for a in SKILLS])
        best, cooling = divmod(int((likelihood + prior[:, None]).argmax()), len(COOLINGS))
        skill = SKILLS[best]
        doubted = skill * lifts[cooling] < 1 - skill
    after = cooled[cooling]
    after[answers, rows] *= 1 + min(k * skill / (1 - skill), MOST_ODDS)
    return Worth(True, doubted, (after / after.sum(axis=0)).T)


def _agreement(proba: np.ndarray, answers: np.ndarray) -> float:
    """Return the z score of the answers' probabilities, against the same answers shuffled."""
    shares = np.bincount(answers, minlength=proba.shape[1]) / len(answers)
    centred = proba - proba.mean(axis=0)
    centred -= (centred @ shares)[:, None]
    spread = np.sqrt((centred**2 @ shares).sum())
    return float(centred[np.arange(len(answers)), answers].sum() / (spread + 1e-6))
