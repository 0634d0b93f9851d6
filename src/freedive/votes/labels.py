"""Classes as people write them: numbers, names, and blanks for no answer."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from freedive.errors import InputError, listing

MAX_CLASSES = 100_000


def class_numbers(
    values: np.ndarray,
    cardinality: int | None,
    classes: Sequence[str] | None,
    locate: Callable[[int], str],
) -> np.ndarray:
    """Turn a column of class numbers, names and blanks into int64, with -1 for a blank.

    A blank is -1, NaN, None or "". `locate` says where a position is, for the error message.
    """
    if values.dtype.kind in "biuf":
        numbers = values
    else:
        codes, distinct = factorize(values)
        position = {name: number for number, name in enumerate(classes or ())}
        numbers = np.array([*(_number(value, position) for value in distinct), -1], float)[codes]
    if numbers.dtype.kind == "f":
        numbers = np.where(np.isnan(numbers), -1, numbers)
    wrong = (numbers < -1) | (numbers >= (cardinality or MAX_CLASSES))
    if numbers.dtype.kind == "f":
        wrong |= numbers != np.floor(numbers)
    if wrong.any():
        first = int(wrong.argmax())
        value = values[first : first + 1].tolist()[0]
        raise InputError(
            f"{locate(first)}: {value!r} is not a class. {_known(cardinality, classes)}"
        )
    return numbers.astype(np.int64, copy=False)


def factorize(values: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Return a column's distinct values in order of appearance, and codes with -1 for missing."""
    import pandas as pd

    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        raise InputError(f"Each cell must hold a single value ({error}).") from None
    return codes, distinct.tolist()


def _number(value: Any, position: dict[str, int]) -> float:
    """Return a value's class number, or infinity if it has none."""
    if isinstance(value, str):
        return position.get(value, -1 if value in ("", "-1") else np.inf)
    return float(value) if isinstance(value, Real | np.bool_) else np.inf


def _known(cardinality: int | None, classes: Sequence[str] | None) -> str:
    if classes:
        return f"The classes are {listing(classes)}."
    if cardinality is None:
        return f"A class is a whole number from 0 to {MAX_CLASSES - 1:,}, and -1 means none."
    return f"With cardinality {cardinality}, the classes are 0 to {cardinality - 1}, and -1 means none."
