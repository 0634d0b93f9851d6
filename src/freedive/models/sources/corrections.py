"""Correct a fit by what the user knows: gold labels and the class balance."""

import numpy as np

from freedive.models.sources.logistic import solve_dual
from freedive.models.sources.sample import TINY, Logits, Sample, softmax

# How far off the fit is expected to be, as standard deviations.
OVERALL, PER_SOURCE = 0.4, 0.5  # of the evidence, as a factor
PER_CLASS, PER_OUTCOME = 0.5, 0.5  # of a logit
PICKING = 10.0  # of a logit, on rows that were not drawn at random
SHIFTS = 10
DOUBT = 0.5  # in a given balance, which is rough: a shift of 1 must close a log gap of this much


def follow_gold(sample: Sample, logits: Logits, shares: np.ndarray) -> Logits:
    """Fit a ridge-penalised logistic correction to the gold rows.

    It conditions on the votes, so gold rows that were picked for their votes do not bias it. In
    case they were picked for their class, those rows get an intercept that is not kept.
    """
    if sample.gold is None or sample.picked is None:
        return logits
    gold = np.hstack([sample.gold, sample.picked])
    columns = np.flatnonzero(gold.any(axis=0))
    gold, (picked, rows) = gold[:, columns], np.divmod(columns, len(sample.votes))
    known = Sample(sample.votes[rows], gold.sum(axis=0))
    source, covered = sample.votes.outcomes.source, known.votes.covered
    evidence = logits.evidence - logits.evidence.mean(axis=0)

    def respond(errors: np.ndarray) -> Logits:
        """Return the change of the logits that the prior makes of the rows' errors."""
        pulls = known.by_outcome(errors)
        trust = known.by_source((pulls * evidence).sum(axis=0))
        scale = OVERALL**2 * trust.sum() + PER_SOURCE**2 * trust[source] / shares
        shift = PER_CLASS**2 * errors.sum(axis=1)
        return Logits(
            scale * evidence + PER_OUTCOME**2 * shares * pulls,
            shift + PER_CLASS**2 * errors[:, covered].sum(axis=1),
            shift + PER_CLASS**2 * errors[:, ~covered].sum(axis=1),
        )

    def kernel(errors: np.ndarray) -> np.ndarray:
        return known.score(respond(errors)) + PICKING**2 * np.outer(errors @ picked, picked)

    found = respond(solve_dual(gold, known.score(logits), kernel))
    return Logits(evidence + found.evidence, logits.bias + found.bias, logits.silent + found.silent)


def follow_balance(sample: Sample, logits: Logits, balance: np.ndarray) -> Logits:
    """Shift the logits toward a mean probability that is the balance."""
    scores, shift = sample.score(logits), np.zeros(len(balance))
    for _ in range(SHIFTS):
        found = sample.masses(softmax(scores + shift[:, None])).sum(axis=1) + TINY
        shift += (np.log(balance * found.sum() / found) - DOUBT * shift) / (1 + DOUBT)
    return Logits(logits.evidence, logits.bias + shift, logits.silent + shift)
