"""Nested fields as columns of their own, by dotted name: `data.text`."""

from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus.sources import Source

MAX_FIELDS = 200  # of one column: more are the keys of a map, not names


class Nested(Source):
    """A source with a column for each field, at any depth, of its columns of objects."""

    def __init__(self, source: Source, paths: dict[str, tuple[tuple[str, ...], Any]]) -> None:
        self._source, self._paths = source, paths
        self.name, self.index, self._notes = source.name, source.index, tuple(source.notes)
        self.schema = source.schema | {name: kind for name, (_, kind) in paths.items()}
        self.fields = frozenset(paths)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        paths = {name: self._paths[name][0] for name in columns if name in self._paths}
        own = dict.fromkeys(paths[name][0] if name in paths else name for name in columns)
        for frame in self._source.batches(list(own)):
            yield frame.with_columns(
                reduce(
                    lambda column, key: column.struct.field(key), path[1:], frame[path[0]]
                ).alias(name)
                for name, path in paths.items()
            )

    def files(self) -> list[Path]:
        return self._source.files()


def with_fields(source: Source) -> Source:
    """Add the nested fields of a source that has any."""
    paths: dict[str, tuple[tuple[str, ...], Any]] = {}
    for name, kind in source.schema.items():
        if (
            isinstance(kind, pl.Struct)
            and len(leaves := list(_leaves((name,), kind))) <= MAX_FIELDS
        ):
            paths |= {".".join(path): (path, leaf) for path, leaf in leaves}
    paths = {name: found for name, found in paths.items() if name not in source.schema}
    return Nested(source, paths) if paths else source


def _leaves(path: tuple[str, ...], kind: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    if not isinstance(kind, pl.Struct):
        yield path, kind
        return
    for field in kind.fields:
        yield from _leaves((*path, field.name), field.dtype)
