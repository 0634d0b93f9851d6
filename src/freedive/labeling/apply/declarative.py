"""Firing declarative rules on any collection of records."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from freedive.classes import is_missing
from freedive.labeling.rules import Rule, fire, needed_columns
from freedive.labeling.rules.core import record_cells
from freedive.workers.frames import is_from


def fire_on(rules: Sequence[Rule], data: Any, text: str) -> tuple[np.ndarray, np.ndarray]:
    """Like `fire`, for a pandas frame or a list too. Only the columns in use are converted."""
    if isinstance(data, pl.DataFrame):
        return fire(rules, data, text)
    if is_from(data, "pandas", "DataFrame"):
        available = data.columns.tolist()
        columns = [_from_pandas(data[name]) for name in needed_columns(rules, text, available)]
    else:
        records = [record_cells(record, text) for record in data]
        available = list({name: None for record in records for name in record})
        columns = [
            _from_list(name, [record.get(name) for record in records])
            for name in needed_columns(rules, text, available)
        ]
    return fire(rules, pl.DataFrame(columns, height=len(data)), text, available)


def _from_pandas(column: Any) -> pl.Series:
    is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    if is_numeric or getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(column.name, column, nan_to_null=True)
    return _from_list(column.name, column.to_numpy(object, na_value=None).tolist())


def _from_list(name: str, cells: list) -> pl.Series:
    if not {str, type(None)}.issuperset(map(type, cells)):
        cells = [None if np.ndim(cell) == 0 and is_missing(cell) else cell for cell in cells]
    return pl.Series(name, cells, strict=False)
