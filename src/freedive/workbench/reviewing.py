"""Which document a person should label next, and how it came to be picked."""

from collections.abc import Collection, Mapping
from itertools import takewhile

import numpy as np
import polars as pl

from freedive.features import TextVectors
from freedive.pipeline import Run
from freedive.report.picking import draw_order
from freedive.teacher import most_needed
from freedive.workbench.gold_file import GoldLabel

RANDOM_SHARE = 0.2
AHEAD = 50  # documents that are lined up after each fit


def needed_rows(run: Run, vectors: TextVectors) -> np.ndarray:
    """Return the rows whose label the model most needs, with one of each text."""
    sample = run.fitted.sample
    rows = np.flatnonzero(sample.is_first & ~sample.is_gold)
    margin = sample.scheme.margin(sample.proba[rows])
    return run.sample_rows[rows[most_needed(margin, vectors.matrix[rows], AHEAD)]]


class Reviewer:
    """Mixes the documents that the model most needs with a first part of one fixed random order."""

    def __init__(self, ids: pl.DataFrame, keys: pl.Series) -> None:
        self._keys, self._order = keys, draw_order(ids, np.ones(len(keys)))

    def next(
        self, doubtful: np.ndarray, gold: Mapping[str, GoldLabel], seen: Collection[str]
    ) -> tuple[int, str] | None:
        """Return a row that has no label and was not `seen`, and "random" or "hard"."""
        ways = [label.picked for label in gold.values()]
        turns = [(doubtful, "hard"), (self._order, "random")]
        if ways.count("random") < RANDOM_SHARE * (ways.count("random") + ways.count("hard")):
            turns.reverse()
        for rows, picked in turns:
            rows = rows[: len(gold) + len(seen) + 1]
            for row, key in zip(rows.tolist(), self._keys.gather(rows), strict=True):
                if key not in gold and key not in seen:
                    return row, picked
        return None

    def drawn_before(self, key: str) -> list[str]:
        """Return the keys that come sooner in the draw. They are random, however they were met."""
        return list(takewhile(key.__ne__, (self._keys[int(row)] for row in self._order)))
