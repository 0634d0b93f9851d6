"""The folders that Spark, Dask and Hive write: `team=a/part-00000.parquet`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from freedive.corpus.sources import Source
from freedive.corpus.walking import Parts

MISSING = "__HIVE_DEFAULT_PARTITION__"


class Partition(Source):
    """A table with the columns that its folders' names stand for."""

    def __init__(self, table: Source, values: dict[str, str]) -> None:
        self._table, self.name, self._notes = table, table.name, tuple(table.notes)
        self._values = {name: value for name, value in values.items() if name not in table.schema}
        self.schema = table.schema | dict.fromkeys(self._values)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        own = [name for name in columns if name not in self._values] or [*self._table.schema][:1]
        added = {k: pl.lit(None if v == MISSING else v, pl.String) for k, v in self._values.items()}
        return (frame.with_columns(**added) for frame in self._table.batches(own))

    def files(self) -> list[Path]:
        return self._table.files()


def partitioned(table: Source, parts: Parts) -> Source:
    """Give a table the columns of the folders `name=value` above it, if there are any."""
    pairs = (folder.split("=", 1) for folder in parts[:-1] if "=" in folder[1:])
    values = {unquote(name): unquote(value) for name, value in pairs}
    return Partition(table, values) if values else table


def in_order(parts: Parts) -> Parts:
    """Return a key that sorts by name, but part.2 before part.10."""
    *folders, name = parts
    return *folders, re.sub(r"(?<=^part[-._])\d+", lambda number: number[0].zfill(12), name)
