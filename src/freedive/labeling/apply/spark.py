"""Applying rules on Spark. Needs the `spark` extra."""

import itertools
from collections.abc import Iterator
from typing import Any

from freedive.errors import InputError, require
from freedive.labeling.apply.core import BaseLFApplier
from freedive.workers.spark import map_records

pyspark = require("pyspark", "spark")

CHUNK_ROWS = 16_384  # a partition may be larger than a worker's memory
ROW_METHODS = frozenset(dir(pyspark.Row))


class SparkLFApplier(BaseLFApplier):
    """Apply rules and labeling functions to an RDD. See `BaseLFApplier` for the settings.

    A Spark `Row` cannot be changed, so pass preprocessors through `make_spark_preprocessor`.
    """

    def apply(
        self, data_points: Any, fault_tolerant: bool = False, *, return_meta: bool = False
    ) -> Any:
        """Return class numbers of shape (rows, rules), in the order of an RDD or Spark frame.

        See `LFApplier.apply` for `fault_tolerant` and `return_meta`.
        """
        if not isinstance(data_points, pyspark.RDD) and not hasattr(data_points, "mapInArrow"):
            raise InputError(
                f"Expected an RDD or a Spark frame, not a {type(data_points).__name__}."
            )

        def work(partition: int, records: Iterator[Any]) -> Iterator[Any]:
            records = map(_with_attributes, records)
            chunks = iter(lambda: list(itertools.islice(records, CHUNK_ROWS)), [])
            return self._run_partition(fault_tolerant, partition, chunks)

        return self._finish(map_records(data_points, work), return_meta)


def _with_attributes(record: Any) -> Any:
    """Store a `Row`'s fields as attributes: its own `x.text` costs more than a simple function."""
    fields = vars(record).get("__fields__", ()) if type(record) is pyspark.Row else ()
    if fields and ROW_METHODS.isdisjoint(fields):
        vars(record).update(zip(reversed(fields), reversed(record), strict=False))  # first wins
    return record
