"""The model of sources that choose when to vote, so that their silence is evidence too.

An outcome has one parameter, its precision. When it is wrong, the row is of another class in
proportion to the class balance. `shares` is 1 for each outcome, or less if its source has copies.
"""

import numpy as np

from freedive.models.sources.sample import Logits, Sample, normalised, softmax

PRIOR_ODDS = 9.0  # that a vote is right, for a rule of typical breadth
BREADTH = 0.5  # the odds fall with this power of the rule's number of votes, and of its class's
PRIOR_VOTES = 10.0
ANCHOR = 0.3  # the prior also has this weight beside the data, however much data there is
ROUNDS = 3
MIN_SILENCE = 0.2  # the least probability that a rule is silent on a row of its class
# The result's weights: of a vote, of its precision, of the log likelihood and of the log balance.
VOTE, PRECISION, LIKELIHOOD, BALANCE = 0.4, 0.8, 0.15, 0.6


def fit_cautious(sample: Sample, shares: np.ndarray, balance: np.ndarray | None) -> Logits:
    """Count the votes, and let the estimated precisions and balance settle the close calls.

    Real rules depend on one another in ways that EM mistakes for precision, and more rows do not
    cure that. So the prior keeps a fixed share, and the likelihood is only part of the result.
    """
    cardinality, rows = len(sample.allowed), sample.weights.sum()
    precision = prior = prior_precision(sample, shares)
    strength = PRIOR_VOTES + ANCHOR * sample.counts
    classes = start = np.full(cardinality, 1 / cardinality) if balance is None else balance
    for _ in range(ROUNDS):
        evidence, silence = likelihood(sample, shares, precision, classes, MIN_SILENCE)
        # With the balance added here, the class of the broadest rule would feed on itself.
        masses = sample.masses(softmax(sample.by_row(evidence) + silence[:, None]))
        precision = (sample.right(masses) + strength * prior) / (sample.counts + strength)
        if balance is None:
            classes = normalised(masses.sum(axis=1) + (PRIOR_VOTES + ANCHOR * rows) * start)
    evidence, silence = likelihood(sample, shares, precision, classes, MIN_SILENCE)
    counted = vote_weight(cardinality) * shares * (VOTE + PRECISION * precision) * sample.allowed
    bias = LIKELIHOOD * silence + BALANCE * np.log(classes)
    return Logits(counted + LIKELIHOOD * evidence, bias, np.log(classes))


def vote_weight(cardinality: int) -> float:
    """Return the evidence of a vote that is right six times in ten, and a guess otherwise."""
    return float(np.log1p(1.5 * cardinality))


def prior_precision(sample: Sample, shares: np.ndarray) -> np.ndarray:
    """Expect less of a broad rule, and of a rule for a class that gets many votes."""
    counts, spread = shares * sample.counts, normalised(sample.allowed)
    own = np.log(sample.counts + 1)
    mass = spread @ counts + 1
    breadth = own - own @ normalised(counts) + np.log(mass / mass.mean()) @ spread
    # "Not X" gets the same likelihood ratio as "X", which makes it right more often.
    odds = PRIOR_ODDS * np.exp(-BREADTH * breadth) * sample.allowed.sum(axis=0) ** 2
    return odds / (1 + odds)


def likelihood(
    sample: Sample, shares: np.ndarray, precision: np.ndarray, classes: np.ndarray, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the log likelihood of each vote in place of silence, and of silence from all."""
    source, chance = sample.votes.outcomes.source, classes @ sample.allowed
    lift = np.where(sample.allowed, precision / chance, (1 - precision) / (1 - chance))
    firing = sample.by_source(lift * (sample.counts / max(sample.weights.sum(), 1)))
    silence = np.log(np.maximum(1 - firing, floor))[:, source] * shares
    return np.log(lift) * shares - silence, silence @ (1 / np.bincount(source)[source])
