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
SIGNAL = 5.0  # the chi-squared of association per outcome at which a fit is half believed
HOPELESS = 0.05  # a fit is rejected if this share of the outcomes is less precise than this
MIN_TRUST = 0.25  # below which the fit is not used, as even a small share of it turns ties


def fit_independent(
    sample: Sample, shares: np.ndarray, copies: np.ndarray, balance: np.ndarray | None
) -> tuple[Logits, float] | None:
    """Return the fit and the share of the result that it deserves, or None if it deserves none."""
    check = _Check(sample, shares, copies)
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
        misfit, trust = check.judge(masses)
        if np.abs(step).max() < 1e-4 or (trust < 0.01 and misfit > 0.7 * last):
            break
        last = misfit
    if np.mean(state[:-cardinality] < HOPELESS) > HOPELESS:
        return None  # With many classes, EM can explain overlapping rules by emptying a class.
    share = (trust - MIN_TRUST) / (1 - 2 * MIN_TRUST)
    return (logits, min(share, 1)) if share > 0 else None


class _Check:
    """Compares how often pairs of outcomes share a row with what a fit predicts.

    Attributes
    ----------
    power : float
        Near 1 if the outcomes are related enough to settle the parameters, and near 0 if not.
    """

    def __init__(self, sample: Sample, shares: np.ndarray, copies: np.ndarray) -> None:
        counts, rows = sample.counts, max(sample.weights.sum(), 1)
        bar = np.sort(counts)[-MAX_CHECKED - 1] if len(counts) > MAX_CHECKED else 0
        self._sample, self._top = sample, np.flatnonzero(counts > bar)
        group, counts = copies[sample.votes.outcomes.source[self._top]], counts[self._top]
        shares = shares[self._top]
        self._pairs = (group[:, None] != group) * np.outer(shares, shares)
        self._seen = sample.together(self._top)
        # As in a contingency table, an outcome's margin uses up part of each of its cells.
        self._free = np.maximum(1 - counts / rows, 0)
        self._parameters = (shares * self._free) @ np.minimum(counts * sample.size / rows**0.5, 1)
        distances, cells = self._compare(np.outer(counts, counts) / rows)
        self._association = distances.sum()
        # The median, since real rules often have much association in a few overlapping pairs.
        signals = np.r_[0, np.maximum(distances - cells, 0) / shares]
        signal = np.quantile(signals, 0.5, weights=np.r_[1e-6, shares], method="inverted_cdf")
        self.power = signal**2 / (signal**2 + SIGNAL**2)

    def judge(self, masses: np.ndarray) -> tuple[float, float]:
        """Return a fit's chi-squared misfit, and the trust that it earns, given its classes.

        This weighs "the misfit is noise" against "it is as large as real sources' misfit is".
        """
        joint = self._sample.by_outcome(masses)[:, self._top]
        expected = joint.T @ (joint / np.maximum(masses.sum(axis=1), TINY)[:, None])
        misfit, cells = map(np.sum, self._compare(expected))
        freedom = max(cells - self._parameters, TINY)
        inflation = 1 + TYPICAL_MISFIT * self._association / freedom
        log_odds = (freedom * np.log(inflation) - misfit * (1 - 1 / inflation)) / 2
        return misfit, self.power * float(1 + np.tanh(log_odds / 2)) / 2

    def _compare(self, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each outcome's share of the chi-squared distance, and of what noise would give.

        The statistic is Freeman and Tukey's, which holds up in cells with few counts. Under
        Poisson noise with mean m, its own mean is within 0.02 of 1 - exp(-1.3 m).
        """
        seen, expected = self._seen * self._sample.size, expected * self._sample.size
        distances = 4 * (np.sqrt(seen + 3 / 8) - np.sqrt(expected + 3 / 8)) ** 2
        noise = -np.expm1(-1.3 * expected) * np.outer(self._free, self._free)
        return (distances * self._pairs).sum(axis=1) / 2, (noise * self._pairs).sum(axis=1) / 2
