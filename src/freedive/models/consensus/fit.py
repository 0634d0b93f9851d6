"""Fit votes and texts together, by self-training.

In each round the learners are taught the current labels, score every row as if they had not seen
it, and join the votes in making the next labels and the next estimate of the class balance.
Arrays have the class first, as in (classes, rows).
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from freedive.features import TextVectors
from freedive.models.consensus.calibration import shift_to, temperature
from freedive.models.consensus.gold import FOLDS, Correction
from freedive.models.consensus.learners import FeatureLearner, Learner, TermLearner
from freedive.models.consensus.logits import EVERY, SILENT, Logits, cues_of
from freedive.models.consensus.scorer import Reader
from freedive.models.sources import SourceModel, fit_sources
from freedive.models.sources.sample import TINY, normalised, softmax
from freedive.votes import Votes

ROUNDS = 5  # more let the labels drift where the text says little
SHARPEN, SHARPEN_GOLD = 1.4, 2.1  # the factor on the logits that teach the next round
SOFTEN = 0.7  # the factor on the last logits, since the votes and the text share evidence
MAX_TEMPERATURE = 1.5  # of the terms, which can otherwise learn the rules' keywords and no more
BREADTH, TYPICAL = 0.17, 0.05  # a vote weighs (coverage / TYPICAL) to the power -BREADTH
DEFAULT = 1.0  # the evidence for the default class on a row with no vote
RARITY = 0.75  # the share of a class's odds against the default that a vote for it makes up
TOGETHER = 0.6  # the weight of each learner, if there are two
# A stated balance gives way to an estimate that differs a little, but not to one whose log shares
# are much further off than this, since that is more likely the rules' skew.
FAR = 0.55


@dataclass(frozen=True)
class Known:
    """What the user knows beside the votes. The fields are as for `ConsensusModel`, but checked."""

    balance: np.ndarray | None
    default_class: int | None
    gold: np.ndarray | None
    gold_random: np.ndarray | None
    gold_hard: np.ndarray | None
    weights: np.ndarray | None


def fit_votes(votes: Votes, known: Known) -> tuple[SourceModel, np.ndarray]:
    """Fit on votes alone. Also return the gold rows' cross-validated probabilities."""
    fit = partial(
        fit_sources,
        votes,
        balance=known.balance,
        default_class=known.default_class,
        gold_random=known.gold_random,
        weights=known.weights,
    )
    if known.gold is None:
        return fit(), np.empty((0, votes.outcomes.cardinality))
    rows = np.flatnonzero(known.gold >= 0)
    held_out = np.empty((len(rows), votes.outcomes.cardinality))
    for fold in range(min(FOLDS, len(rows))):
        others = known.gold.copy()
        others[rows[fold::FOLDS]] = -1
        held_out[fold::FOLDS] = fit(gold=others).proba(votes[rows[fold::FOLDS]])
    return fit(gold=known.gold), held_out


def fit_together(
    votes: Votes, texts: TextVectors | None, features: np.ndarray | None, known: Known
) -> tuple[SourceModel, Reader, np.ndarray]:
    """Return the scorer's two parts, and each row's probabilities without its own gold label."""
    weights = np.ones(len(votes)) if known.weights is None else known.weights / known.weights.mean()
    learners: list[Learner] = [] if texts is None else [TermLearner(texts.matrix, weights)]
    if features is not None:
        learners.append(FeatureLearner(features, weights))
    sources = fit_sources(votes, weights=known.weights)
    logits, proba, balance = _Training(votes, sources, learners, known, weights).run()

    slopes, bias = [], logits.evidence[EVERY]
    for learner, learned in zip(learners, logits.slopes, strict=True):
        given, intercept = learner.in_given_units(learned)
        slopes.append(given)
        bias = bias + intercept
    outcomes = votes.outcomes
    seen = votes.transposed @ (proba * weights[:, None])
    right = outcomes.per_source(outcomes.classes.multiply(seen).sum(axis=1))
    totals = outcomes.per_source(seen.sum(axis=1))
    sources = replace(
        sources,
        evidence=logits.evidence[:SILENT],
        bias=bias,
        silent=bias + logits.evidence[SILENT],
        balance=balance if known.balance is None else known.balance,
        precision=np.where(totals > 0, np.minimum(right / np.maximum(totals, TINY), 1), np.nan),
    )
    reader = Reader(
        None if texts is None else texts.space,
        None if texts is None else slopes[0].astype(np.float32),
        None if features is None else slopes[-1],
    )
    return sources, reader, proba


class _Training:
    def __init__(
        self,
        votes: Votes,
        sources: SourceModel,
        learners: list[Learner],
        known: Known,
        weights: np.ndarray,
    ) -> None:
        self.learners, self.known = learners, known
        self.weights = (weights / len(weights)).astype(np.float32)
        random = np.ones(len(votes), bool) if known.gold_random is None else known.gold_random
        self.chosen = ~random if known.gold_hard is None else ~(random | known.gold_hard)
        self.temperatures = [0.0] * len(learners)
        cues, k = cues_of(votes), votes.outcomes.cardinality
        coverage = (self.weights @ cues)[:SILENT, None]
        evidence = np.zeros((cues.shape[1], k))
        evidence[:SILENT] = sources.evidence * (np.maximum(coverage, 0.01) / TYPICAL) ** -BREADTH
        self.balance = softmax(sources.silent.copy())
        if known.default_class is not None:
            evidence[SILENT, known.default_class] = DEFAULT
            counts = normalised(votes.counts().T)
            counts[known.default_class] += ~votes.covered
            self.balance = self._mean(counts)
        if known.balance is not None:
            self.balance = known.balance
        elif known.gold is not None:
            drawn = known.gold[random & (known.gold >= 0)]
            self.balance = normalised(np.bincount(drawn, minlength=k) + k * self.balance)
        if known.default_class is not None:
            # A rule for a rare class is right about as often as any, so its vote says more.
            plain = np.flatnonzero(~votes.outcomes.negated)
            odds = np.log(self.balance[known.default_class] / self.balance).clip(0)
            label = votes.outcomes.label[plain]
            evidence[plain, label] += RARITY * odds[label]
        self.votes = Logits.of(cues, evidence, np.zeros((k, len(votes)), np.float32), [])

    def run(self) -> tuple[Logits, np.ndarray, np.ndarray]:
        """Return the last logits, the rows' probabilities and the balance."""
        labels, gold = self._balanced(self.votes.voted), self.known.gold
        for left in reversed(range(ROUNDS)):
            logits = self._teach(labels)
            if gold is None:
                sharp = SHARPEN * logits.total
                self._follow(sharp + np.log(self.balance, dtype=np.float32)[:, None])
            else:
                logits = self._shifted(logits).scaled(SOFTEN, SOFTEN)
                correction = Correction(logits, gold, self.chosen, () if left else self.learners)
                logits = correction.corrected()
                self._follow(logits.total)
                sharp = SHARPEN_GOLD / SOFTEN * logits.total
            if left:
                labels = self._balanced(sharp)
        shift = shift_to(logits.total, self.balance, self.weights)
        logits = logits.shifted(shift)
        if gold is None:
            logits = logits.scaled(SOFTEN, SOFTEN)
        total = logits.total.astype(float)
        if gold is not None:
            total[:, correction.rows] = correction.held_out() + shift
        return logits, np.ascontiguousarray(softmax(total).T), self.balance

    def _teach(self, labels: np.ndarray) -> Logits:
        """Teach the learners, and return the votes' logits with theirs."""
        if (gold := self.known.gold) is not None:
            labels[:, gold >= 0] = np.arange(len(labels))[:, None] == gold[gold >= 0]
        masses = labels * (labels.max(axis=0) - 1 / len(labels) + 0.01)  # sure rows teach most
        masses /= masses.sum(axis=0) @ self.weights
        read, slopes = self.votes.read, []
        for position, learner in enumerate(self.learners):
            scores = learner.learn(masses)
            factor = self.temperatures[position] = temperature(
                scores, labels, self.balance, self.weights, self.temperatures[position]
            )
            if isinstance(learner, TermLearner):
                factor = min(factor, MAX_TEMPERATURE)
            if len(self.learners) > 1:
                factor *= TOGETHER
            read = read + factor * scores
            slopes.append(factor * learner.slopes)
        return replace(self.votes, read=read, slopes=slopes)

    def _follow(self, logits: np.ndarray) -> None:
        """Estimate the balance anew, as the mean probability."""
        found = self._mean(softmax(logits.copy()))
        if (stated := self.known.balance) is not None:
            gap = np.log(found / stated)
            gap -= stated @ gap
            found = normalised(stated * np.exp(gap * np.exp(-(stated @ gap**2) / FAR**2)))
        self.balance = found

    def _mean(self, proba: np.ndarray) -> np.ndarray:
        return normalised((proba @ self.weights).astype(float) + 1 / len(self.weights))

    def _shifted(self, logits: Logits) -> Logits:
        return logits.shifted(shift_to(logits.total, self.balance, self.weights))

    def _balanced(self, logits: np.ndarray) -> np.ndarray:
        """Return the probabilities whose mean is the balance."""
        return softmax(logits + shift_to(logits, self.balance, self.weights))
