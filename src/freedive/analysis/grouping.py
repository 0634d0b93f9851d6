"""Numbering the combinations of labels that rows hold, in linear time."""

import numpy as np

# Up to this many possible values, a table with a place for each is cheaper than a sort.
TABLE_SIZE = 1 << 16


def number_values(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ascending values that include all of a column's, and each row's place among them."""
    if len(column):
        low, high = int(column.min()), int(column.max())
        if high - low < max(256, min(len(column), TABLE_SIZE)):
            return np.arange(low, high + 1), column - low if low else column
    return np.unique(column, return_inverse=True)


def number_combinations(columns: list[np.ndarray]) -> tuple[np.ndarray, int]:
    """Number rows so that equal rows get equal numbers, and return a bound on those numbers."""
    values, key = number_values(columns[0])
    size = len(values)
    for column in columns[1:]:
        values, place = number_values(column)
        key = key * len(values)
        key += place
        size *= len(values)
        if size > TABLE_SIZE:
            values, key = np.unique(key, return_inverse=True)
            size = len(values)
    return key, size
