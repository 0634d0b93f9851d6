"""Correct a fit by what the user knows: gold labels and the class balance."""

import numpy as np

from freedive.models.sources.sample import TINY, Logits, Sample, softmax

# How far off the fit is expected to be, as standard deviations.
OVERALL, PER_SOURCE = 0.4, 0.5  # of the evidence, as a factor
PER_CLASS, PER_OUTCOME = 0.5, 0.5  # of a logit
STEPS = 60
SHIFTS = 10
DOUBT = 0.5  # in a given balance, which is rough: a shift of 1 must close a log gap of this much


def follow_gold(sample: Sample, logits: Logits, shares: np.ndarray) -> Logits:
    """Fit a ridge-penalised logistic correction to the gold rows.

    It conditions on the votes, so gold rows that were picked for their votes do not bias it.
    """
    if sample.gold is None:
        return logits
    rows = np.flatnonzero(sample.gold.any(axis=0))
    gold = sample.gold[:, rows]
    known = Sample(sample.votes[rows], gold.sum(axis=0), None, 1)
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

    # Conjugate gradients on the dual, whose size is the gold rows' and not the outcomes'.
    scores, dual = known.score(logits), np.zeros_like(gold)
    direction, change, last = np.zeros_like(gold), np.zeros_like(gold), np.inf
    for _ in range(STEPS):
        gradient = gold - known.masses(softmax(scores.copy())) - dual
        response = known.score(respond(gradient))
        if (size := np.vdot(gradient, response)) < 1e-6:
            break
        direction, change = gradient + size / last * direction, response + size / last * change
        length, last = _line_search(gold, scores, dual, direction, change), size
        scores, dual = scores + length * change, dual + length * direction
    found = respond(dual)
    return Logits(evidence + found.evidence, logits.bias + found.bias, logits.silent + found.silent)


def _line_search(
    gold: np.ndarray, scores: np.ndarray, dual: np.ndarray, step: np.ndarray, change: np.ndarray
) -> float:
    """Find the length of step that maximises the posterior, by Newton's method with a bracket."""
    weights, penalty = gold.sum(axis=0), np.vdot(step, change) + TINY
    length, low, high = 0.0, 0.0, np.inf
    for _ in range(8):
        proba = softmax(scores + length * change)
        slope = np.vdot(gold - weights * proba - dual, change) - length * penalty
        curve = weights @ (proba * (change - (proba * change).sum(axis=0)) ** 2).sum(axis=0)
        low, high = (length, high) if slope > 0 else (low, length)
        length += slope / (curve + penalty)
        if not low <= length <= high:
            length = (low + high) / 2
    return length


def follow_balance(sample: Sample, logits: Logits, balance: np.ndarray) -> Logits:
    """Shift the logits toward a mean probability that is the balance."""
    scores, shift = sample.score(logits), np.zeros(len(balance))
    for _ in range(SHIFTS):
        found = sample.masses(softmax(scores + shift[:, None])).sum(axis=1) + TINY
        shift += (np.log(balance * found.sum() / found) - DOUBT * shift) / (1 + DOUBT)
    return Logits(logits.evidence, logits.bias + shift, logits.silent + shift)
