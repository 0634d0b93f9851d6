"""Free EM, which is best if the sources are independent given the class, and a check of that."""

import numpy as np

from freedive.models.sources.rules import likelihood, prior_precision
from freedive.models.sources.sample import TINY, Logits, Sample, normalised, softmax

PRIOR_VOTES = 3.0
MIN_SILENCE = 0.02
CHECKS, CHECK_EVERY = 10, 8
MOMENTUM = 0.6  # lone votes only confirm the last estimate, which makes plain EM crawl

MAX_CHECKED = 64  # outcomes whose pairs are checked
TYPICAL_MISFIT = 0.1  # the share of the association between real sources that the class leaves
SIGNAL = 5.0  # the chi-squared of association per parameter at which a fit is half believed
MIN_TRUST = 0.25  # below which the fit is not used, as even a small share of it turns ties


def fit_independent(
    sample: Sample, shares: np.ndarray, copies: np.ndarray, balance: np.ndarray | None
) -> tuple[Logits, float] | None:
    """Return the fit and the share of the result that it deserves, or None if it deserves none."""
    check = _Check(sample, copies)
    if check.power <= MIN_TRUST:
        return None
    cardinality, source = len(sample.allowed), sample.votes.outcomes.source
    prior, totals = prior_precision(sample, shares), sample.by_source(sample.counts)[source]

    def improve(state: np.ndarray) -> tuple[np.ndarray, np.ndarray, Logits]:
        """Take one step of EM from the outcomes' precisions, followed by the balance."""
        precision, classes = state[:-cardinality], normalised(state[-cardinality:])
        evidence, silence = likelihood(sample, shares, precision, classes, MIN_SILENCE)
        bias = silence + np.log(classes)
        masses = sample.masses(softmax(sample.by_row(evidence) + bias[:, None]))
        right = sample.right(masses)
        pooled = (sample.by_source(right)[source] + PRIOR_VOTES * prior) / (totals + PRIOR_VOTES)
        precision = (right + PRIOR_VOTES * pooled) / (sample.counts + PRIOR_VOTES)
        classes = normalised(masses.sum(axis=1) + PRIOR_VOTES) if balance is None else balance
        return np.r_[precision, classes].clip(1e-9, 1 - 1e-9), masses, Logits(evidence, bias, bias)

    state = improve(np.r_[prior, np.ones(cardinality) if balance is None else balance])[0]
    step, last = np.zeros_like(state), np.inf
    for _ in range(CHECKS):
        for _ in range(CHECK_EVERY):
            found, masses, logits = improve(state)
            step = (found - state + MOMENTUM * step).clip(-state / 2, (1 - state) / 2)
            state = state + step
        misfit = check.misfit(masses)
        trust = check.trust(misfit)
        if np.abs(step).max() < 1e-4 or (trust < 0.01 and misfit > 0.7 * last):
            break
        last = misfit
    share = (trust - MIN_TRUST) / (1 - 2 * MIN_TRUST)
    return (logits, min(share, 1)) if share > 0 else None


class _Check:
    """Compares how often pairs of outcomes share a row with what a fit predicts.

    Attributes
    ----------
    association : float
        The chi-squared distance from outcomes that have nothing to do with one another.
    freedom : float
        About how many more cells there are than parameters to fit them.
    power : float
        Near 1 if the association is strong enough to settle the parameters, and near 0 if not.
    """

    def __init__(self, sample: Sample, copies: np.ndarray) -> None:
        counts, rows = sample.counts, max(sample.weights.sum(), 1)
        bar = np.sort(counts)[-MAX_CHECKED - 1] if len(counts) > MAX_CHECKED else 0
        self._sample, self._top = sample, np.flatnonzero(counts > bar)
        group, counts = copies[sample.votes.outcomes.source[self._top]], counts[self._top]
        self._pairs = group[:, None] < group
        self._seen = sample.together(self._top)[self._pairs]
        unrelated = np.outer(counts, counts)[self._pairs] / rows
        self.association = self._distance(unrelated)
        # As in a contingency table, an outcome's margin uses up part of each of its cells.
        free = np.maximum(1 - counts / rows, 0)
        cells = np.minimum(unrelated * sample.size, 1) @ np.outer(free, free)[self._pairs]
        self.freedom = max(cells - free @ np.minimum(counts * sample.size / rows**0.5, 1), TINY)
        signal = max(self.association - cells, 0) / (len(self._top) + len(sample.allowed))
        self.power = signal**2 / (signal**2 + SIGNAL**2)

    def misfit(self, masses: np.ndarray) -> float:
        """Return the chi-squared distance from a fit, given its classes of the rows."""
        joint = self._sample.by_outcome(masses)[:, self._top]
        expected = joint.T @ (joint / np.maximum(masses.sum(axis=1), TINY)[:, None])
        return self._distance(expected[self._pairs])

    def trust(self, misfit: float) -> float:
        """Weigh "the misfit is noise" against "it is as large as real sources' misfit is"."""
        inflation = 1 + TYPICAL_MISFIT * self.association / self.freedom
        log_odds = (self.freedom * np.log(inflation) - misfit * (1 - 1 / inflation)) / 2
        return self.power * float(1 + np.tanh(log_odds / 2)) / 2

    def _distance(self, expected: np.ndarray) -> float:
        """Freeman and Tukey's statistic, which holds up in cells with few counts."""
        roots = np.sqrt(np.array([self._seen, expected]) * self._sample.size + 3 / 8)
        return float(4 * ((roots[0] - roots[1]) ** 2).sum())
