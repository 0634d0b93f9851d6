"""Scores on the documents whose true label is known, each beside majority vote's."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from freedive.report.totals import BINS, LENGTHS, VOTE_KINDS, Marks
from freedive.report.wording import Figures, plain, ratio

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
    (right, labelled), present = marks.model, marks.actual > 0
    f1, majority_f1 = _f1(marks.actual, *marks.model), _f1(marks.actual, *marks.majority)
    cells = marks.confusion.tocoo()
    bounds = [f"{low:,} to {high - 1:,}" for low, high in pairwise((0, *LENGTHS))]
    return {
        "against": against,
        **total,
        "cross_validated": marks.gold,
        "macro_f1": ratio(f1[present].sum(), present.sum()),
        "majority_macro_f1": ratio(majority_f1[present].sum(), present.sum()),
        "covered": accuracy(marks.by_votes[1:].sum(axis=0)),
        "classes": [
            {
                "name": name,
                "documents": int(marks.actual[c]),
                "labelled": int(labelled[c]),
                "right": int(right[c]),
                "precision": ratio(right[c], labelled[c]),
                "recall": ratio(right[c], marks.actual[c]),
                "f1": plain(f1[c]),
                "majority_f1": plain(majority_f1[c]),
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


def _f1(actual: np.ndarray, right: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Return each class's F1, 2 right / (actual + labelled), or NaN if it has neither."""
    return 2 * right / np.where(actual + labelled > 0, actual + labelled, np.nan)
