"""The bounded sample of documents that the page quotes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from freedive.classes import is_known
from freedive.report.evidence import margins, objections
from freedive.report.excerpts import excerpts
from freedive.report.review import id_cells, label_lists
from freedive.report.scored import SEED, Fit, Scored, same
from freedive.report.totals import bins
from freedive.report.wording import Figures

UNCERTAIN, SURE = 0.7, 0.8  # confidence
MAX_VOTES = 40  # listed for a document
KINDS = "conflicting", "uncertain", "uncovered", "mislabelled", "wrong", "gold"


def kinds(fit: Fit) -> dict[str, np.ndarray]:
    """Return a mask of the sample for each of `KINDS`.

    A document is probably mislabelled if the model is sure that its known label is wrong, or,
    where no label is known, if its label follows votes that the text speaks against.
    """
    sample, votes = fit.sample, fit.sample.votes
    known = known_labels(sample)
    wrong = is_known(known) & ~same(known, sample.guessed)
    doubted = objections(fit) & sample.agrees(sample.guessed)
    doubted = np.bincount(votes.rows[doubted], minlength=len(votes)) > 0
    masks = (
        sample.conflicted,
        (sample.confidence < UNCERTAIN) & ~sample.is_gold,
        ~votes.covered,
        np.where(is_known(known), wrong & (sample.confidence >= SURE), doubted),
        wrong,
        sample.is_gold,
    )
    return dict(zip(KINDS, masks, strict=True))


def known_labels(scored: Scored) -> np.ndarray:
    """Return each row's truth, or else its gold label."""
    return np.where(scored.truth >= 0, scored.truth, scored.gold)


def choose(
    report: Figures, fit: Fit, masks: dict[str, np.ndarray], first: np.ndarray, size: int
) -> np.ndarray:
    """Return `size` ascending rows that hold `first`, and some of all that the page can ask for.

    Each group takes its documents in turn, so the small groups are whole and the large sampled.
    """
    n_rows = len(fit.weights)
    if n_rows <= size:
        return np.arange(n_rows)
    luck = np.random.default_rng(SEED).random(n_rows)
    turn = np.full(n_rows, np.inf)
    for rows, per_turn in _groups(report, fit, masks):
        if len(rows) > size:
            rows = rows[luck[rows].argpartition(size)[:size]]
        rows = rows[luck[rows].argsort()]
        turn[rows] = np.minimum(turn[rows], (np.arange(len(rows)) + luck[rows]) / per_turn)
    turn[first] = -1
    return np.sort(turn.argpartition(size)[:size])


def describe(
    fit: Fit, masks: dict[str, np.ndarray], rows: np.ndarray, sizes: np.ndarray, listed: np.ndarray
) -> dict[str, list[Any]]:
    """Describe some rows, column by column. Only the rules at the positions `listed` are named."""
    shown = fit.sample.take(rows)
    votes, outcomes = shown.votes, shown.votes.outcomes
    place = np.full(outcomes.n_sources, -1)
    place[listed] = np.arange(len(listed))
    source = outcomes.source[votes.indices]
    # Where a document has too many votes, the rare rules stay, so that each rule has examples.
    order = np.lexsort((np.bincount(source)[source], place[source] < 0, votes.rows))
    kept = order[np.arange(len(order)) - votes.indptr[votes.rows] < MAX_VOTES]
    kept = np.sort(kept[place[source[kept]] >= 0])
    columns = [place[source], outcomes.label[votes.indices], outcomes.negated[votes.indices]]
    described: dict[str, list[Any]] = {}
    if not shown.scheme.multilabel:  # only one label has a runner-up
        second, by_votes, by_text, by_prior = margins(fit, shown)
        columns.append(_tenths(by_votes))
        described = {
            "second": second.tolist(),
            "read": _tenths(by_text).tolist(),
            "prior": _tenths(by_prior).tolist(),
        }
    cast = np.column_stack(columns).astype(int)[kept].tolist()
    bounds = votes.rows[kept].searchsorted(np.arange(len(rows) + 1)).tolist()
    searching = fit.rules.searching(shown.texts.name)
    rules = {
        int(place[j]): searching[j] for j in np.unique(source[kept]).tolist() if j in searching
    }
    return described | {
        "id": shown.ids.select(pl.concat_str(pl.all(), separator=" / ")).to_series().to_list(),
        "key": id_cells(shown.ids).to_list(),
        "parts": excerpts(shown.texts, rules, sizes),
        "guess": label_lists(shown, shown.guessed),
        "gold": label_lists(shown, shown.gold),
        "truth": label_lists(shown, shown.truth),
        "random": shown.gold_random.astype(int).tolist(),
        "confidence": (np.floor(shown.confidence.astype(float) * 1e4) / 1e4).tolist(),
        "taught": shown.is_taught.astype(int).tolist(),
        "votes": [cast[bounds[i] : bounds[i + 1]] for i in range(len(rows))],
        "fired": np.diff(votes.indptr).tolist(),
        "kinds": (2 ** np.arange(len(KINDS)) @ [masks[kind][rows] for kind in KINDS]).tolist(),
    }


def _rows_by(keys: np.ndarray, rows: np.ndarray | None = None) -> dict[int, np.ndarray]:
    """Group rows, by default the positions, by their keys."""
    keys = keys.astype(np.min_scalar_type(keys.max(initial=0)))  # NumPy sorts small types sooner
    order, counts = np.argsort(keys, kind="stable"), np.bincount(keys)
    distinct = np.flatnonzero(counts)
    starts = (counts.cumsum() - counts)[distinct]
    groups = np.split(order if rows is None else rows[order], starts[1:])
    return dict(zip(distinct.tolist(), groups, strict=False))


def _tenths(values: np.ndarray) -> np.ndarray:
    return np.rint(10 * values).astype(int)


def _groups(
    report: Figures, fit: Fit, masks: dict[str, np.ndarray]
) -> Iterator[tuple[np.ndarray, int]]:
    """Yield the rows that each filter of the page finds, and how many it takes in a turn."""
    sample, votes, names = fit.sample, fit.sample.votes, fit.rules.names
    yield np.arange(len(votes)), 10
    for mask in masks.values():
        yield np.flatnonzero(mask), 10
    fired = _rows_by(votes.outcomes.source[votes.indices], votes.rows)
    yield from ((rows, 2) for rows in fired.values())
    place = {name: j for j, name in enumerate(names)}
    for pair in report["conflicts"]:
        one, other = (fired[place[name]] for name in pair["rules"])
        yield one[np.isin(one, other, kind="table")], 1
    scores = report["scores"]
    labels = sample.truth if scores and scores["against"] == "truth" else sample.gold
    scored = np.flatnonzero(is_known(labels) & (sample.gold_random | (labels is sample.truth)))
    yield from ((rows, 2) for rows in _rows_by(bins(sample.confidence[scored]), scored).values())
    # Each column of the labels has its cells of a confusion matrix.
    cells = np.atleast_2d(
        (labels[scored].astype(int) * sample.proba.shape[1] + sample.guessed[scored]).T
    )
    for column in cells:
        yield from ((rows, max(3 // len(cells), 1)) for rows in _rows_by(column, scored).values())
