"""Choose among the estimators by what the votes look like, and blend their results."""

import numpy as np

from freedive.models.sources.copies import find_copies
from freedive.models.sources.corrections import follow_balance, follow_gold
from freedive.models.sources.crowd import POOL_VOTES, fit_crowd
from freedive.models.sources.independent import fit_independent
from freedive.models.sources.model import SourceModel
from freedive.models.sources.rules import fit_cautious
from freedive.models.sources.sample import TINY, Logits, Sample, normalised, softmax
from freedive.votes import Votes

ONE_SIDED = 0.99  # the share of a source's votes that say the same thing, if it is a rule
CROWD = 30  # this many workers check one another well enough to be trusted as a crowd
DEFAULT = 0.9  # the least probability of the default class on a row with no vote


def fit_sources(
    votes: Votes,
    *,
    balance: np.ndarray | None = None,
    default_class: int | None = None,
    gold: np.ndarray | None = None,
    gold_random: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> SourceModel:
    """Learn what each vote is worth. The arguments are trusted to be valid.

    Parameters
    ----------
    votes : Votes
    balance : array of shape (classes,), optional
        The classes' shares, which sum to one.
    default_class : int, optional
        The class of a row with no vote.
    gold : int array of shape (rows,), optional
        True labels, with -1 where the label is unknown.
    gold_random : bool array of shape (rows,), optional
        The gold rows that were drawn at random; by default all were. Only these tell the balance.
    weights : array of shape (rows,), optional
        How many rows each row stands for.

    Examples
    --------
    >>> from freedive.votes import as_votes
    >>> votes = as_votes([[0, 0, 1], [1, 1, 1], [0, 0, 0], [1, 1, 0]] * 3)
    >>> model = fit_sources(votes)
    >>> model.log_proba(votes[:4]).argmax(axis=1), int(model.precision.argmin())
    (array([0, 1, 0, 1]), 2)
    """
    sample, outcomes = Sample.draw(votes, gold, gold_random, weights), votes.outcomes
    totals, commonest = sample.by_source(sample.counts), np.zeros(outcomes.n_sources)
    np.maximum.at(commonest, outcomes.source, sample.counts)
    one_sided = commonest >= ONE_SIDED * totals
    given = None if balance is None else normalised(np.maximum(balance, 1e-6))
    copies = _settle_copies(sample, one_sided, given)

    logits = _blend(sample, one_sided, copies, given)
    if default_class is not None:
        default = np.arange(outcomes.cardinality) == default_class
        silent = np.log(DEFAULT * default + (1 - DEFAULT) * softmax(logits.silent.copy()) + TINY)
        logits = Logits(logits.evidence, logits.bias, silent)
    if given is not None:
        logits = follow_balance(sample, logits, given)
    logits = follow_gold(sample, logits, _shares(copies)[outcomes.source])

    masses = sample.masses(softmax(sample.score(logits)))
    right = sample.by_source(sample.right(masses))
    return SourceModel(
        outcomes,
        np.ascontiguousarray((logits.evidence - logits.evidence.mean(axis=0)).T),
        logits.bias - logits.bias.mean(),
        logits.silent - logits.silent.mean(),
        normalised(masses.sum(axis=1) + TINY) if balance is None else balance,
        np.where(totals > 0, np.minimum(right / np.maximum(totals, TINY), 1), np.nan),
        copies,
    )


def _settle_copies(sample: Sample, one_sided: np.ndarray, balance: np.ndarray | None) -> np.ndarray:
    """Merge the likely copies too if that leaves independent sources."""
    sure, likely = find_copies(sample, one_sided)
    if (sure == likely).all() or _crowdedness(sample, likely, one_sided) == 1:
        return sure
    found = fit_independent(sample, _shares(likely)[sample.votes.outcomes.source], likely, balance)
    return likely if found is not None and found[1] > 0.5 else sure


def _shares(copies: np.ndarray) -> np.ndarray:
    return 1 / np.bincount(copies)[copies]


def _blend(
    sample: Sample, one_sided: np.ndarray, copies: np.ndarray, balance: np.ndarray | None
) -> Logits:
    crowd = _crowdedness(sample, copies, one_sided)
    shares = _shares(copies)[sample.votes.outcomes.source]
    if crowd == 1:
        return fit_crowd(sample, shares, one_sided, balance)
    logits = fit_cautious(sample, shares, balance)
    if crowd > 0:
        logits = logits.toward(fit_crowd(sample, shares, one_sided, balance), crowd)
    # Where nothing shows that the sources are independent, n votes are worth about root n.
    depth = shares @ sample.counts / max(sample.weights @ sample.votes.covered, TINY)
    heat = max(depth, 1) ** 0.5
    logits = Logits(logits.evidence / heat, logits.bias / heat, logits.silent)
    found = fit_independent(sample, shares, copies, balance)
    return logits if found is None else logits.toward(*found)


def _crowdedness(sample: Sample, copies: np.ndarray, one_sided: np.ndarray) -> float:
    """Return 1 for many workers, 0 for rules, and a value between for a few workers or a mix."""
    totals, shares = sample.by_source(sample.counts), _shares(copies)
    # A source with few votes is one-sided by chance, so it has little say.
    say = shares * totals / (totals + POOL_VOTES)
    workers = normalised(say) @ ~one_sided
    colleagues = np.clip((shares @ ~one_sided - 1) / (CROWD - 1), 0, 1)
    return float(colleagues**0.5 * np.clip(4 * workers - 2, 0, 1))
