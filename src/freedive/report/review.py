"""What the page needs to write a file that `--gold` reads. Every cell is escaped here."""

from typing import Any

import numpy as np
import polars as pl

from freedive.classes import is_known
from freedive.corpus import escape
from freedive.report.picking import Review
from freedive.report.scored import Picked, Scored
from freedive.report.wording import Figures

MAX_LIKELY = 5  # classes offered first, where there are many
MAX_CARRIED = 1_500_000  # bytes of earlier gold labels


def review_data(report: Figures, sample: Scored, review: Review, shown: np.ndarray) -> Figures:
    """Describe the review list, whose rows are all among the ascending rows `shown`."""
    names = pl.Series([found["name"] for found in report["classes"]])
    return {
        "header": _cells(pl.Series([*sample.ids.columns, "label", "picked"])).to_list(),
        "cells": escape(names).to_list(),
        # A name that starts a list of labels may need the escape where alone it does not.
        "firstCells": escape(names + "|").str.strip_suffix("|").to_list(),
        "queue": shown.searchsorted(review.rows).tolist(),
        "likely": np.argsort(-sample.proba[review.rows], axis=1)[:, :MAX_LIKELY].tolist(),
        "drawn": id_cells(sample.ids[review.drawn]).to_list(),
        "earlier": _earlier(report, sample),
    }


def id_cells(ids: pl.DataFrame) -> pl.Series:
    """Return each row's id as the start of a line of CSV."""
    return ids.select(pl.concat_str([_cells(column) for column in ids], separator=",")).to_series()


def label_lists(scored: Scored, labels: np.ndarray) -> list[Any]:
    """Return each row's classes as a list, or None where they are not known."""
    lists: list[Any] = [[] if known else None for known in is_known(labels).tolist()]
    for row, label in np.argwhere(scored.flags(labels)).tolist():
        lists[row].append(label)
    return lists


def _earlier(report: Figures, sample: Scored) -> list[Any] | None:
    """List the gold labels, or return None if the page cannot hold them all."""
    rows = np.flatnonzero(sample.is_gold)
    whole, rows = len(rows) == report["gold"], rows[sample.picked[rows] != Picked.COPY]
    ids = id_cells(sample.ids[rows])
    if not whole or (ids.str.len_bytes().cast(int) + 12).sum() > MAX_CARRIED:
        return None
    picked = sample.picked[rows].tolist()
    return list(zip(ids.to_list(), label_lists(sample, sample.gold[rows]), picked, strict=True))


def _cells(column: pl.Series) -> pl.Series:
    cells = escape(column).fill_null("")
    quoted = '"' + cells.str.replace_all('"', '""', literal=True) + '"'
    return quoted.zip_with(cells.str.contains('[",\r\n]'), cells)
