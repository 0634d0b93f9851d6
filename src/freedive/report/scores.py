"""Scores on the documents whose true label is known, each beside majority vote's."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from freedive.analysis import Confusion
from freedive.report.tally import BINS, LENGTHS, VOTE_KINDS, Marks

Figures = dict[str, Any]
Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


def scores(marks: Marks, classes: Sequence[str], against: str, distinct: float) -> Figures | None:
    """Return the scores against "truth" or "gold" labels, or None if there are no such labels.

    `distinct` is the share of the documents that are no copies. Only those narrow an interval.
    """

    def accuracy(counts: np.ndarray) -> Figures:
        rows, hits, majority_hits = counts
        return {
            "documents": int(rows),
            "accuracy": ratio(hits, rows),
            "accuracy_interval": interval(distinct * hits, distinct * rows),
            "majority_accuracy": ratio(majority_hits, rows),
        }

    def sliced(name: str, column: bool, groups: Iterable[tuple[str, np.ndarray]]) -> list[Figures]:
        values = [{"value": value, **accuracy(counts)} for value, counts in groups if counts[0]]
        return [{"name": name, "column": column, "values": values}] if len(values) > 1 else []

    total = accuracy(marks.by_votes.sum(axis=0))
    if not total["documents"]:
        return None
    model, vote = (_confusion(marks.actual, *counts) for counts in (marks.model, marks.majority))
    every: Figures = {"labels": range(len(classes)), "average": None, "zero_division": math.nan}
    per_class = {
        "precision": model.precision(**every),
        "recall": model.recall(**every),
        "f1": model.f1(**every),
        "majority_f1": vote.f1(**every),
    }
    present = np.flatnonzero(marks.actual).tolist()
    cells = marks.confusion.tocoo()
    bounds = [f"{low:,} to {high - 1:,}" for low, high in pairwise((0, *LENGTHS))]
    return {
        "against": against,
        **total,
        "cross_validated": marks.gold,
        "macro_f1": plain(model.f1("macro", labels=present)),
        "majority_macro_f1": plain(vote.f1("macro", labels=present)),
        "covered": accuracy(marks.by_votes[1:].sum(axis=0)),
        "classes": [
            {
                "name": name,
                "documents": int(marks.actual[c]),
                "labelled": int(marks.model[1, c]),
                "right": int(marks.model[0, c]),
                **{key: plain(values[c]) for key, values in per_class.items()},
            }
            for c, name in enumerate(classes)
        ],
        "confusion": [
            {"true": classes[true], "label": classes[label], "documents": int(count)}
            for true, label, count in zip(cells.row, cells.col, cells.data, strict=True)
        ],
        "calibration": [
            {
                "from": b / BINS,
                "documents": int(rows),
                "confidence": ratio(confidence, rows),
                "accuracy": ratio(hits, rows),
            }
            for b, (rows, hits, confidence) in enumerate(marks.calibration)
            if rows
        ],
        "slices": [
            *sliced("Votes", False, zip(VOTE_KINDS, marks.by_votes, strict=True)),
            *sliced(
                "Length in characters",
                False,
                zip([*bounds, f"{LENGTHS[-1]:,} or more"], marks.by_length, strict=True),
            ),
            *(
                found
                for name, values in marks.by_column.columns.items()
                if values
                for found in sliced(name, True, sorted(values.items()))
            ),
        ],
    }


def interval(hits: float, rows: float) -> list[float] | None:
    """Return Wilson's 95% interval for a share.

    >>> interval(8, 10)
    [0.490162, 0.943318]
    """
    if not rows:
        return None
    spread = Z * math.sqrt(max(hits * (rows - hits), 0) / rows + Z**2 / 4)
    return [
        abs(round(float(hits + Z**2 / 2 + s * spread) / float(rows + Z**2), 6)) for s in (-1, 1)
    ]


def ratio(part: float, whole: float) -> float | None:
    """Return a share for JSON, or None if it is of nothing."""
    return plain(part / whole) if whole else None


def plain(value: float) -> float | None:
    """Return a number for JSON, which has no NaN."""
    return round(float(value), 6) if math.isfinite(value) else None


def _confusion(actual: np.ndarray, hits: np.ndarray, said: np.ndarray) -> Confusion:
    """Stand for these totals per class, which are all that precision and recall need."""
    classes, neither = np.arange(len(actual)), np.full(len(actual), -1)
    golds, preds = np.r_[classes, classes, neither], np.r_[classes, neither, classes]
    return Confusion(golds, preds, np.r_[hits, actual - hits, said - hits])
