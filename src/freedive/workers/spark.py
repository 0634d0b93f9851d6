"""Work on Spark, with or without Spark Connect. Needs the `spark` extra."""

import itertools
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Self
from uuid import uuid4

import polars as pl

from freedive.errors import require
from freedive.workers.frames import is_from
from freedive.workers.parts import PartitionedFrame, Parts, Work, guarded, opened

pa = require("pyarrow", "spark")
pyspark = require("pyspark", "spark")
sql = require("pyspark.sql.functions", "spark")
types = require("pyspark.sql.types", "spark")
arrow_types = require("pyspark.sql.pandas.types", "spark")
conversion = require("pyspark.sql.conversion", "spark")


class SparkParts(Parts):
    """A Spark frame with a pickled value in each row. The pickles are this job's own."""

    def __init__(self, frame: Any, read: Callable[[Any], Any] | None = None) -> None:
        """With `read`, the frame is a user's, and the values are what that makes of its batches."""
        self._frame, self._read, self._kept = frame, read, False

    def kept(self) -> Self:
        parts = self.map(lambda number, values: values) if self._read else self
        parts._frame, parts._kept = parts._frame.persist(pyspark.StorageLevel.DISK_ONLY), True
        parts._frame.count()
        return parts

    def __del__(self) -> None:
        with suppress(Exception):  # there may be no Spark any more
            if self._kept:
                self._frame.unpersist()

    def _map(self, work: Work) -> Self:
        # Spark reuses a cached result for an equal plan, though its files have changed since. So
        # each plan gets a mark of its own.
        run = partial(_run, work, self._read, uuid4().hex)
        numbered = self._frame.select("*", sql.spark_partition_id().alias("freedive_partition"))
        return type(self)(numbered.mapInArrow(run, "pickled binary"))

    def _collect(self) -> Iterator[Any]:
        # Computed side by side first, since the iterator alone runs one partition at a time.
        for row in (kept := self.kept())._frame.toLocalIterator():
            yield pickle.loads(row.pickled)
        del kept


class SparkFrame(PartitionedFrame):
    """A Spark frame, in the order that `collect` gives its rows."""

    def __init__(self, frame: Any) -> None:
        self._frame = _usable(frame)

    def head(self, n_rows: int) -> Any:
        return pl.DataFrame(self._frame.limit(n_rows).toArrow())

    def repeated(self, columns: list[str]) -> list[Any]:
        ids = sql.concat_ws(", ", *(_column(name).cast("string") for name in columns)).alias("id")
        counts = self._frame.groupBy(ids).count()
        return [row.id for row in counts.where("count > 1 or id = ''").take(1)]

    def parts(self, columns: list[str]) -> Parts:
        return SparkParts(self._frame.select(*map(_column, columns)), pl.DataFrame)

    def join(self, frames: Any, empty: Any) -> Any:
        for _ in frames.kept().map(lambda number, values: [sum(1 for _ in values)]):
            pass  # a user's error is raised here, as itself
        schema = arrow_types.from_arrow_schema(empty.to_arrow().schema)
        table = frames._frame.mapInArrow(
            partial(_unpack, arrow_types.to_arrow_schema(schema)), schema
        )
        table.persist().count()
        return table


def map_records(records: Any, work: Work) -> Iterator[Any]:
    """Run `work` on each partition of an RDD's records, or of a frame's rows."""
    if not isinstance(records, pyspark.RDD):
        frame = _usable(records)
        if is_from(frame, "pyspark.sql.connect.dataframe", "DataFrame"):  # it has no RDD
            rows = SparkParts(frame, partial(_rows, frame.schema))
            return iter(
                rows.map(lambda number, lists: work(number, itertools.chain.from_iterable(lists)))
            )
        records = frame.rdd
    return map(opened, records.mapPartitionsWithIndex(partial(guarded, work)).collect())


def _usable(frame: Any) -> Any:
    """Number repeated names by position, as in a file, and give intervals of months as text."""
    names = frame.columns
    frame = frame.toDF(*(f"{n}_{i}" if names.count(n) > 1 else n for i, n in enumerate(names, 1)))
    months = types.YearMonthIntervalType, types.CalendarIntervalType  # Polars has no such type
    odd = [field.name for field in frame.schema if isinstance(field.dataType, months)]
    return frame.withColumns({name: _column(name).cast("string") for name in odd})


def _column(name: str) -> Any:
    return sql.col("`" + name.replace("`", "``") + "`")


def _run(work: Work, read: Any, mark: str, batches: Iterator[Any]) -> Iterator[Any]:
    """Work on a partition's Arrow batches, whose last column has the partition's number."""
    batches = (batch for batch in batches if batch.num_rows)
    for number, group in itertools.groupby(batches, lambda batch: batch.columns[-1][0].as_py()):
        own = (batch.remove_column(batch.num_columns - 1) for batch in group)
        for value in work(number, map(read, own) if read else _values(own)):
            yield pa.record_batch({"pickled": [pickle.dumps(value)]})


def _values(batches: Iterator[Any]) -> Iterator[Any]:
    return (pickle.loads(content.as_py()) for batch in batches for content in batch["pickled"])


def _rows(schema: Any, batch: Any) -> list[Any]:
    return conversion.ArrowTableToRowsConversion.convert(pa.table(batch), schema)


def _unpack(schema: Any, batches: Iterator[Any]) -> Iterator[Any]:
    for frame, _ in map(opened, _values(batches)):
        yield from frame.to_arrow().cast(schema).to_batches()
