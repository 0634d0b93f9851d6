"""The one class encoder: from class numbers, names and blanks to integers."""

import re
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from freedive.classes.columns import ABSTAIN, as_column, factorize, is_blank
from freedive.classes.names import Classes
from freedive.errors import InputError, did_you_mean, listing

MAX_CLASSES = 100_000
NUMERAL = re.compile(r"\s*-?[0-9]+(\.[0-9]*)?\s*")

Locate = Callable[[int], str]  # says where a position is, for a message
Names = tuple[Any, ...] | None


def encode_labels(
    *columns: Any, classes: Sequence[str] | None = None, extend: bool = False
) -> tuple[list[np.ndarray], Names]:
    """Turn columns of class numbers or names into integer arrays with one shared numbering.

    Parameters
    ----------
    *columns : lists, arrays or columns
        A missing value, "" or -1 becomes -1. Names match as in `Classes`.
    classes : sequence of str, optional
        The names in order. By default, those of all the columns, sorted.
    extend : bool
        Whether other names are numbered after `classes`, in place of being refused.

    Returns
    -------
    codes : list of int arrays of shape (rows,), one per column
    classes : tuple of str, or None where no name was met or given

    Examples
    --------
    >>> encode_labels(["spam", "ham"], ["Spam", None])
    ([array([1, 0]), array([ 1, -1])], ('ham', 'spam'))
    """
    arrays = [_Labels(as_column(column)) for column in columns]
    known = Classes(() if classes is None else classes)
    if classes is None or extend:
        others = [name for array in arrays for name in array.names if known.find(name) is None]
        known = Classes(known + Classes.among(others))
    if classes is None and known and any(array.has_numbers for array in arrays):
        raise _mixed(known)
    codes = [array.numbers(known, "Row {}".format, None) for array in arrays]
    return codes, known or None


def read_classes(
    values: np.ndarray, cardinality: int | None, classes: Names, locate: Locate
) -> tuple[np.ndarray, Names]:
    """Return `class_numbers` and the class names: as given, or else from `values`, sorted."""
    labels = _Labels(values)
    if classes is None and not all(map(NUMERAL.fullmatch, labels.names)):
        classes = Classes.among(labels.names)
        if labels.has_numbers:
            raise _mixed(classes)
        if len(classes) != (cardinality or max(len(classes), 2)):
            raise InputError(
                f"The votes name {len(classes):,} classes where {cardinality or 'at least 2'} are "
                f"expected: {listing(classes)}. Correct the cardinality, or list the classes in "
                "order with freedive.votes.as_votes(L, classes=[...])."
            )
        check_classes(len(classes))
    return labels.numbers(Classes(classes or ()), locate, cardinality or MAX_CLASSES), classes


def class_numbers(
    values: np.ndarray, cardinality: int | None, classes: Names, locate: Locate
) -> np.ndarray:
    """Turn votes for known classes into int64, with -1 for a blank.

    Votes are often read from text files, so a numeral that is no class's name is a class number.
    """
    return _Labels(values).numbers(Classes(classes or ()), locate, cardinality or MAX_CLASSES)


def check_classes(cardinality: Any, classes: Sequence[Any] | None = None) -> tuple[Any, Names]:
    """Return the number of classes and their names, either of which may be unknown."""
    names = None if classes is None else tuple(map(int if are_numbers(classes) else str, classes))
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


def are_numbers(classes: Sequence[Any] | None) -> bool:
    """Say whether classes are listed as numbers. Among [1, 2, 3], 1 is a name, not a position."""
    return classes is not None and {isinstance(name, Integral) for name in classes} == {True}


class _Labels:
    """One column of labels. Unless they are all numbers, each distinct one is read once."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.codes: np.ndarray | None = None
        self.distinct: list[Any] = []
        if values.dtype.kind not in "biuf":
            self.codes, self.distinct = factorize(values)
        self.names = [x for x in self.distinct if isinstance(x, str) and not is_blank(x)]

    @property
    def has_numbers(self) -> bool:
        if self.codes is None:
            return bool(((self.values != ABSTAIN) & (self.values == self.values)).any())
        return any(not isinstance(label, str) and label != ABSTAIN for label in self.distinct)

    def numbers(self, classes: Classes, locate: Locate, limit: int | None) -> np.ndarray:
        """Return the class numbers. Votes have a `limit`; other labels may be any whole number."""
        numbers, codes, distinct = self.values, self.codes, self.distinct
        by_name = are_numbers(classes)
        if by_name and codes is None:
            codes, distinct = factorize(numbers)
        if codes is not None:
            table = [_number(label, classes, by_name, limit is not None) for label in distinct]
            numbers = np.array([*table, ABSTAIN], float)[codes]
        wrong = np.zeros(1, bool)
        if numbers.dtype.kind == "f":
            numbers = np.where(np.isnan(numbers), ABSTAIN, numbers)
            wrong = (numbers != np.floor(numbers)) | np.isinf(numbers)
        if limit is not None:
            wrong = wrong | (numbers < ABSTAIN) | (numbers >= limit)
        if wrong.any():
            first = int(wrong.argmax())
            (label,) = self.values[first : first + 1].tolist()
            hint = _hint(label, classes, limit)
            raise InputError(f"{locate(first)}: {label!r} is not a class. {hint}")
        return numbers.astype(np.int64, copy=False)


def _number(label: Any, classes: Classes, by_name: bool, numerals: bool) -> float:
    """Return a label's class number, or infinity if it has none."""
    is_text = isinstance(label, str)
    if (is_text or by_name) and (found := classes.find(label)) is not None:
        return found
    if is_blank(label):
        return ABSTAIN
    is_number = (
        numerals and NUMERAL.fullmatch(label) if is_text else isinstance(label, Real | np.bool_)
    )
    return float(label) if is_number and not by_name else np.inf


def _hint(label: Any, classes: Classes, limit: int | None) -> str:
    if classes:
        return f"The classes are {listing(classes)}.{did_you_mean(str(label), map(str, classes))}"
    if limit is None:
        return "A class is a name or an integer. For probabilities, use probs_to_preds first."
    if limit == MAX_CLASSES:
        return f"A class is a whole number from 0 to {limit - 1:,}, and -1 means none."
    return f"With cardinality {limit}, they are 0 to {limit - 1}, and -1 means none."


def _mixed(names: Sequence[str]) -> InputError:
    return InputError(
        f"The labels mix class names with numbers. Pass classes= with {listing(names)} in order, "
        "to say which name each number stands for."
    )
