"""Self-training: let the text learn from the votes, and then from its own surest labels.

In each round the learners are taught the current labels, score every row as if they had not seen
it, and join the votes in making the next labels and the next estimate of the class balance.
Arrays have the class first, as in (classes, rows).
"""

from dataclasses import replace

import numpy as np

from freedive import features as text_features
from freedive.models.consensus.balance import Balance
from freedive.models.consensus.calibration import fit_factor, information
from freedive.models.consensus.descriptions import Likeness
from freedive.models.consensus.evidence import Evidence
from freedive.models.consensus.keywords import Keywords
from freedive.models.consensus.learners import Clues, FeatureLearner, TermLearner
from freedive.models.consensus.logits import Logits
from freedive.models.sources.sample import TINY, normalised, softmax

MOST_LIKENESS = 4.0  # logits for a standard deviation: the rows that it picked itself suggest any
STEP = 1 / 6  # see `_origin`


def self_train(
    evidence: Evidence,
    space: "text_features.TextSpace | None",
    likeness: Likeness | None = None,
) -> Logits:
    """Return the logits of the votes and the text together, at the estimated balance."""
    claims = evidence.claims
    problem, settings, learners = evidence.problem, evidence.settings, evidence.learners
    balance = Balance(problem, claims, evidence.counts, settings)
    clues = _clues(evidence, balance, space)
    logits = evidence.voted(balance.shares)
    by_rules = normalised((claims > 0) * softmax(logits.total))
    if problem.default is not None:
        by_rules[problem.default, ~problem.votes.covered] = 1

    has_features = _has_features(evidence)
    # Beside a default class, the sizes come from the rows that the rules miss.
    sizes_by_features = isinstance(learners[-1], FeatureLearner) and problem.default is None
    masses, factors, belief = by_rules, [0.5] * len(learners), 1.0
    for done in range(settings.rounds):
        if done:
            own = belief + (1 - belief) * evidence.say
            masses = own * _labels(evidence, logits, balance.shares) + (1 - own) * by_rules
        masses = masses / max(masses.sum(axis=0) @ evidence.weights, TINY)
        masses = evidence.with_gold(masses, settings.gold_weight)
        lessons = [learner.learn(masses, clues) for learner in learners]
        factors = [
            fit_factor(lesson.scores, logits.voted, balance.shares, evidence.weights, factor)
            for lesson, factor in zip(lessons, factors, strict=True)
        ]
        if not done:
            parts = [f * lesson.scores for f, lesson in zip(factors, lessons, strict=True)]
            says, described = _says(evidence, parts, likeness, logits, balance.shares)
        read, context, slopes = np.zeros_like(claims), np.zeros_like(claims), []
        by_features = np.zeros_like(claims)
        for learner, lesson, factor, say in zip(learners, lessons, factors, says, strict=True):
            factor = min(factor, learner.most_weight)
            # Where there are no features, the terms have the whole say.
            own_say = say if has_features.all() else np.where(has_features, np.float32(say), 1)
            read += (part := factor * own_say * lesson.scores)
            if isinstance(learner, FeatureLearner):
                by_features += part
            context += factor * own_say * lesson.context
            slopes.append(factor * say * lesson.slopes)
        if likeness is not None and described:
            read += described * likeness.scores
            by_features += described * likeness.scores
            slopes[-1] += described * likeness.slopes
        origin = _origin(by_features, masses) if sizes_by_features else 0
        balance.follow(logits.voted, read - origin, context)
        logits = replace(evidence.voted(balance.shares), read=read, slopes=slopes)
        # A text that predicts the votes worse than at first has drifted to another theme, such as
        # the author or the year. It then learns less from itself, and more from the rules again.
        if not done:
            first_factor = factors[0]
        belief = min(belief * factors[0] / first_factor, 1)

    sharpening = settings.sharpening ** (-1 if problem.guesses_default else 1)
    return evidence.sparing_votes(logits.scaled(1, sharpening), balance.shares)


def _origin(scores: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Return each class's score at the mean of the classes, moved a step toward its own mean row.

    As they come, linear scores are 0 at the corpus's mean, which lies inside a large class: a small
    class would take a part of that one in every round, until all were the same size. Linear
    discriminant analysis goes half of the way. `STEP` is less, since the labels are the scores'
    own, and a small class's mean is noisy.
    """
    labels = masses / (masses.sum(axis=0) + np.float32(1e-9))
    means = scores @ labels.T / (labels.sum(axis=1) + np.float32(1e-9))  # a column for each class
    return (STEP * np.diag(means) + (1 - STEP) * means.mean(axis=1))[:, None]


def _has_features(evidence: Evidence) -> np.ndarray:
    last = evidence.learners[-1]
    return last.reads if isinstance(last, FeatureLearner) else np.array(True)


def _says(
    evidence: Evidence,
    parts: list[np.ndarray],
    likeness: Likeness | None,
    logits: Logits,
    shares: np.ndarray,
) -> tuple[list[float], float]:
    """Return each learner's share of the text's evidence, and the factor on the descriptions.

    Learners of one text say much the same, so they divide one say, by the cube of how well each
    foretells the votes and the gold labels. An encoder that cannot read the language gets little.
    """
    if len(parts) == 1 and likeness is None:
        return [1.0], 0.0
    known, weights = evidence.with_gold(evidence.claims.copy()), evidence.weights
    judged = [known] * (len(parts) - 1) + [known := known * _has_features(evidence)]
    told = np.array(
        [information(*pair, shares, weights) for pair in zip(parts, judged, strict=True)]
    )
    says = (told**3 / (told**3).sum()).tolist()
    if likeness is None or evidence.problem.default is not None or not likeness.named.sum() > 1:
        return says, 0.0
    factor = min(fit_factor(likeness.scores, logits.voted, shares, weights, 2.0), MOST_LIKENESS)
    trust = min(information(factor * likeness.scores, known, shares, weights) / told[-1], 1)
    return says, float(evidence.settings.description_weight * factor * trust * says[-1])


def _labels(evidence: Evidence, logits: Logits, shares: np.ndarray) -> np.ndarray:
    """Return the masses that the next round learns from. The surest rows teach most."""
    logits = evidence.balanced(logits.scaled(1, 1 / evidence.settings.sharpening), shares)
    masses = softmax(evidence.corrected_to_teach(logits).total)
    masses *= (masses.max(axis=0) - 1 / len(masses)) ** 2 + 1e-4
    return masses / masses.sum(axis=0).max()


def _clues(evidence: Evidence, balance: Balance, space: "text_features.TextSpace | None") -> Clues:
    """Find the vectors of the classes' words and, beside a default class, the keywords."""
    problem, terms = evidence.problem, evidence.learners[0]
    if space is None or not isinstance(terms, TermLearner):
        return Clues()
    names = keywords = None
    if problem.names is not None or problem.descriptions is not None:
        blank = [""] * problem.votes.outcomes.cardinality
        texts = problem.descriptions.texts if problem.descriptions else blank
        # Neither a number nor a default class's name, such as "other", says what is in the class.
        telling = [
            f"{'' if str(name).isdigit() else name} {text}" * (c != problem.default)
            for c, (name, text) in enumerate(zip(problem.names or blank, texts, strict=True))
        ]
        names = space.vectors(telling).matrix
    if problem.default is not None:
        hits = terms.merge(balance.hits) > 0
        keywords = Keywords.find(terms.vectors, hits, evidence.settings.precision)
        balance.variety = keywords.variety
    return Clues(names, keywords)
