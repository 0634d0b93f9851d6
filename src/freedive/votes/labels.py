"""Classes as people write them: numbers, names, and blanks for no answer."""

import re
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from freedive.errors import InputError, listing

MAX_CLASSES = 100_000
Locate = Callable[[int], str]
Names = tuple[str, ...] | None


def check_classes(cardinality: Any, classes: Sequence[str] | None = None) -> tuple[Any, Names]:
    """Return the number of classes and their names, either of which may be unknown."""
    names = None if classes is None else tuple(map(str, classes))
    if names is not None:
        if len(set(names)) < len(names) or cardinality not in (None, len(names)):
            wanted = cardinality or len(names)
            raise InputError(f"classes must be {wanted} different names, not {listing(names)}.")
        cardinality = len(names)
    if cardinality is None:
        return None, None
    if not isinstance(cardinality, Integral) or not 2 <= int(cardinality) <= MAX_CLASSES:
        raise InputError(
            f"cardinality is the number of classes, from 2 to {MAX_CLASSES:,}, not {cardinality!r}."
        )
    return int(cardinality), names


def class_numbers(
    values: np.ndarray, cardinality: int | None, classes: Names, locate: Locate
) -> np.ndarray:
    """Turn a column of class numbers, names and blanks into int64, with -1 for a blank.

    A blank is -1, NaN, None or "". `locate` says where a position is, for the error message.
    """
    return read_classes(values, cardinality, classes, locate, infer=False)[0]


def read_classes(
    values: np.ndarray, cardinality: int | None, classes: Names, locate: Locate, infer: bool = True
) -> tuple[np.ndarray, Names]:
    """Return `class_numbers` and the class names: as given, or else from `values`, sorted."""
    numbers = values
    if values.dtype.kind not in "biuf":
        codes, distinct = factorize(values)
        if infer and classes is None:
            classes = _infer_names(distinct, cardinality)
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
        known = _known(cardinality, classes)
        raise InputError(f"{locate(first)}: {value!r} is not a class. {known}")
    return numbers.astype(np.int64, copy=False), classes


def factorize(values: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Return codes, with -1 for a missing value, and the distinct values in order of appearance."""
    import pandas as pd

    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        raise InputError(f"Each cell must hold a single value ({error}).") from None
    return codes, distinct.tolist()


def _infer_names(distinct: list[Any], cardinality: int | None) -> Names:
    votes = [value for value in distinct if _number(value, {}) != -1]
    names = sorted(value for value in votes if isinstance(value, str))
    if all(_number(name, {}) != np.inf for name in names):
        return None
    if len(names) < len(votes):
        problem = "mix class names with numbers"
    elif len(names) != (cardinality or max(len(names), 2)):
        problem = f"name {len(names):,} classes where {cardinality or 'at least 2'} are expected"
    else:
        return check_classes(None, names)[1]
    raise InputError(
        f"The votes {problem}: {listing(votes)}. Correct the cardinality, or list the classes "
        "in order with freedive.votes.as_votes(L, classes=[...])."
    )


def _number(value: Any, position: dict[str, int]) -> float:
    """Return a value's class number, or infinity if it has none."""
    if not isinstance(value, str):
        return float(value) if isinstance(value, Real | np.bool_) else np.inf
    if value in position or not value.strip():
        return position.get(value, -1)
    return float(value) if re.fullmatch(r"\s*-?[0-9]+(\.[0-9]*)?\s*", value) else np.inf


def _known(cardinality: int | None, classes: Names) -> str:
    if classes:
        return f"The classes are {listing(classes)}."
    if cardinality is None:
        return f"A class is a whole number from 0 to {MAX_CLASSES - 1:,}, and -1 means none."
    return f"With cardinality {cardinality}, they are 0 to {cardinality - 1}, and -1 means none."
