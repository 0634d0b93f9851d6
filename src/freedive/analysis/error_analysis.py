"""Finding the rows that have a combination of labels."""

import logging
from typing import Any

import numpy as np
import polars as pl

from freedive.classes import ABSTAIN, Classes, check_same_length, encode_labels
from freedive.errors import InputError
from freedive.workers.frames import take_rows

logger = logging.getLogger(__name__)


def get_label_buckets(*y: Any) -> dict[tuple[Any, ...], np.ndarray]:
    """Group row positions by the labels that each column gives the row.

    Parameters
    ----------
    *y : columns of class numbers or names
        A missing value is -1 in the keys.

    Returns
    -------
    dict of tuple of labels to int array
        Only the combinations that occur, in the order of their first rows.

    Examples
    --------
    >>> get_label_buckets([1, 0, 1], [1, 1, 1])
    {(1, 1): array([0, 2]), (0, 1): array([1])}
    """
    columns, names = _read(y)
    frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    buckets = {}
    for codes, rows in frame.with_row_index().group_by(frame.columns, maintain_order=True):
        key = (
            c if known is None or c == ABSTAIN else known[c]
            for c, known in zip(codes, names, strict=True)
        )
        buckets[tuple(key)] = rows["index"].to_numpy().astype(np.int64)
    return buckets


def get_label_instances(bucket: tuple[Any, ...], x: Any, *y: Any) -> Any:
    """Return the rows of `x`, by position, where the columns `y` have the labels in `bucket`.

    Parameters
    ----------
    bucket : tuple with a label for each of `y`
    x : list, array, or pandas or Polars frame or column
    *y : columns of class numbers or names

    Returns
    -------
    The rows, of the type of `x`. A list gives an array.

    Examples
    --------
    >>> get_label_instances((1, 0), np.array(["a", "b", "c"]), [1, 1, 0], [1, 0, 0])
    array(['b'], dtype='<U1')
    """
    if len(bucket) != len(y):
        raise InputError(f"bucket has {len(bucket)} labels, for {len(y)} columns of labels.")
    columns, names = _read(y)
    check_same_length(x=x, y=columns[0])
    found = np.ones(len(columns[0]), bool)
    for label, column, known in zip(bucket, columns, names, strict=True):
        if (position := Classes(known or ()).find(label)) is not None:
            found &= column == position
        elif label in (None, ABSTAIN):
            found &= column == ABSTAIN
        else:
            found &= known is None and column == label
    if not found.any():
        logger.warning("No row has the labels %s.", bucket)
    return take_rows(x, np.flatnonzero(found))


def _read(y: tuple[Any, ...]) -> tuple[list[np.ndarray], list[tuple[str, ...] | None]]:
    if not y:
        raise InputError("Give at least one column of labels.")
    encoded = [encode_labels(column) for column in y]
    columns = [codes[0] for codes, _ in encoded]
    if len(set(lengths := list(map(len, columns)))) > 1:
        raise InputError(f"Arrays must all have the same number of elements, not {lengths}.")
    return columns, [names for _, names in encoded]
