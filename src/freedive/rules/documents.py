"""What every kind of rule is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl

from freedive.classes import is_missing
from freedive.corpus.columns import find_column
from freedive.errors import RowError
from freedive.features.spelling import tidy
from freedive.rules.cells import as_text, as_type
from freedive.workers.frames import is_from

T = TypeVar("T")


@dataclass(eq=False)
class Documents:
    """Some documents for rules to run on. A column is converted when a rule first reads it.

    Attributes
    ----------
    records : pandas or Polars frame, or list of records
    text : str
        The column that a rule reads unless it names another.
    first_row : int
        The number that errors give the first document.
    all_columns : sequence of str
        The columns that errors list, if `records` holds only some of them.
    types : dict of column to Polars type
        What functions get in place of a Polars frame's cells as they were typed.
    places : bool
        Whether hits should say where they stand in the text, which takes longer.
    tolerant : bool
        Whether a function that fails abstains, in place of raising a `FunctionError`.
    booleans : bool
        Whether a function's False and True are labels of their own, in place of 0 and 1.
    advance : function or None
        It is told of each number of documents that the functions have done.
    kept : dict
        What rules have derived from the columns. Give the same one again for the same records.
    """

    records: Any
    text: str = "text"
    _: KW_ONLY
    first_row: int = 0
    all_columns: Sequence[str] = ()
    types: Mapping[str, Any] = field(default_factory=dict)
    places: bool = False
    tolerant: bool = False
    booleans: bool = False
    advance: Callable[[int], None] | None = None
    kept: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def columns(self) -> list[str]:
        """The columns' names."""
        names = getattr(self.records, "columns", None)
        names = dict.fromkeys(n for cells in self._cells for n in cells) if names is None else names
        return [name for name in names if isinstance(name, str)]

    def column(self, name: str | None) -> pl.Series:
        """Return the column that a name means, or the texts."""
        name = find_column(name or self.text, self.columns, "the corpus")
        if isinstance(self.records, pl.DataFrame):
            return self.records[name]
        if is_from(self.records, "pandas", "DataFrame"):
            return _from_pandas(self.records[name])
        return _from_list(name, [cells.get(name) for cells in self._cells])

    def tidied(self, name: str | None) -> pl.Series:
        """Return a column as texts with one spelling. Rules share the work."""
        return self.derived("tidy", name, tidy)

    def derived(self, kind: object, name: str | None, make: Callable[[pl.Series], T]) -> T:
        """Return what `make` gives for a column's texts, and work it out only once."""
        if (kind, name) not in self.kept:
            self.kept[kind, name] = make(as_text(self.column(name)))
        return self.kept[kind, name]

    def typed(self) -> Any:
        """Return the records for functions."""
        if not self.types:
            return self.records
        texts = [column for column in self.records if column.dtype == pl.String]
        try:
            return self.records.with_columns(
                as_type(c, self.types[c.name]) for c in texts if c.name in self.types
            )
        except RowError as error:
            raise RowError(self.first_row + error.row, error.problem) from error

    @cached_property
    def _cells(self) -> list[Mapping]:
        return [_record_cells(record, self.text) for record in self.records]


def _record_cells(record: Any, text: str) -> Mapping:
    """Return one record's cells by their columns' names. A string is the column `text`."""
    if isinstance(record, str):
        return {text: record}
    if isinstance(record, dict):
        return record
    for method in ("to_dict", "_asdict", "asDict"):
        if hasattr(record, method):
            return getattr(record, method)()
    return record if isinstance(record, Mapping) else vars(record)


def _from_pandas(column: Any) -> pl.Series:
    is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    if is_numeric or getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(column.name, column, nan_to_null=True)
    return _from_list(column.name, column.to_numpy(object, na_value=None).tolist())


def _from_list(name: str, cells: list) -> pl.Series:
    if not {str, type(None)}.issuperset(map(type, cells)):
        cells = [None if np.ndim(cell) == 0 and is_missing(cell) else cell for cell in cells]
    return pl.Series(name, cells, strict=False)
