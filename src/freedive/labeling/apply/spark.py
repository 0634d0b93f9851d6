"""Applying rules on Spark. Needs the `spark` extra."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from freedive.errors import InputError, require
from freedive.labeling.apply.engine import Answers
from freedive.labeling.apply.partitions import PartitionedApplier, WorkerError

pyspark = require("pyspark", "spark")

CHUNK_ROWS = 16_384  # a partition may be larger than a worker's memory
ROW_METHODS = frozenset(dir(pyspark.Row))


class SparkLFApplier(PartitionedApplier):
    """Apply rules and labeling functions to an RDD. See `BaseLFApplier` for the settings.

    A Spark `Row` cannot be changed, so pass preprocessors through `make_spark_preprocessor`.
    """

    def apply(
        self, data_points: Any, fault_tolerant: bool = False, *, return_meta: bool = False
    ) -> Any:
        """Return class numbers of shape (rows, rules), in the order of an RDD or Spark frame.

        See `LFApplier.apply` for `fault_tolerant` and `return_meta`.
        """
        rdd = getattr(data_points, "rdd", data_points)
        if not isinstance(rdd, pyspark.RDD):
            raise InputError(f"Expected an RDD or a Spark frame, not a {type(rdd).__name__}.")

        def work(partition: int, records: Iterable) -> Iterator[Answers]:
            records, start = map(_with_attributes, records), 0
            while chunk := list(itertools.islice(records, CHUNK_ROWS)):
                yield self._work(chunk, fault_tolerant, start, f"Partition {partition}: ")
                start += len(chunk)

        try:
            results = rdd.mapPartitionsWithIndex(work).collect()
        except Exception as error:
            # Spark hands a worker's exception back only as text, inside a Java stack trace.
            if found := re.search(rf"\.{WorkerError.__name__}: (.*)", str(error)):
                raise WorkerError(found[1]) from error
            raise
        return self._join(results, return_meta)


def _with_attributes(record: Any) -> Any:
    """Store a `Row`'s fields as attributes: its own `x.text` costs more than a simple function."""
    fields = vars(record).get("__fields__", ()) if type(record) is pyspark.Row else ()
    if fields and ROW_METHODS.isdisjoint(fields):
        vars(record).update(zip(reversed(fields), reversed(record), strict=False))  # first wins
    return record
