"""The table of labels: its columns, and writing it chunk by chunk."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from freedive.corpus import write_csv
from freedive.errors import InputError, listing
from freedive.models.schemes import Scheme
from freedive.votes import Votes

FORMATS = "csv", "parquet"
DECIMALS = 6


def label_schema(id_columns: Sequence[str], classes: Sequence[str]) -> pl.Schema:
    """Return the table's columns. An id column must not take the name of another."""
    own = {"label": pl.String, "confidence": pl.Float64, "source": pl.String, "rules": pl.String}
    own |= {f"p_{name}": pl.Float64 for name in classes}
    if taken := [column for column in id_columns if column in own]:
        raise InputError(f"The output has its own column {listing(taken)}. Rename that id column.")
    return pl.Schema(dict.fromkeys(id_columns or ["id"], pl.String) | own)


def label_table(
    ids: pl.DataFrame,
    votes: Votes,
    proba: np.ndarray,
    predicted: np.ndarray,
    scheme: Scheme,
    is_gold: np.ndarray | bool = False,
) -> pl.DataFrame:
    """Lay out some documents' labels. A gold label is certain."""
    classes, rules = votes.outcomes.class_names or (), votes.outcomes.source_names or ()
    flags = scheme.flags(predicted, len(classes))
    if np.any(is_gold):
        proba = np.where(np.reshape(is_gold, (-1, 1)), flags, proba)
    proba = proba.astype(float).round(DECIMALS)
    rows, chosen = np.nonzero(flags)
    return ids.with_columns(
        _joined(classes, rows, chosen, len(votes)).alias("label"),
        pl.Series("confidence", scheme.confidence(proba, predicted).round(DECIMALS)),
        pl.Series("source", ["text", "rules", "gold"]).gather(np.where(is_gold, 2, votes.covered)),
        _joined(rules, votes.rows, votes.outcomes.source[votes.indices], len(votes)).alias("rules"),
        *(pl.Series(f"p_{name}", proba[:, c]) for c, name in enumerate(classes)),
    )


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"The format {format!r} is not one of {listing(FORMATS)}.")


def write_tables(tables: Iterable[pl.DataFrame], file: BinaryIO, format: str) -> None:
    """Write frames as one table, holding one at a time."""
    if format == "csv":
        for number, table in enumerate(tables):
            write_csv(table, file, header=number == 0)
        return
    # Polars cannot append to a Parquet file, but it can stream several into one.
    with tempfile.TemporaryDirectory(dir=Path(file.name).parent) as folder:
        parts: list[Path] = []
        for table in tables:
            parts.append(Path(folder, str(len(parts))))
            table.write_parquet(parts[-1], compression="lz4")
        pl.scan_parquet(parts, glob=False).sink_parquet(file)


def _joined(names: Sequence[str], rows: np.ndarray, which: np.ndarray, n_rows: int) -> pl.Series:
    """List each row's names with "|" between them. `rows` ascends."""
    named = pl.Series(names, dtype=pl.String).gather(which)
    if np.array_equal(rows, np.arange(n_rows)):
        return named
    found = pl.DataFrame({"row": rows, "name": named}).set_sorted("row")
    lists = found.group_by("row", maintain_order=True).agg("name")
    blank = pl.repeat("", n_rows, eager=True)
    return blank.scatter(lists["row"], lists["name"].list.join("|")) if len(rows) else blank
