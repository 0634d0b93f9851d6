"""A few hundred records at a time, for functions that must not affect each other."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from freedive.errors import InputError
from freedive.rules.functions.records import isolated, needs_no_copy
from freedive.rules.functions.row import Origin, Row, from_series, new_rows
from freedive.rules.functions.snapshot import Snapshot
from freedive.rules.naming import check_unique_names
from freedive.workers.frames import is_from

# Small enough to stay in the processor's cache while every function passes over it.
BATCH_SIZE = 512


class Failure(NamedTuple):
    """Stands in a list of results for a call that raised."""

    error: Exception


def call_each(function: Callable[[Any], Any], records: list, keep_going: bool) -> list:
    """Call a function on each record. Unless `keep_going`, the first failure fills the rest."""
    results: list = []
    remaining = iter(records)
    while True:
        # Not `map`, which would take a function's own StopIteration for the end of the records.
        try:
            for record in remaining:
                results.append(function(record))
            return results
        except Exception as error:
            results.append(Failure(error))
            if not keep_going:
                return results + results[-1:] * (len(records) - len(results))


class Batch:
    """Records that no function ever sees: each gets copies, which are reused until one changes.

    Attributes
    ----------
    records : list
        Those that are usable.
    places : sequence of int
        Where each stood in the first batch of a chain of preprocessors.
    lost : dict of place to Failure or None
        The places where an earlier preprocessor raised or returned None.
    """

    def __init__(
        self,
        records: list,
        keep_going: bool,
        places: Sequence[int] | None = None,
        lost: dict[int, Failure | None] | None = None,
    ) -> None:
        self.records, self.keep_going = records, keep_going
        self.places = range(len(records)) if places is None else places
        self.lost = lost or {}
        self._lent: list | None = None
        self._mapped: dict[int, Batch] = {}

    def copies(self) -> list:
        """Return new copies of the records."""
        return list(map(isolated, self.records))

    def lend(self) -> list:
        """Return copies that are as good as new."""
        if self._lent is None or not self._is_intact():
            self._lent = self.copies()
            self._snapshot = Snapshot(self._watched(self._lent))
        return self._lent

    def _watched(self, lent: list) -> list:
        return lent

    def _is_intact(self) -> bool:
        return self._snapshot.is_intact()

    def after(self, mappers: Sequence[Any]) -> "Batch":
        """Return the records after a chain of mappers. Chains that start alike share the work."""
        batch = self
        for mapper in mappers:
            if id(mapper) not in batch._mapped:
                if hasattr(mapper, "map_batch"):
                    batch._mapped[id(mapper)] = mapper.map_batch(batch)
                else:
                    batch._mapped[id(mapper)] = batch.map(mapper)
            batch = batch._mapped[id(mapper)]
        return batch

    def map(self, function: Callable[[Any], Any]) -> "Batch":
        """Return the batch of a function's results on copies of the records."""
        return self.replace(call_each(function, self.copies(), self.keep_going))

    def replace(self, results: list) -> "Batch":
        """Return the batch that has a result, a Failure or None for each of these records."""
        if not {Failure, type(None)} & set(map(type, results)):
            return Batch(results, self.keep_going, self.places, self.lost)
        lost = dict(self.lost)
        kept: dict[int, Any] = {}
        for place, result in zip(self.places, results, strict=True):
            (lost if result is None or type(result) is Failure else kept)[place] = result
        return Batch(list(kept.values()), self.keep_going, list(kept), lost)

    def by_place(self, results: list) -> dict[int, Any]:
        """Join one result per usable record with what was lost."""
        return {**self.lost, **dict(zip(self.places, results, strict=True))}


class FrameBatch(Batch):
    """Rows of a frame. They say when they are written to, so only mutable cells are compared."""

    def __init__(
        self, columns: dict[Hashable, list], labels: Sequence, is_pandas: bool, keep_going: bool
    ) -> None:
        super().__init__([], keep_going, range(len(labels)))
        del self.records  # built only if they are asked for
        self._columns, self._labels, self._is_pandas = columns, labels, is_pandas
        self._mutable = [name for name, cells in columns.items() if not needs_no_copy(cells)]

    @cached_property
    def records(self) -> list[Row]:  # type: ignore[override]
        return new_rows(self._columns, self._labels, Origin(self._is_pandas))

    def copies(self) -> list[Row]:
        copied = {name: list(map(isolated, self._columns[name])) for name in self._mutable}
        return new_rows(self._columns | copied, self._labels, Origin(self._is_pandas))

    def _watched(self, lent: list) -> list:
        self._origin = lent[0]._origin
        return [row[name] for name in self._mutable for row in lent]

    def _is_intact(self) -> bool:
        return not self._origin.written and super()._is_intact()


class ArrayBatch(Batch):
    """Rows of a numeric array, which are copied and compared as one block."""

    def __init__(self, block: np.ndarray, keep_going: bool) -> None:
        super().__init__(list(block), keep_going)
        self._block = self._lent_block = block

    def lend(self) -> list:
        if self._lent is None or self._lent_block.tobytes() != self._block.tobytes():
            self._lent_block = self._block.copy()
            self._lent = list(self._lent_block)
        return self._lent


def is_frame(data: Any) -> bool:
    """Say whether this is a pandas or a Polars frame."""
    return is_from(data, "pandas", "DataFrame") or is_from(data, "polars", "DataFrame")


def as_records(data: Any) -> Any:
    """Return a frame, list or array as it is, and any other collection of records as a list."""
    if is_frame(data) or isinstance(data, list | np.ndarray):
        return data
    if isinstance(data, str | dict) or is_from(data, "polars", "LazyFrame"):
        raise InputError(
            f"Expected a data frame or a list of records, not a {type(data).__name__}."
        )
    return list(data)


def batches(data: Any, keep_going: bool = False, first_row: int = 0) -> Iterator[Batch]:
    """Split the result of `as_records`. A Polars row's `name` counts from `first_row`."""
    spans = [slice(start, start + BATCH_SIZE) for start in range(0, len(data), BATCH_SIZE)]
    if is_from(data, "pandas", "DataFrame"):
        check_unique_names(data.columns.tolist())
        arrays = {name: _array(column) for name, column in data.items()}
        for span in spans:
            columns = {name: _cells(array[span]) for name, array in arrays.items()}
            yield FrameBatch(columns, data.index[span].tolist(), True, keep_going)
    elif is_from(data, "polars", "DataFrame"):
        numbers = range(first_row, first_row + len(data))
        for span in spans:
            columns = data.slice(span.start, BATCH_SIZE).to_dict(as_series=False)
            yield FrameBatch(columns, numbers[span], False, keep_going)
    elif isinstance(data, np.ndarray) and not data.dtype.hasobject:
        yield from (ArrayBatch(data[span], keep_going) for span in spans)
    else:
        for span in spans:
            records = list(data[span])
            if is_from(records[0], "pandas", "Series"):
                records = [from_series(x) if is_from(x, "pandas", "Series") else x for x in records]
            yield Batch(records, keep_going)


def _array(column: Any) -> Any:
    is_numpy = isinstance(column.dtype, np.dtype) and column.dtype.kind not in "mM"
    return column.to_numpy() if is_numpy else column.array


def _cells(array: Any) -> list:
    return (array if isinstance(array, np.ndarray) else array.astype(object)).tolist()
