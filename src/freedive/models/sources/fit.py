"""What each vote is worth, as far as the votes themselves can tell.

The model is Dawid and Skene's (1979), fitted by EM. It assumes that sources are independent given
the class. Real ones are not, and EM mistakes their dependence for precision, however many rows
there are. So the fit is tested, and as far as it fails, a vote keeps its prior weight.

Arrays have the class first, as in (classes, outcomes).
"""

from dataclasses import dataclass

import numpy as np

from freedive.models.settings import Settings
from freedive.models.sources.copies import find_copies
from freedive.models.sources.misfit import PairTest, critical_value
from freedive.models.sources.sample import TINY, Sample, normalised, softmax

MAX_STEPS, TOLERANCE = 100, 3e-4  # EM stops when less than this share of the rows changes class
MISFIT_STEPS = 30  # if the sources are not independent, further steps only fit their dependence


@dataclass(frozen=True, eq=False)
class Weighing:
    """On votes alone, a row's logits are `prior`, `silence` and the `evidence` of its votes.

    Attributes
    ----------
    evidence : array of shape (classes, outcomes)
    silence : array of shape (classes,)
        The evidence of no rule firing. A rule's own evidence takes its part of this back.
    prior : array of shape (classes,)
    unclaimed : array of shape (classes,)
        What a row with no vote gets besides: a vote for the default class, if there is one.
    copies : int array of shape (sources,)
        Sources with the same number are copies or near-copies, and share one vote's weight.
    """

    evidence: np.ndarray
    silence: np.ndarray
    prior: np.ndarray
    unclaimed: np.ndarray
    copies: np.ndarray


def weigh_sources(sample: Sample, default: int | None, settings: Settings) -> Weighing:
    """Learn what each vote is worth.

    Examples
    --------
    >>> from freedive.votes import as_votes
    >>> votes = as_votes([[0, 0, 1], [1, 1, 1], [0, 0, 0], [1, 1, 0]] * 5)
    >>> evidence = weigh_sources(Sample.draw(votes, None), None, Settings()).evidence
    >>> int(votes.outcomes.source[np.ptp(evidence, axis=0).argmin()])  # the one that guesses
    2
    """
    sources, k = _Sources(sample, settings), sample.votes.outcomes.cardinality
    depth, covered = sample.by_row(sources.shares), sample.votes.covered
    unclaimed = np.where(np.arange(k) == default, np.log1p((k - 1) * settings.odds), 0)
    by_default = np.outer(unclaimed, ~covered)
    heard = sample.weights * (1 - (1 - settings.lone_vote) / np.maximum(depth, 1))
    heard *= covered | (default is not None)

    test = PairTest(sample, sources.shares, sources.copies)
    proba = softmax(sample.by_row(sources.believed) + by_default)
    balance, dispersion = np.ones(k) / k, 1.0
    for step in range(MAX_STEPS):
        evidence, silence = sources.estimate(sample.by_outcome(proba * heard), balance, dispersion)
        before, baseline = proba, silence + np.log(balance)
        proba = softmax(sample.by_row(evidence) + baseline[:, None] + by_default)
        misfit, freedom = test.misfit(proba)
        # As in quasi-likelihood (Wedderburn 1974), this many rows are worth one.
        dispersion = max((misfit + 1) / (freedom + 1), 1)
        balance = normalised(proba @ heard + dispersion)
        moved = np.abs(proba - before).sum(axis=0) @ sample.weights
        passed = min(critical_value(freedom, settings.significance) / max(misfit, TINY), 1)
        settled = step and moved < TOLERANCE * sample.weights.sum()
        if settled or (step >= MISFIT_STEPS and passed < 1):
            break

    tested = 1 - sources.rule * max(1 - freedom, 0)  # two or three rules fit whatever they say
    least = settings.worker_trust + sources.rule * (settings.rule_trust - settings.worker_trust)
    trust = least + (1 - least) * passed * tested
    overall = trust @ normalised(sources.shares * sample.counts)
    # Where the sources are not independent, n votes on a row are worth about root n.
    votes_a_row = max(depth @ sample.weights / max(covered @ sample.weights, TINY), 1)
    heat = votes_a_row ** ((1 - 1 / dispersion) / 2)
    return Weighing(
        (sources.believed + trust * (evidence - sources.believed)) / heat,
        overall * silence / heat,
        overall * np.log(balance) / heat,
        unclaimed,
        sources.copies,
    )


class _Sources:
    """What is believed of the sources beforehand, and EM's estimate of them.

    Attributes
    ----------
    copies : int array of shape (sources,)
    shares : array of shape (outcomes,)
        1, or 1 / n if the outcome's source is one of n copies.
    rule : array of shape (outcomes,)
        1 for a rule, which says one thing and chooses where. 0 for a worker, who can name any
        class and does not choose the rows. A short run of one answer lies between.
    believed : array of shape (classes, outcomes)
        Each vote's evidence at its prior precision.
    """

    def __init__(self, sample: Sample, settings: Settings) -> None:
        self.sample, self.settings = sample, settings
        outcomes, counts, allowed = sample.votes.outcomes, sample.counts, sample.allowed
        totals, commonest = sample.by_source(counts), np.zeros(outcomes.n_sources)
        np.maximum.at(commonest, outcomes.source, counts)
        one_sided = commonest >= settings.one_sided * totals
        self.copies = find_copies(sample, one_sided, settings.copy_disagreement)
        self.shares = 1 / np.bincount(self.copies)[self.copies][outcomes.source]
        sure = 1.0 if one_sided.all() else totals / (totals + settings.prior_votes)
        width = allowed.sum(axis=0)
        self.rule = np.where(width > 1, 1, (one_sided * sure)[outcomes.source])

        # A rule's odds of being right fall in proportion to its votes, and to its class's votes.
        spread, weighed = normalised(allowed), self.shares * counts
        own, of_class = np.log(counts + 1), spread @ weighed + 1
        breadth = own - own @ normalised(weighed) + np.log(of_class / of_class.mean()) @ spread
        odds = settings.odds * np.exp(-self.rule * breadth)
        self.believed = allowed * self.shares * np.log1p((outcomes.cardinality - 1) * odds)
        # "Not X" gets the same likelihood ratio as "X", which makes it right more often.
        self._prior = 1 - 1 / (1 + odds * width**2)

    def estimate(
        self, joint: np.ndarray, balance: np.ndarray, dispersion: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the log likelihood of each vote in place of silence, and of silence from all.

        `joint` counts each outcome's rows in each class. This is EM's M step.
        """
        sample, rule, prior_votes = self.sample, self.rule, self.settings.prior_votes
        source, allowed = sample.votes.outcomes.source, sample.allowed
        seen, strength = joint.sum(axis=0), prior_votes * dispersion**rule
        right = sample.by_source(np.einsum("co,co->o", joint, allowed))[source]
        accuracy = (right + strength * self._prior) / (sample.by_source(seen)[source] + strength)
        # A worker who is as good on every class is right more often when naming a common one.
        chance = balance @ allowed
        wrong = (1 - chance) * (1 - accuracy) / (len(balance) - 1)
        precision = rule * accuracy + (1 - rule) * chance * accuracy / (chance * accuracy + wrong)
        # The lift is P(class | outcome) / P(class). Only a worker has confusions of its own.
        lift = np.where(allowed, precision / chance, (1 - precision) / (1 - chance)) + TINY
        lift += (joint / balance[:, None] - seen * lift) * ((1 - rule) / (seen + prior_votes))
        firing = sample.by_source(lift * (sample.counts / max(sample.weights.sum(), TINY)))
        silence = np.log(np.maximum(1 - firing, 1 - self.settings.precision))[:, source] * rule
        evidence = np.log(lift) - (1 - rule) * np.log(firing + TINY)[:, source] - silence
        return evidence * self.shares, silence @ (self.shares / np.bincount(source)[source])
