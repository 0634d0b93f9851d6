"""Telling pandas and Polars objects apart without importing either library."""

import sys
from typing import Any

import numpy as np


def is_from(value: object, library: str, *kinds: str) -> bool:
    """Say whether a value is one of a library's named classes. An unimported library has none."""
    module = sys.modules.get(library)
    return module is not None and any(
        isinstance(value, getattr(module, kind, ())) for kind in kinds
    )


def take_rows(data: Any, positions: np.ndarray) -> Any:
    """Select rows by position, never by index label. A frame or a column keeps its type."""
    if is_from(data, "pandas", "DataFrame", "Series", "Index"):
        return data.take(positions)
    if isinstance(data, np.ndarray):
        return data.take(positions, axis=0)
    if hasattr(data, "shape"):
        return data[positions]
    if all(np.isscalar(item) for item in data) and len(set(map(type, data))) == 1:
        return np.array([data[position] for position in positions.tolist()])
    return np.fromiter((data[position] for position in positions.tolist()), object)


def to_pandas(frame: Any, index: Any) -> Any:
    """Convert a Polars frame without PyArrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in frame}, index=index)
