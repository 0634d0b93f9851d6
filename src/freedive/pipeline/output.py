"""The table of labels: its columns, and writing it chunk by chunk."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
import polars as pl

from freedive.corpus import find_column, write_csv
from freedive.corpus.columns import matching
from freedive.corpus.passages import OWN
from freedive.corpus.sources import first_line
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, listing
from freedive.models.schemes import Scheme
from freedive.pipeline.chunks import Chunk, Chunks, Layout
from freedive.storage.atomic import staging
from freedive.trust import Guarantee
from freedive.votes import Votes

FORMATS = "csv", "parquet"
DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns of the table: the ids, a passage's own, the labels', and those that are kept.

    `kept` gives the corpus's name and the type of each kept column, by its name in the table.
    """

    layout: Layout
    kept: dict[str, tuple[str, Any]]

    @classmethod
    def of(cls, chunks: Chunks, keep: str | Sequence[str] | None) -> Self:
        """`keep` is "all", or names. "text" stands for the texts, whatever their column's name."""
        layout = chunks.layout
        names = (
            keep.split(",")
            if isinstance(keep, str) and keep not in layout.names
            else as_tuple(keep or ())
        )
        wanted = {name: name for name in layout.columns} if list(names) == ["all"] else {}
        for name in () if wanted else map(str.strip, names):
            if name == "text" and not matching(name, layout.names):
                wanted[name] = layout.text
            else:
                found = find_column(name, layout.names, "the corpus")
                wanted[found] = found
        given = {*layout.id_columns, *[layout.text] * bool(layout.split)}
        wanted = {name: column for name, column in wanted.items() if column not in given}
        types = chunks.types([c for c in wanted.values() if c != layout.text], False)
        return cls(layout, {name: (c, types.get(c, pl.String)) for name, c in wanted.items()})

    @property
    def needed(self) -> list[str]:
        """The corpus's columns that the table copies."""
        return [column for column, _ in self.kept.values()]

    def schema(self, classes: Sequence[str], sure: bool) -> pl.Schema:
        """Return the names and types. A kept column whose name is taken gets "_input" after it."""
        own: dict[str, Any] = {}
        if self.layout.split:
            own = dict.fromkeys(("passage", "start", "end"), pl.Int64) | {"text": pl.String}
        own |= {
            "label": pl.String,
            "confidence": pl.Float64,
            **({"sure": pl.Boolean} if sure else {}),
            "source": pl.String,
            "rules": pl.String,
        }
        own |= {f"p_{name}": pl.Float64 for name in classes}
        if taken := [column for column in self.layout.id_columns if column in own]:
            raise InputError(
                f"The output has its own column {listing(taken)}. Rename that id column."
            )
        own = dict.fromkeys(self.layout.id_columns or ["id"], pl.String) | own
        for name, (_, kind) in self.kept.items():
            while name in own:
                name += "_input"
            own[name] = kind
        return pl.Schema(own)

    def table(self, chunk: Chunk, labels: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
        """Complete a chunk's `label_table`. A file that gave no text has no label."""
        frame, ids = chunk.frame, labels[:, : len(self.layout.keys) - bool(self.layout.split)]
        found = labels.drop(self.layout.keys)
        if not (readable := pl.Series(chunk.readable)).all():
            found = found.select(pl.when(readable).then(pl.all()).name.keep())
            found = found.with_columns(
                pl.col("source").fill_null("unreadable"), pl.col(pl.Boolean).fill_null(False)
            )
        passage = [OWN["passage"], OWN["start"], OWN["end"], self.layout.text] * bool(
            self.layout.split
        )
        columns = [*ids, *(frame[c] for c in passage), *found]
        columns += [frame[column].cast(kind) for column, kind in self.kept.values()]
        return pl.DataFrame(dict(zip(schema, columns, strict=True)))


def label_table(
    ids: pl.DataFrame,
    votes: Votes,
    proba: np.ndarray,
    predicted: np.ndarray,
    scheme: Scheme,
    guarantee: Guarantee | None,
    is_gold: np.ndarray | bool = False,
    is_taught: np.ndarray | bool = False,
) -> pl.DataFrame:
    """Lay out some documents' labels. A gold label is certain."""
    classes, rules = votes.outcomes.class_names or (), votes.outcomes.source_names or ()
    flags = scheme.flags(predicted, len(classes))
    if np.any(is_gold):
        proba = np.where(np.reshape(is_gold, (-1, 1)), flags, proba)
    sure = (
        [pl.Series("sure", guarantee.marks(scheme.confidence(proba, predicted)))]
        if guarantee
        else []
    )
    source = np.where(is_gold, 3, np.where(is_taught, 2, votes.covered))
    proba = proba.astype(float).round(DECIMALS)
    rows, chosen = np.nonzero(flags)
    return ids.with_columns(
        _joined(classes, rows, chosen, len(votes)).alias("label"),
        pl.Series("confidence", scheme.confidence(proba, predicted).round(DECIMALS)),
        *sure,
        pl.Series("source", ["text", "rules", "teacher", "gold"]).gather(source),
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
    with staging(Path(file.name).parent) as folder:
        parts: list[Path] = []
        for table in tables:
            parts.append(Path(folder, str(len(parts))))
            table.write_parquet(buffer := io.BytesIO(), compression="lz4")
            parts[-1].write_bytes(buffer.getbuffer())
        try:
            pl.scan_parquet(parts, glob=False).sink_parquet(file)
        except pl.exceptions.PolarsError as error:  # as it reports a full disk
            raise InputError(f"The labels cannot be written: {first_line(error)}") from error


def _joined(names: Sequence[str], rows: np.ndarray, which: np.ndarray, n_rows: int) -> pl.Series:
    """List each row's names with "|" between them. `rows` ascends."""
    named = pl.Series(names, dtype=pl.String).gather(which)
    if np.array_equal(rows, np.arange(n_rows)):
        return named
    found = pl.DataFrame({"row": rows, "name": named}).set_sorted("row")
    lists = found.group_by("row", maintain_order=True).agg("name")
    blank = pl.repeat("", n_rows, eager=True)
    return blank.scatter(lists["row"], lists["name"].list.join("|")) if len(rows) else blank
