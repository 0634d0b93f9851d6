"""Known labels, gold or truth: a column of the corpus, or a table joined on the id."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from freedive.classes import Classes, is_blank
from freedive.corpus import find_column, read_table, to_polars, unescape
from freedive.corpus.columns import matching
from freedive.corpus.identity import document_ids
from freedive.corpus.sources import first_line
from freedive.errors import InputError, listing
from freedive.features.spelling import tidy
from freedive.models.schemes import Scheme
from freedive.pipeline.chunks import Chunk, Chunks, Layout
from freedive.pipeline.exports import from_tool
from freedive.report import Picked
from freedive.workers.frames import is_from

LABEL_COLUMNS = "label", "class"
PICKED = "picked"  # the review page writes here how a document came to be labelled
RANDOM = pl.lit(Picked.RANDOM.value, pl.Int8)
SEPARATOR = "\x1f"  # between the parts of an id


@dataclass(frozen=True, eq=False)
class Known:
    """Where the labels are. A table's come before a column's. With neither, no label is known.

    A table has the columns `key` (sorted and unique), `value` and `picked`. `first_rows` has the
    position of the first document that each of its entries labels, once the corpus has been read.
    """

    origin: str
    column: str | None = None
    table: pl.DataFrame | None = None
    file: Path | None = None
    first_rows: np.ndarray | None = None
    by_text: bool = False  # whether keys may be hashes of the texts

    def __bool__(self) -> bool:
        return self.column is not None or self.table is not None

    def look_up(self, chunk: Chunk) -> pl.DataFrame:
        """Return each document's `value` (null if unknown), `picked`, and `entry` in the table."""
        values = pl.repeat(None, chunk.frame.height, dtype=pl.String, eager=True)
        if self.column is not None:
            values = _values(chunk.frame[self.column])
        found = values.to_frame("value").with_columns(picked=RANDOM, entry=pl.lit(None, pl.UInt32))
        if self.table is None:
            return found
        hashes = [document_ids(chunk.frame, chunk.layout.text, ())] if self.by_text else []
        for keys in map(_keys, [*hashes, chunk.ids]):
            entry = self.table["key"].search_sorted(keys).clip(0, self.table.height - 1)
            listed = self.table[entry].with_columns(entry=entry)
            found = pl.DataFrame([listed[c.name].zip_with(listed["key"] == keys, c) for c in found])
        return found

    def with_label(self, id: Sequence[object], value: str | None, picked: Picked) -> Self:
        """Give one document another label, or none."""
        key = _keys(pl.DataFrame([[str(part)] for part in id]))
        how = pl.Series([picked.value], dtype=pl.Int8)
        entry = pl.DataFrame({"key": key, "value": [value or "-1"], "picked": how})
        table = entry if self.table is None else pl.concat([entry, self.table])
        return replace(self, table=table.unique("key", keep="first").sort("key"))

    def place(self, chunks: Chunks, row: int, entry: int | None) -> str:
        """Say where a document's label stands, for a message."""
        if self.table is None or entry is None or self.by_text:
            return f"{self.origin}, {chunks.locate(row)}"
        return f"{self.origin}, id {self.table['key'][entry].replace(SEPARATOR, ', ')!r}"

    def picked(self, found: pl.DataFrame, rows: np.ndarray) -> np.ndarray:
        """Return a `Picked` for each row of `look_up`, given their positions in the corpus."""
        picked = found["picked"].to_numpy()
        if self.first_rows is None:
            return picked
        first = self.first_rows[found["entry"].fill_null(0).to_numpy()]
        return np.where(
            (first == rows) | found["entry"].is_null().to_numpy(), picked, np.int8(Picked.COPY)
        )

    def located(self, matches: list[np.ndarray]) -> Self:
        """Note where the entries are, given arrays of (entry, row) in the corpus's order.

        Raise an error unless every entry was found.
        """
        if self.table is None:
            return self
        entries, rows = np.concatenate(matches).T
        entries, first = np.unique(entries, return_index=True)
        first_rows = np.full(self.table.height, -1)
        first_rows[entries] = rows[first]
        if len(ids := self.table.filter(first_rows < 0, pl.col("value") != "-1")["key"]):
            if self.by_text:
                raise InputError(
                    f"{self.origin} is joined on its texts, and {len(ids):,} of them match no "
                    "document. Check that it is for this corpus, or give it the corpus's ids."
                )
            raise InputError(
                f"{self.origin}: these ids match no document: "
                f"{listing(ids.str.replace_all(SEPARATOR, ', '), 10)}. Check that it is for this "
                "corpus, and that a spreadsheet did not change them, as from 0032 to 32."
            )
        return replace(self, first_rows=first_rows)


def find_known(given: Any, role: str, layout: Layout, encoding: str | None) -> Known:
    """Understand the `gold` or `truth` argument: a column's name, a file's path or a frame."""
    if given is None:
        return Known(role)
    if is_from(given, "pandas", "DataFrame") or isinstance(given, pl.DataFrame):
        return _from_table(from_tool(to_polars(given), layout.text, False), role, role, layout)
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{role} must be a column's name, a file, or a frame of ids and labels.")
    if isinstance(given, str) and matching(given, layout.names):
        column = find_column(given, layout.names, "the corpus")
        return Known(f"{role} column {column!r}", column=column)
    if not Path(given).is_file():
        raise InputError(
            f"{role} {str(given)!r} is neither a file nor a column. "
            f"The columns are {listing(layout.columns)}."
        )
    table = read_table(given, encoding=encoding, ids=layout.id_columns, lists=True)
    names = unescape(pl.Series(table.columns))
    table = table.rename(dict(zip(table.columns, names, strict=True)))
    try:
        table = pl.DataFrame(list(map(_cells, from_tool(table, layout.text))))
        return replace(_from_table(table, role, str(given), layout), file=Path(given))
    except (pl.exceptions.PolarsError, TypeError, AttributeError) as error:  # JSON of another shape
        raise InputError(
            f"{given}: an id, a text or a label cannot be read ({first_line(error)})."
        ) from error


@dataclass(frozen=True, eq=False)
class Meanings:
    """The label that each distinct value stands for. The last of `labels` is unknown."""

    values: list[str]
    labels: np.ndarray

    @classmethod
    def of(
        cls, values: dict[str, Any], classes: Classes, scheme: Scheme, place: Callable[..., str]
    ) -> Self:
        """Read values, each given with its first place."""
        labels = {}
        for value, first in values.items():
            if (is_class := classes.find(value) is not None) or not is_blank(value):
                names = [value] if is_class else scheme.names_in(value)
                where = place(*first) if any(classes.find(name) is None for name in names) else ""
                labels[value] = scheme.label(
                    [classes.position(n, where) for n in names], len(classes)
                )
        unknown = np.full_like(scheme.label([0], len(classes)), -1)
        return cls(list(labels), np.stack([*labels.values(), unknown]))

    def read(self, values: pl.Series) -> np.ndarray:
        """Return the labels of a column of values."""
        if not self.values:
            return self.labels.repeat(len(values), axis=0)
        return self.labels[
            values.replace_strict(self.values, range(len(self.values)), default=-1).to_numpy()
        ]


def _from_table(table: pl.DataFrame, role: str, origin: str, layout: Layout) -> Known:
    """Join on the ids, or else on the texts."""
    names = list(layout.keys)
    if len(layout.id_columns) == 1 and not matching(names[0], table.columns):
        names[0] = "id"
    has_ids = all(matching(name, table.columns) for name in names)
    if (
        texts := []
        if has_ids
        else matching(layout.text, table.columns) or matching("text", table.columns)
    ):
        joined, ids = texts, document_ids(table, texts[0], ())
    elif not layout.id_columns and not matching("id", table.columns):
        raise InputError(
            f"{origin} has no column 'id' to join on; its columns are "
            f"{listing(table.columns)}. If one holds the corpus's ids, name it with --id."
        )
    else:
        joined = [
            find_column(name, table.columns, origin) for name in (names if has_ids else layout.keys)
        ]
        ids = document_ids(table, layout.text, joined)
    picked = matching(PICKED, table.columns)
    others = [column for column in table.columns if column not in (*joined, *picked)]
    named = [column for name in (role, *LABEL_COLUMNS) for column in matching(name, others)]
    if not named and len(others) != 1:
        raise InputError(
            f"{origin}: name the column of labels 'label'. "
            f"Its columns are {listing(table.columns)}."
        )
    how: Any = RANDOM
    if picked:
        ways = {way.name: way.value for way in (Picked.HARD, Picked.RANDOM)}
        how = _values(table[picked[0]]).str.to_uppercase()
        how = how.replace_strict(ways, default=Picked.CHOSEN.value, return_dtype=pl.Int8)
    entries = pl.DataFrame({"key": _keys(ids), "value": _values(table[(named or others)[0]])})
    entries = entries.with_columns(picked=how).drop_nulls("value")
    grouped = entries.group_by("key").agg(
        pl.col("value").first(),
        pl.col("picked").max(),
        labels=pl.col("value").str.to_lowercase().n_unique(),
    )
    if len(twice := grouped.filter(pl.col("labels") > 1)["key"].sort()):
        raise InputError(f"{origin} gives two different labels to {listing(twice, 10)}.")
    entries = grouped.drop("labels").sort("key")
    return Known(origin, table=entries if entries.height else None, by_text=bool(texts))


def _cells(column: pl.Series) -> pl.Series:
    """Undo a file's escapes. There, an empty list is a document that nobody has labelled yet."""
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join("|").replace("", None)
    return unescape(column) if column.dtype == pl.String else column


def _keys(ids: pl.DataFrame) -> pl.Series:
    return ids.select(pl.concat_str([tidy(c) for c in ids], separator=SEPARATOR)).to_series()


def _values(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype == pl.List:
        column = column.cast(pl.List(pl.String)).list.join("|").replace("", "none")
    return column.cast(pl.String).str.strip_chars().replace("", None)
