"""Find keywords that would make good rules, and keywords that spoil theirs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.report.evidence import objections
from freedive.report.phrases import phrases
from freedive.report.scored import SEED, Fit, Scored
from freedive.report.scores import interval
from freedive.rules.matcher import KeywordMatcher

MAX_TEXTS, MAX_CHARACTERS, MAX_BYTES = 30_000, 5_000, 8_000_000  # searched for phrases
MIN_DOCUMENTS = 3  # that a keyword must add
MAX_KEYWORDS = 5  # in a rule
DOUBT = 2.0  # documents of the usual classes that each keyword is assumed to match too
GOLD = 4  # documents that one with a gold label or a teacher's answer is worth
SURE, BACKED = 0.9, 0.8  # a keyword's least precision by the labels, and by rules and gold alone
UNCOVERED = 0.2  # the need of a document with no vote, beside that of its doubt
NEXT_TURN = 0.01  # the factor on a class's keywords for each rule that it has been given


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


def propose(fit: Fit, classes: Collection[int], taken: Collection[str]) -> Iterator[Proposal]:
    """Yield rules for some classes, the most useful first, without the keywords `taken`.

    A keyword's worth is the square of its lead, times the need of the documents that it matches
    and no earlier keyword does. The classes take turns: more rules for the favourite alone would
    make it seem commoner still.
    """
    rows = _searched(fit.sample.texts)
    sample, weights = fit.sample.take(rows), fit.weights[rows] / fit.weights.max()
    names, matrix = phrases(sample.texts.str.head(MAX_CHARACTERS), MIN_DOCUMENTS)
    need = weights * (1 - sample.confidence + UNCOVERED * ~sample.votes.covered)
    labels, precision, lead = _best_classes(matrix, sample, weights)
    kept = (lead > 0) & np.isin(labels, list(classes)) & ~names.is_in(list(taken)).to_numpy()
    names, matrix, labels, precision = (
        names.filter(kept),
        matrix[:, kept],
        labels[kept],
        precision[kept],
    )
    merit, fresh = lead[kept] ** 2, np.ones(len(rows))
    while True:
        chosen: list[int] = []
        added = []
        while len(chosen) < MAX_KEYWORDS:
            counts = fresh @ matrix
            worth = merit * (need @ matrix) * (counts >= MIN_DOCUMENTS)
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
        label = int(labels[chosen[0]])
        merit[labels == label] *= NEXT_TURN
        mean = float(np.average(precision[chosen], weights=added))
        yield Proposal(label, tuple(names.gather(chosen)), mean)


def matches(texts: pl.Series, keywords: list[str]) -> sp.csc_array:
    """Return a (texts, keywords) matrix of flags for where each keyword would fire."""
    hits = KeywordMatcher(keywords).find(texts)
    cells = np.ones(hits.height, bool), (hits["row"].to_numpy(), hits["keyword"].to_numpy())
    return sp.csc_array(cells, shape=(len(texts), len(keywords)))


def drops(fit: Fit) -> list[Drop]:
    """List the keywords whose votes are mostly wrong or overruled, then those that never match."""
    sample, votes = fit.sample, fit.sample.votes
    owned = [
        (j, keyword)
        for j, rule in fit.rules.searching(sample.texts.name).items()
        for keyword in dict.fromkeys(getattr(rule, "keywords", ()))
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
    once = sample.is_first[votes.rows]
    doubted = once & wrong & (objections(fit) | sample.is_told[votes.rows])
    taught = once & sample.is_taught[votes.rows]
    tallies = (once, doubted, random, random & wrong, taught, taught & wrong)
    counts = np.array([np.bincount(hits.col, flags[vote], len(owned)) for flags in tallies], int)
    found, whole = [], fit.weights.max() == 1
    for k in np.argsort(-counts[1], kind="stable"):
        if reason := _reason(whole, *counts[:, k].tolist()):
            found.append(Drop(fit.rules.rules[owners[k]].name, owned[k][1], reason))
    return found


def _reason(
    whole: bool, matched: int, doubted: int, gold: int, wrong: int, answers: int, against: int
) -> str | None:
    if not matched:
        return "it never matches" if whole else None
    if (bounds := interval(wrong, gold)) and bounds[0] > 0.5:
        return f"it is wrong on {wrong:,} of its {gold:,} gold documents"
    cleared = bounds is not None and bounds[1] < 0.5
    # The teacher is asked about the doubtful documents, so they must be a fair part of the matches.
    fair = answers >= matched / 4
    if not cleared and fair and (bounds := interval(against, answers)) and bounds[0] > 0.5:
        return f"the teacher disagrees on {against:,} of the {answers:,} that it was asked about"
    if not cleared and (bounds := interval(doubted, matched)) and bounds[0] > 0.5:
        return f"{doubted:,} of its {matched:,} texts read like another class, and are labelled so"
    return None


def _searched(texts: pl.Series) -> np.ndarray:
    """Draw as many rows as are quick to search."""
    order = np.random.default_rng(SEED).permutation(len(texts))[:MAX_TEXTS]
    sizes = np.minimum(texts.str.len_bytes().to_numpy()[order], MAX_CHARACTERS)
    return order[sizes.cumsum() <= MAX_BYTES]


def _best_classes(
    matrix: sp.csc_array, sample: Scored, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each phrase's class, its precision, and how far that is from chance to certainty.

    The lead is 0 unless three things hold. The phrase goes with the class where the rules or gold
    labels say what the class is, since elsewhere the phrase itself may have made the label. It does
    so too on the documents that it would add: "my" may go with a class only where a rule has found
    that class already. And it does so far more often than one of so many would by chance.
    """
    counts = sample.is_first * np.where(sample.is_told, GOLD, 1.0)
    known = counts * (sample.votes.covered | sample.is_told)
    n_known, n_added = known @ matrix, (counts - known) @ matrix
    labels, precision, best = np.zeros(len(n_known), int), 0 * n_known, 0 * n_known
    for c, has in enumerate(sample.flags(sample.predicted).T):  # phrases times classes can be huge
        share = np.clip(np.average(has, weights=weights), 1e-9, 1 - 1e-9)
        in_known, in_added = (known * has) @ matrix, ((counts - known) * has) @ matrix
        overall = (in_known + in_added + DOUBT * share) / (n_known + n_added + DOUBT)
        by_labels = np.minimum(overall, (in_added + DOUBT * overall) / (n_added + DOUBT))
        by_rules = (in_known + share) / (n_known + 1)
        surprising = -(in_known + in_added) * np.log(share) > 2 * np.log(len(best) + 1)
        found = np.minimum(by_labels, by_rules)
        lead = (found - share) / (1 - share)
        better = (by_labels >= SURE) & (by_rules >= BACKED) & surprising & (lead > best)
        labels[better], precision[better], best[better] = c, found[better], lead[better]
    return labels, precision, best
