"""Estimators for sources that choose when to vote, so that their silence is evidence too.

An outcome has one parameter, its precision. When it is wrong, the row is of another class in
proportion to the class balance.
"""

import numpy as np

from freedive.models.sources.sample import TINY, Logits, Sample, gram, normalised, softmax

PRIOR_ODDS = 9.0  # that a vote is right, for a rule of typical breadth
PRIOR_VOTES = 10.0
BREADTH = 0.5  # the odds fall with this power of the rule's number of votes, and of its class's
ANCHOR = 0.3  # the prior also has this weight beside the data, however much data there is
ROUNDS = 3
MIN_SILENCE = 0.2
VOTE, PRECISION, LIKELIHOOD, BALANCE = 0.4, 0.8, 0.15, 0.6

MAX_CHECKED = 64  # outcomes whose pairs are checked for independence
TYPICAL_MISFIT = 0.1  # the share of the association between real sources that the class leaves
TRUST_ODDS = 1.0
SIGNAL = 5.0
FREE_VOTES = 3.0
CHECKS, CHECK_EVERY = 10, 8
MOMENTUM = 0.6


def fit_cautious(sample: Sample, shares: np.ndarray, balance: np.ndarray | None) -> Logits:
    """Count the votes, and let the estimated precisions and balance settle the close calls.

    Real rules depend on one another in ways that EM mistakes for precision, and more rows do not
    cure that. So the prior keeps a fixed share, and the likelihood is only part of the result.
    """
    cardinality, rows = len(sample.allowed), sample.weights.sum()
    precision = prior = _prior_precision(sample, shares)
    strength = PRIOR_VOTES + ANCHOR * sample.counts
    classes = start = np.full(cardinality, 1 / cardinality) if balance is None else balance
    for _ in range(ROUNDS):
        evidence, silence = _likelihood(sample, shares, precision, classes, MIN_SILENCE)
        masses = sample.masses(softmax(sample.by_row(evidence) + silence[:, None]))
        precision = (_right(sample, masses) + strength * prior) / (sample.counts + strength)
        if balance is None:
            classes = normalised(masses.sum(axis=1) + (PRIOR_VOTES + ANCHOR * rows) * start)
    evidence, silence = _likelihood(sample, shares, precision, classes, MIN_SILENCE)
    counted = vote_weight(cardinality) * shares * (VOTE + PRECISION * precision) * sample.allowed
    bias = LIKELIHOOD * silence + BALANCE * np.log(classes)
    logits = Logits(counted + LIKELIHOOD * evidence, bias, np.log(classes))
    return logits


def fit_independent(
    sample: Sample, shares: np.ndarray, groups: np.ndarray, balance: np.ndarray | None
) -> tuple[Logits, float]:
    """Run EM freely, as if the sources were independent given the class.

    Returns the result, and the probability that they are.
    """
    cardinality, check = len(sample.allowed), _IndependenceCheck(sample, groups)
    source = sample.votes.outcomes.source
    precision = prior = _prior_precision(sample, shares)
    totals = sample.by_source(sample.counts) + FREE_VOTES
    classes = np.full(cardinality, 1 / cardinality) if balance is None else balance
    state, step, last = None, np.zeros(1), np.inf
    for _ in range(CHECKS):
        for _ in range(CHECK_EVERY):
            evidence, silence = _likelihood(sample, shares, precision, classes, 0.02)
            bias = silence + np.log(classes)
            masses = sample.masses(softmax(sample.by_row(evidence) + bias[:, None]))
            right = _right(sample, masses)
            pooled = sample.by_source(right)[source] + FREE_VOTES * prior
            right += FREE_VOTES * pooled / totals[source]
            found = masses.sum(axis=1) + FREE_VOTES if balance is None else balance
            found = np.r_[right / (sample.counts + FREE_VOTES), normalised(found)]
            if state is not None:
                # Lone votes only confirm the last estimate, which makes plain EM crawl.
                step = (found - state + MOMENTUM * step).clip(-state / 2, (1 - state) / 2)
            state = found if state is None else state + step
            precision, classes = state[:-cardinality], normalised(state[-cardinality:])
        misfit = check.misfit(masses)
        trust = check.trust(misfit)
        if np.abs(step).max() < 1e-4 or (trust < 0.01 and misfit > 0.7 * last):
            break
        last = misfit
    return Logits(evidence, bias, bias), min(max(2 * trust - 0.5, 0), 1)


def vote_weight(cardinality: int) -> float:
    """Return the evidence of a vote about which nothing is known."""
    return float(np.log1p(1.5 * cardinality))


def _prior_precision(sample: Sample, shares: np.ndarray) -> np.ndarray:
    """Expect less of a broad rule, and of a rule for a class that gets many votes."""
    counts, spread = shares * sample.counts, normalised(sample.allowed)
    own = np.log(sample.counts + 1)
    mass = spread @ counts + 1
    breadth = own - own @ normalised(counts) + np.log(mass / mass.mean()) @ spread
    # "Not X" gets the same likelihood ratio as "X", which makes it right more often.
    odds = PRIOR_ODDS * np.exp(-BREADTH * breadth) * sample.allowed.sum(axis=0) ** 2
    return odds / (1 + odds)


def _likelihood(
    sample: Sample, shares: np.ndarray, precision: np.ndarray, classes: np.ndarray, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the log likelihood of each vote in place of silence, and of silence from all."""
    chance = classes @ sample.allowed
    lift = np.where(sample.allowed, precision / chance, (1 - precision) / (1 - chance))
    firing = sample.by_source(lift * (sample.counts / sample.weights.sum()))
    silence = np.log(np.maximum(1 - firing, floor))[:, sample.votes.outcomes.source] * shares
    per_source = np.bincount(sample.votes.outcomes.source)[sample.votes.outcomes.source]
    return np.log(lift) * shares - silence, silence @ (1 / per_source)


def _right(sample: Sample, masses: np.ndarray) -> np.ndarray:
    return np.einsum("co,co->o", sample.by_outcome(masses), sample.allowed)


class _IndependenceCheck:
    """Compares how often pairs of outcomes share a row with what a fit predicts."""

    def __init__(self, sample: Sample, groups: np.ndarray) -> None:
        counts, rows = sample.counts, sample.weights.sum()
        bar = np.sort(counts)[-MAX_CHECKED - 1] if len(counts) > MAX_CHECKED else 0
        self.sample, self.top = sample, np.flatnonzero(counts > bar)
        group, counts = groups[sample.votes.outcomes.source[self.top]], counts[self.top]
        self.pairs = group[:, None] < group
        self.seen = gram(sample.matrix[:, self.top], sample.weights)[self.pairs]
        unrelated = np.outer(counts, counts)[self.pairs] / rows
        self.association = self._distance(unrelated)
        # As in a contingency table, an outcome's margin uses up part of each of its cells.
        free = 1 - counts / rows
        cells = np.minimum(unrelated * sample.size, 1) @ np.outer(free, free)[self.pairs]
        self.freedom = max(cells - free @ np.minimum(counts * sample.size / rows**0.5, 1), TINY)
        signal = max(self.association - cells, 0) / (len(self.top) + len(sample.allowed))
        self.power = signal**2 / (signal**2 + SIGNAL**2)

    def misfit(self, masses: np.ndarray) -> float:
        """Return the chi-squared distance of a fit, given its classes of the rows."""
        joint = self.sample.by_outcome(masses)[:, self.top]
        expected = joint.T @ (joint / np.maximum(masses.sum(axis=1), TINY)[:, None])
        return self._distance(expected[self.pairs])

    def trust(self, misfit: float) -> float:
        """Weigh "the misfit is noise" against "it is as large as real sources' misfit is"."""
        inflation = 1 + TYPICAL_MISFIT * self.association / self.freedom
        evidence = (self.freedom * np.log(inflation) - misfit * (1 - 1 / inflation)) / 2
        return self.power * float(1 + np.tanh((evidence + np.log(TRUST_ODDS)) / 2)) / 2

    def _distance(self, expected: np.ndarray) -> float:
        """Freeman and Tukey's statistic, which holds up in cells with few counts."""
        roots = np.sqrt(np.array([self.seen, expected]) * self.sample.size + 3 / 8)
        return float(4 * ((roots[0] - roots[1]) ** 2).sum())
