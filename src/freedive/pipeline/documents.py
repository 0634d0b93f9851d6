"""`documents.csv`: how many of each document's passages have each class."""

from collections.abc import Sequence

import polars as pl

from freedive.models.schemes import Scheme


class DocumentCounts:
    """Takes the tables of passages in order. A document's passages may lie in several."""

    def __init__(self, ids: Sequence[str], classes: Sequence[str], scheme: Scheme) -> None:
        self._ids, self._classes, self._scheme = list(ids), classes, scheme
        self._parts: list[pl.DataFrame] = []

    def add(self, table: pl.DataFrame) -> None:
        label, names = pl.col("label"), self._classes
        has = [
            label.str.split("|").list.contains(n) if self._scheme.multilabel else label == n
            for n in names
        ]
        taken = {*self._ids, "passages"}
        counts = {
            f"n_{n}" if n in taken else n: flag.sum() for n, flag in zip(names, has, strict=True)
        }
        self._parts.append(
            self._sums(
                table.select(
                    *self._ids, "label", *(pl.col("passage").alias(n) for n in (" first", " last"))
                ),
                passages=pl.len(),
                **counts,
            )
        )

    def table(self) -> pl.DataFrame:
        """Return a row per document, with its id, its `passages`, and a count for each class."""
        parts = pl.concat(self._parts)
        counts = {
            name: pl.col(name).sum().cast(pl.Int64) for name in parts.columns[len(self._ids) : -2]
        }
        return self._sums(parts, **counts)[:, :-2]

    def _sums(self, table: pl.DataFrame, **counts: pl.Expr) -> pl.DataFrame:
        """Add up each run of rows of one document. Equal texts share an id, but start anew."""
        first, last = pl.col(" first"), pl.col(" last")
        is_new = pl.any_horizontal(
            first <= last.shift(), *(pl.col(c) != pl.col(c).shift() for c in self._ids)
        )
        runs = table.group_by(is_new.fill_null(True).cum_sum().alias(" run"), maintain_order=True)
        ends = {" first": first.first(), " last": last.last()}
        return runs.agg(pl.col(self._ids).first(), **counts, **ends).drop(" run")
