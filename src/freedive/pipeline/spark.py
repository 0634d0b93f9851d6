"""Chunks on Spark: a frame's Arrow batches, with their votes kept on the executors."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any
from uuid import uuid4

import polars as pl

from freedive import progress
from freedive.errors import InputError, require
from freedive.pipeline.chunks import Cast, Chunk, Chunks, Layout, T
from freedive.pipeline.partitions import HEAD_ROWS, cut, find_layout

pa = require("pyarrow", "spark")
pyspark = require("pyspark", "spark")
sql = require("pyspark.sql.functions", "spark")
types = require("pyspark.sql.types", "spark")

# Between steps, a row holds one pickled chunk or result. The pickles are this job's own.
PICKLED = "pickled binary"


class SparkChunks(Chunks):
    """A Spark frame, in the order that `collect` gives its rows."""

    def __init__(self, frame: Any, options: dict[str, Any]) -> None:
        self._frame = frame = _usable(frame)
        head = pl.DataFrame(frame.limit(HEAD_ROWS).toArrow())
        self.layout = find_layout(head, options, self._repeated)

    def _repeated(self, column: str) -> list[Any]:
        ids = sql.coalesce(_column(column).cast("string"), sql.lit("")).alias("id")
        counts = self._frame.groupBy(ids).count()
        return [row.id for row in counts.where("count > 1 or id = ''").take(1)]

    def _start(self, cast: Cast, columns: list[str]) -> None:
        # Spark reuses a cached result for an equal plan, though its files have changed since. So
        # each job's plan gets a mark of its own.
        pack = partial(_pack, uuid4().hex)
        rows = self._frame.select(*map(_column, columns)).mapInArrow(pack, f"{PICKLED}, rows long")
        # Cached, so that the rows are counted and voted on in the same partitions.
        rows = rows.persist(pyspark.StorageLevel.DISK_ONLY)
        lengths = dict(rows.groupBy(sql.spark_partition_id()).sum("rows").collect())
        parts = sorted(lengths)
        starts = dict(zip(parts, accumulate(map(lengths.get, parts), initial=0), strict=False))
        numbered = rows.select("pickled", sql.spark_partition_id().alias("part"))
        self._chunks = numbered.mapInArrow(partial(_vote, self.layout, cast, starts), PICKLED)
        self._chunks = self._chunks.persist(pyspark.StorageLevel.DISK_ONLY)
        self._chunks.count()
        rows.unpersist()

    def __del__(self) -> None:
        with suppress(Exception):  # there may be no chunks yet, or no Spark any more
            self._chunks.unpersist()

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        # Computed side by side and cached, since the iterator alone runs one partition at a time.
        results = self._chunks.mapInArrow(partial(_apply, step), PICKLED)
        results = results.persist(pyspark.StorageLevel.DISK_ONLY)
        try:
            with progress.step(doing):
                results.count()
            for row in results.toLocalIterator():
                yield _unpickle(row.pickled)
        finally:
            results.unpersist()

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        for _ in self.each(lambda chunk: None, "Running the rules"):
            pass  # a rule's error is raised here, as itself
        kinds = {pl.String: types.StringType(), pl.Float64: types.DoubleType()}
        fields = [types.StructField(name, kinds[type(kind)]) for name, kind in schema.items()]
        table = self._chunks.mapInArrow(partial(_table, step), types.StructType(fields)).persist()
        table.count()
        return table


def _usable(frame: Any) -> Any:
    """Number repeated names by position, as in a file, and give intervals of months as text."""
    names = frame.columns
    frame = frame.toDF(*(f"{n}_{i}" if names.count(n) > 1 else n for i, n in enumerate(names, 1)))
    months = types.YearMonthIntervalType, types.CalendarIntervalType  # Polars has no such type
    odd = [field.name for field in frame.schema if isinstance(field.dataType, months)]
    return frame.withColumns({name: _column(name).cast("string") for name in odd})


def _column(name: str) -> Any:
    return sql.col("`" + name.replace("`", "``") + "`")


def _row(value: Any, **more: Any) -> Any:
    return pa.record_batch({"pickled": [pickle.dumps(value)], **more})


def _unpickle(content: bytes) -> Any:
    value = pickle.loads(content)
    if isinstance(value, InputError):
        raise value
    return value


def _values(batches: Iterator[Any]) -> Iterator[Any]:
    for batch in batches:
        for content in batch["pickled"]:
            yield _unpickle(content.as_py())


def _pack(mark: str, batches: Iterator[Any]) -> Iterator[Any]:
    for batch in batches:
        yield _row(pl.DataFrame(batch), rows=[batch.num_rows])


def _vote(layout: Layout, cast: Cast, starts: dict[int, int], batches: Iterator[Any]) -> Any:
    """Yield a partition's chunks. A user's error travels as a value, past Spark's own traceback."""
    done = 0
    try:
        for batch in batches:
            for frame, part in zip(_values(iter([batch])), batch["part"].to_pylist(), strict=True):
                yield from map(_row, cut(layout, cast, frame, starts[part] + done))
                done += frame.height
    except InputError as error:
        yield _row(InputError(str(error)))


def _apply(step: Callable[[Chunk], Any], batches: Iterator[Any]) -> Iterator[Any]:
    try:
        for chunk in _values(batches):
            yield _row(step(chunk))
    except InputError as error:
        yield _row(InputError(str(error)))


def _table(step: Callable[[Chunk], pl.DataFrame], batches: Iterator[Any]) -> Iterator[Any]:
    for chunk in _values(batches):
        table = step(chunk).to_arrow()
        plain = [f.with_type(pa.string()) if f.type != pa.float64() else f for f in table.schema]
        yield from table.cast(pa.schema(plain)).to_batches()
