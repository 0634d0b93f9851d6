"""Reading labels, as class numbers or names, from any kind of column."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from freedive.errors import InputError, did_you_mean, listing
from freedive.utils.frames import is_from

ABSTAIN = -1
BLANKS = ("-1", "")  # how a column of strings holds an abstention


def as_column(labels: Any) -> np.ndarray:
    """Return labels of shape (rows,) or (rows, 1) as an array of shape (rows,)."""
    array = as_array(labels)
    if array.ndim != 1 and sum(length != 1 for length in array.shape) > 1:
        raise InputError(f"Labels must be one column, and these have the shape {array.shape}.")
    return array.reshape(-1)


def as_array(labels: Any) -> np.ndarray:
    """Return a list, column or tensor as an array. Numbers beside names stay numbers."""
    if isinstance(labels, list | tuple) and labels and isinstance(labels[0], str):
        return np.array(labels, object)
    array = np.asarray(labels)
    is_text = array.dtype.kind == "U" and isinstance(labels, list | tuple)
    return np.array(labels, object) if is_text else array


def is_missing(label: Any) -> bool:
    """Say whether a value is None, NaN or pandas' NA."""
    return label is None or is_from(label, "pandas.api.typing", "NAType") or bool(label != label)


def is_known(labels: np.ndarray) -> np.ndarray:
    """Say whether each row has a label: a class number, or a flag per class. -1 is unknown."""
    return (labels if labels.ndim == 1 else labels[:, 0]) >= 0


def check_same_length(**columns: Any) -> None:
    """Refuse columns of different lengths. None stands for a column that was not given."""
    lengths = {name: len(column) for name, column in columns.items() if column is not None}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The arguments must have the same number of elements, but {found}.")


def encode_labels(
    *columns: Any, classes: Sequence[str] | None = None, extend: bool = False
) -> tuple[list[np.ndarray], tuple[str, ...] | None]:
    """Turn columns of class numbers or names into integer arrays with one shared numbering.

    A missing value becomes -1. A name becomes its position in `classes`, which defaults to the
    sorted names of all the columns. With `extend`, other names are numbered after `classes`.

    Returns
    -------
    codes : list of int arrays of shape (rows,), one per column
    classes : tuple of str, or None where no name was met or given

    Examples
    --------
    >>> encode_labels(["spam", "ham"], ["spam", None])
    ([array([1, 0]), array([ 1, -1])], ('ham', 'spam'))
    """
    arrays = [as_column(column) for column in columns]
    cells = {i: array.tolist() for i, array in enumerate(arrays) if array.dtype.kind not in "biuf"}
    distinct = set().union(*cells.values())
    names = {label for label in distinct if isinstance(label, str) and label not in BLANKS}
    order = int if all(name.isdecimal() for name in names) else None
    known = tuple(sorted(map(str, names), key=order) if classes is None else classes)
    unknown = sorted(names - set(known))
    if extend:
        known += tuple(unknown)
    elif unknown:
        raise InputError(
            f"{unknown[0]!r} is not among the classes {listing(known)}."
            + did_you_mean(unknown[0], map(str, known))
        )
    code = {label: _class_number(label) for label in distinct - names}
    codes = {i: _whole_numbers(array) for i, array in enumerate(arrays) if i not in cells}
    if names and classes is None:
        numbers = [*codes.values(), np.array([*code.values()])]
        if any((column != ABSTAIN).any() for column in numbers):
            raise InputError(
                f"The labels mix class numbers with the names {listing(known)}. "
                "Pass classes= to say which name each number stands for."
            )
    code.update({name: position for position, name in enumerate(known) if name in names})
    for i, labels in cells.items():
        codes[i] = np.fromiter(map(code.__getitem__, labels), np.int64, len(labels))
    return [codes[i] for i in range(len(arrays))], known or None


def _class_number(label: Any) -> int:
    if is_missing(label) or label in BLANKS:
        return ABSTAIN
    number = np.array([label])
    if number.dtype.kind not in "biuf":
        raise InputError(f"A label is a class number or a class name, and {label!r} is neither.")
    return int(_whole_numbers(number)[0])


def _whole_numbers(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), ABSTAIN, array)
        if (odd := (array != np.floor(array)) | np.isinf(array)).any():
            raise InputError(
                f"The labels hold the non-integer value {array[odd][0]}. "
                "To turn probabilities into labels, use probs_to_preds."
            )
    return array.astype(np.int64, copy=False)
