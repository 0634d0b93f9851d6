"""Columns of labels, in whichever library's type they come."""

from typing import Any

import numpy as np

from freedive.errors import InputError

ABSTAIN = -1


def as_column(labels: Any) -> np.ndarray:
    """Return labels of shape (rows,) or (rows, 1) as an array of shape (rows,)."""
    array = as_array(labels)
    if array.ndim != 1 and sum(length != 1 for length in array.shape) > 1:
        raise InputError(f"Labels must be one column, and these have the shape {array.shape}.")
    return array.reshape(-1)


def as_array(labels: Any) -> np.ndarray:
    """Return a list, column or tensor as an array. Numbers beside names stay numbers."""
    array = np.asarray(labels)
    return np.asarray(labels, object) if array.dtype.kind == "U" else array


def factorize(values: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Return codes, with -1 for a missing value, and the distinct values in order of appearance."""
    import pandas as pd

    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        raise InputError(f"Each cell must hold a single value ({error}).") from None
    return codes, distinct.tolist()


def is_missing(value: Any) -> bool:
    """Say whether a value is None, NaN or pandas' NA."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def is_blank(label: Any) -> bool:
    """Say whether a label is an empty text or the -1 that stands for none."""
    return str(label).strip() in ("", "-1", "-1.0")


def is_known(labels: np.ndarray) -> np.ndarray:
    """Say whether each row has a label: a class number, or a flag per class. -1 is unknown."""
    return (labels if labels.ndim == 1 else labels[:, 0]) >= 0


def check_same_length(**columns: Any) -> None:
    """Refuse columns of different lengths. None stands for a column that was not given."""
    lengths = {name: len(column) for name, column in columns.items() if column is not None}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The arguments must have the same number of elements, but {found}.")
