"""Find keywords that would make good rules, and keywords that spoil theirs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.labeling.rules import KeywordMatcher, KeywordRule
from freedive.report.evidence import objections
from freedive.report.excerpts import reads_text
from freedive.report.phrases import phrases
from freedive.report.scored import SEED, Fit, is_known
from freedive.report.scores import interval

MAX_TEXTS, MAX_CHARACTERS, MAX_BYTES = 30_000, 5_000, 8_000_000  # searched for phrases
MIN_DOCUMENTS = 3  # that a keyword must add
MAX_KEYWORDS = 8  # in a rule
DOUBT = 2.0  # documents of the usual classes that each keyword is assumed to match too


@dataclass(frozen=True, eq=False)
class Beliefs:
    """What is believed about some documents.

    Attributes
    ----------
    proba : array of shape (rows, classes)
    trust : array of shape (rows,)
        How much each row's probabilities count as evidence about a keyword.
    need : array of shape (rows,)
        How much a right vote would help each row.
    """

    proba: np.ndarray
    trust: np.ndarray
    need: np.ndarray


@dataclass(frozen=True)
class Proposal:
    """Keywords for a class, with an estimate of the share of their matches that have it."""

    label: int
    keywords: tuple[str, ...]
    precision: float


@dataclass(frozen=True)
class Drop:
    """A keyword to take out of a rule, and why."""

    rule: str
    keyword: str
    reason: str


def beliefs_of(fit: Fit) -> Beliefs:
    """Believe the gold labels, and else the model. Help is needed where no vote is undisputed."""
    sample = fit.sample
    proba = np.where(
        sample.is_gold[:, None], _flags(sample.gold, sample.proba.shape[1]), sample.proba
    )
    weak = ~sample.votes.covered | sample.conflicted
    relative = fit.weights / fit.weights.max()
    return Beliefs(proba, relative, relative * np.where(weak, 1, 1 - sample.confidence))


def gold_beliefs(gold: np.ndarray, n_classes: int, need: np.ndarray) -> Beliefs:
    """Believe the gold labels and nothing else."""
    return Beliefs(_flags(gold, n_classes), is_known(gold).astype(float), need)


def propose(
    texts: pl.Series, beliefs: Beliefs, classes: Collection[int], taken: Collection[str]
) -> Iterator[Proposal]:
    """Yield rules for some classes, the most useful first, without the keywords `taken`.

    A keyword's worth is its precision's lead over chance, times the need of the documents that it
    matches and no earlier keyword does.
    """
    rows = _searched(texts, beliefs.trust)
    names, matrix = phrases(texts.gather(rows).str.head(MAX_CHARACTERS), MIN_DOCUMENTS)
    proba, trust, need = beliefs.proba[rows], beliefs.trust[rows], beliefs.need[rows].copy()
    usual = np.average(proba, axis=0, weights=trust)
    labels, precision = _best_classes(matrix, proba, trust, usual)
    # The lead is 0 halfway between the class's share and certainty.
    lead = 2 * (precision - usual[labels]) / np.maximum(1 - usual[labels], 1e-9) - 1
    kept = (lead > 0) & np.isin(labels, list(classes)) & ~names.is_in(list(taken)).to_numpy()
    names, matrix = names.filter(kept), matrix[:, kept]
    labels, precision, lead = labels[kept], precision[kept], lead[kept]
    fresh = np.ones(len(rows))
    while True:
        chosen: list[int] = []
        added = []
        while len(chosen) < MAX_KEYWORDS:
            counts, needs = fresh @ matrix, need @ matrix
            worth = lead * needs * (counts >= MIN_DOCUMENTS)
            if chosen:
                worth *= labels == labels[chosen[0]]
            if worth.max(initial=0) <= 0:
                break
            chosen.append(best := int(worth.argmax()))
            added.append(counts[best])
            matched = matrix.indices[matrix.indptr[best] : matrix.indptr[best + 1]]
            fresh[matched] = need[matched] = 0
        if not chosen:
            return
        mean = float(np.average(precision[chosen], weights=added))
        yield Proposal(int(labels[chosen[0]]), tuple(names.gather(chosen)), mean)


def matches(texts: pl.Series, keywords: list[str]) -> sp.csc_array:
    """Return a (texts, keywords) matrix of flags for where each keyword would fire."""
    hits = KeywordMatcher(keywords).find(texts)
    cells = np.ones(hits.height, bool), (hits["row"].to_numpy(), hits["keyword"].to_numpy())
    return sp.csc_array(cells, shape=(len(texts), len(keywords)))


def drops(fit: Fit) -> list[Drop]:
    """List the keywords whose votes are mostly wrong or doubted, then those that never match."""
    sample, votes = fit.sample, fit.sample.votes
    owned = [
        (j, keyword)
        for j, rule in enumerate(fit.rules.rules)
        if isinstance(rule, KeywordRule) and reads_text(rule, sample.texts)
        for keyword in dict.fromkeys(rule.keywords)
    ]
    if not owned:
        return []
    owners = np.array([j for j, _ in owned])
    hits = matches(sample.texts, [keyword for _, keyword in owned]).tocoo()
    cells = votes.rows, votes.outcomes.source[votes.indices]
    position = sp.csr_array(
        (np.arange(len(votes.indices)), cells), (len(votes), len(fit.rules.rules))
    )
    vote = position[hits.row, owners[hits.col]] if hits.nnz else hits.row
    wrong, random = ~sample.agrees(sample.predicted), sample.gold_random[votes.rows]
    doubted = wrong | (objections(fit) & ~sample.is_gold[votes.rows])
    tallies = (np.ones(len(wrong)), doubted, random, random & wrong)
    counts = np.array([np.bincount(hits.col, flags[vote], len(owned)) for flags in tallies], int)
    found = []
    for k in np.argsort(-counts[1], kind="stable"):
        if reason := _reason(*counts[:, k].tolist(), whole=fit.weights.max() == 1):
            found.append(Drop(fit.rules.rules[owners[k]].name, owned[k][1], reason))
    return found


def _flags(labels: np.ndarray, n_classes: int) -> np.ndarray:
    return labels > 0 if labels.ndim == 2 else labels[:, None] == np.arange(n_classes)


def _reason(matched: int, doubted: int, gold: int, wrong: int, whole: bool) -> str | None:
    if not matched:
        return "it never matches" if whole else None
    if (bounds := interval(wrong, gold)) and bounds[0] > 0.5:
        return f"it is wrong on {wrong:,} of its {gold:,} gold documents"
    cleared = bounds is not None and bounds[1] < 0.5
    if not cleared and (bounds := interval(doubted, matched)) and bounds[0] > 0.5:
        return f"{doubted:,} of its {matched:,} documents read like another class"
    return None


def _searched(texts: pl.Series, trust: np.ndarray) -> np.ndarray:
    """Return as many rows as are quick to search, the trusted ones before the rest."""
    order = np.random.default_rng(SEED).permutation(len(texts))
    order = order[np.argsort(trust[order] == 0, kind="stable")][:MAX_TEXTS]
    sizes = np.minimum(texts.str.len_bytes().to_numpy()[order], MAX_CHARACTERS)
    return order[sizes.cumsum() <= MAX_BYTES]


def _best_classes(
    matrix: sp.csc_array, proba: np.ndarray, trust: np.ndarray, usual: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the class that each phrase makes most likely beyond its share, and its precision."""
    totals = trust @ matrix + DOUBT
    labels, precision, best = (
        np.zeros(len(totals), int),
        np.zeros(len(totals)),
        np.full(len(totals), -np.inf),
    )
    for c, share in enumerate(usual):  # one at a time, since phrases times classes can be huge
        found = ((trust * proba[:, c]) @ matrix + DOUBT * share) / totals
        better = (lead := (found - share) / max(1 - share, 1e-9)) > best
        labels[better], precision[better], best[better] = c, found[better], lead[better]
    return labels, precision
