"""Self-training: let the text learn from the votes, and then from its own surest labels.

In each round the learners are taught the current labels, score every row as if they had not seen
it, and join the votes in making the next labels and the next estimate of the class balance.
Arrays have the class first, as in (classes, rows).
"""

from dataclasses import replace

import numpy as np

from freedive import features as text_features
from freedive.models.consensus.balance import Balance
from freedive.models.consensus.calibration import fit_factor
from freedive.models.consensus.evidence import Evidence
from freedive.models.consensus.keywords import Keywords
from freedive.models.consensus.learners import Clues, TermLearner
from freedive.models.consensus.logits import Logits
from freedive.models.sources.sample import TINY, normalised, softmax


def self_train(
    evidence: Evidence, claims: np.ndarray, space: "text_features.TextSpace | None"
) -> Logits:
    """Return the logits of the votes and the text together, at the estimated balance.

    `claims` has each row's shares of its votes.
    """
    problem, settings, learners = evidence.problem, evidence.settings, evidence.learners
    balance = Balance(problem, claims, evidence.counts, settings)
    clues = _clues(evidence, balance, space)
    logits = evidence.voted(balance.shares)
    by_rules = normalised((claims > 0) * softmax(logits.total))
    if problem.default is not None:
        by_rules[problem.default, ~problem.votes.covered] = 1

    masses, factors, belief = by_rules, [0.5] * len(learners), 1.0
    for done in range(settings.rounds):
        if done:
            own = belief + (1 - belief) * evidence.say
            masses = own * _labels(evidence, logits, balance.shares) + (1 - own) * by_rules
        masses = masses / max(masses.sum(axis=0) @ evidence.weights, TINY)
        masses = evidence.with_gold(masses, settings.gold_weight)
        read, context, slopes = np.zeros_like(claims), np.zeros_like(claims), []
        for i, learner in enumerate(learners):
            lesson = learner.learn(masses, clues)
            factors[i] = fit_factor(
                lesson.scores, logits.voted, balance.shares, evidence.weights, factors[i]
            )
            # Learners of one text share their evidence, so n of them are worth about root n.
            factor = min(factors[i], learner.most_weight) / len(learners) ** 0.5
            read += factor * lesson.scores
            context += factor * lesson.context
            slopes.append(factor * lesson.slopes)
        balance.follow(logits.voted, read, context)
        logits = replace(evidence.voted(balance.shares), read=read, slopes=slopes)
        # A text that predicts the votes worse than at first has drifted to another theme, such as
        # the author or the year. It then learns less from itself, and more from the rules again.
        if not done:
            first_factor = factors[0]
        belief = min(belief * factors[0] / first_factor, 1)

    sharpening = settings.sharpening ** (-1 if problem.guesses_default else 1)
    return evidence.sparing_votes(logits.scaled(1, sharpening), balance.shares)


def _labels(evidence: Evidence, logits: Logits, shares: np.ndarray) -> np.ndarray:
    """Return the masses that the next round learns from. The surest rows teach most."""
    logits = evidence.balanced(logits.scaled(1, 1 / evidence.settings.sharpening), shares)
    masses = softmax(evidence.corrected_to_teach(logits).total)
    masses *= (masses.max(axis=0) - 1 / len(masses)) ** 2 + 1e-4
    return masses / masses.sum(axis=0).max()


def _clues(evidence: Evidence, balance: Balance, space: "text_features.TextSpace | None") -> Clues:
    """Find the vectors of the classes' names and, beside a default class, the keywords."""
    problem, terms = evidence.problem, evidence.learners[0]
    if space is None or not isinstance(terms, TermLearner):
        return Clues()
    names = keywords = None
    if problem.names is not None:
        # Neither a number nor a default class's name, such as "other", says what is in the class.
        telling = [
            "" if str(name).isdigit() or c == problem.default else name
            for c, name in enumerate(problem.names)
        ]
        names = space.vectors(telling).matrix
    if problem.default is not None:
        hits = terms.merge(balance.hits) > 0
        keywords = Keywords.find(terms.vectors, hits, evidence.settings.precision)
        balance.variety = keywords.variety
    return Clues(names, keywords)
