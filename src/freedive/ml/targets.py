"""Decide what label values mean: the task, the classes, and the rows without a label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from freedive.classes import Classes, factorize, is_blank
from freedive.errors import InputError, listing

# A pair of classes that makes a task binary, as lower-case text, and its positive class.
TRUTH_VALUES = ({"0", "1"}, {"false", "true"})
POSITIVE = ("1", "true")


class Target(NamedTuple):
    """What a classifier is to learn.

    `values` has the shape (labelled rows,) for one label, and (labelled rows, labels) for several.
    """

    task: str
    classes: tuple[Any, ...]
    positive: Any
    labelled: np.ndarray
    values: np.ndarray
    weights: np.ndarray | None = None


def read_target(labels: Any, n_names: int, classes: Sequence[Any] | None, positive: Any) -> Target:
    """Interpret classes or probabilities, of shape (rows,) or (rows, columns)."""
    table = np.array(labels, dtype=object)
    if table.ndim not in (1, 2) or any(np.ndim(cell) for cell in _distinct_kinds(table)):
        raise InputError("labels must hold one value, or one row of equal length, per document.")
    table = table[:, None] if table.ndim == 1 else table
    labelled = _respell(table, classes)
    values = np.array(table[labelled].tolist()).reshape(-1, table.shape[1])
    weights = None
    if values.dtype.kind == "f":
        shares = n_names == 1 < table.shape[1] and np.allclose(values.sum(axis=1), 1, atol=0.02)
        if shares or (values % 1).any():
            decided, values, weights = _most_probable(values, n_names, classes)
            labelled[labelled] = decided
        else:
            values = values.astype(int)  # a column with gaps holds whole numbers as floats
    if values.shape[1] != n_names:
        raise InputError(
            f"labels has {values.shape[1]} columns, but label_names has {n_names} names. "
            "Give one name for each column."
        )
    if values.dtype == object:
        values = values.astype(str)
    values = values[:, 0] if n_names == 1 else values
    found = np.unique(values).tolist()
    if classes is not None and (stray := [value for value in found if value not in classes]):
        raise InputError(f"The labels {listing(stray)} are not among {listing(classes)}.")
    known = tuple(found if classes is None else classes)
    task, positive = decide_task(known, n_names, positive)
    if task == "multilabel":
        values, positive = (values == positive).astype(int), 1
        known = (0, 1)
    return Target(task, known, positive, labelled, values, weights)


def decide_task(classes: Sequence[Any], n_names: int, positive: Any) -> tuple[str, Any]:
    """Return the task, and its positive class unless it is multiclass."""
    if positive is not None:
        if positive not in classes or len(classes) != 2:
            raise InputError(f"positive must be one of two classes; they are {listing(classes)}.")
    else:
        words = {str(value).lower(): value for value in classes}
        if len(words) < len(classes) or not any(set(words) <= pair for pair in TRUTH_VALUES):
            return "multiclass", None
        positive = next((words[word] for word in POSITIVE if word in words), None)
    return ("binary" if n_names == 1 else "multilabel"), positive


def _distinct_kinds(table: np.ndarray) -> list[Any]:
    return list({type(cell): cell for cell in table.flat}.values())


def _respell(table: np.ndarray, classes: Sequence[Any] | None) -> np.ndarray:
    """Give each class one spelling, and return which rows have a label in every column."""
    codes, distinct = factorize(table.ravel())
    names = [label for label in distinct if isinstance(label, str)]
    known = Classes.among(names) if classes is None else Classes(classes)
    blank = [is_blank(x) and (classes is None or known.find(x) is None) for x in distinct]
    for code, label in enumerate(distinct):
        if isinstance(label, str) and (at := known.find(label)) is not None and known[at] != label:
            table[(codes == code).reshape(table.shape)] = known[at]
    return ~np.array([*blank, True])[codes].reshape(table.shape).any(axis=1)


def _most_probable(
    proba: np.ndarray, n_names: int, classes: Sequence[Any] | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return which rows have a most probable class, and their classes and probabilities."""
    if not ((proba >= 0) & (proba <= 1 + 1e-6)).all():
        raise InputError(
            "labels holds fractions outside 0 to 1, which are neither classes nor probabilities. "
            "Regression is not supported: sort the values into classes first."
        )
    if n_names > 1:
        decided = (proba != 0.5).any(axis=1)
        best, weights = (proba > 0.5).astype(int), np.maximum(proba, 1 - proba).mean(axis=1)
        return decided, best[decided], weights[decided]
    if proba.shape[1] == 1:
        proba = np.hstack([1 - proba, proba])
    if not np.allclose(proba.sum(axis=1), 1, atol=0.02):
        raise InputError(
            "With one label name, each row of probabilities must sum to 1. "
            "For independent labels, give one name for each column."
        )
    names = np.arange(proba.shape[1]) if classes is None else np.array(classes)
    if len(names) != proba.shape[1]:
        raise InputError(
            f"There are {len(names)} classes but {proba.shape[1]} probabilities a row."
        )
    top = proba.max(axis=1)
    decided = np.isclose(proba, top[:, None], rtol=1e-9, atol=0).sum(axis=1) == 1
    return decided, names[proba.argmax(axis=1)][decided, None], top[decided]
