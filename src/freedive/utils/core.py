"""Converting between labels and probabilities, and filtering aligned arrays."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from freedive.classes import (
    ABSTAIN,
    as_array,
    as_column,
    check_same_length,
    encode_labels,
    factorize,
    is_missing,
    probs_to_preds,
)
from freedive.errors import InputError, listing

__all__ = [
    "encode_labels",
    "filter_labels",
    "preds_to_probs",
    "probs_to_preds",
    "to_int_label_array",
]


def preds_to_probs(
    preds: Any, num_classes: int, *, classes: Sequence[str] | None = None
) -> np.ndarray:
    """Give each row probability 1 for its class.

    Parameters
    ----------
    preds : column of class numbers or names
    num_classes : int
    classes : sequence of str, optional
        The class names in order; by default, sorted.

    Returns
    -------
    array of shape (rows, num_classes)

    Examples
    --------
    >>> preds_to_probs([1, 0], 2)
    array([[0., 1.],
           [1., 0.]])
    """
    (codes,), names = encode_labels(preds, classes=classes)
    if names is not None and len(names) != num_classes:
        raise InputError(
            f"num_classes is {num_classes}, but the classes are {listing(names)}. "
            "Pass them all as classes=."
        )
    if len(codes) and (codes.min() < 0 or codes.max() >= num_classes):
        row = ((codes < 0) | (codes >= num_classes)).argmax()
        raise InputError(
            f"Row {row} has the label {codes[row]}, and only the classes 0 to {num_classes - 1} "
            "have probabilities. Filter out abstentions first."
        )
    return (codes[:, None] == np.arange(num_classes)).astype(float)


def to_int_label_array(
    X: Any, flatten_vector: bool = True, *, classes: Sequence[str] | None = None
) -> np.ndarray:
    """Turn labels into integers. `encode_labels` numbers several columns alike.

    Parameters
    ----------
    X : class numbers or names
        A missing value becomes -1.
    flatten_vector : bool
        Whether `X` must be one column, which gets the shape (rows,).
    classes : sequence of str, optional
        The class names in order; by default, sorted.

    Returns
    -------
    int array

    Examples
    --------
    >>> to_int_label_array([[1.0], [0.0]])
    array([1, 0])
    """
    array = as_column(X) if flatten_vector else as_array(X)
    (codes,), _ = encode_labels(array.reshape(-1), classes=classes)
    return (codes.copy() if np.may_share_memory(codes, array) else codes).reshape(array.shape)


def filter_labels(
    label_dict: Mapping[str, Any], filter_dict: Mapping[str, Sequence[Any]]
) -> dict[str, Any]:
    """Drop, from every array, each row where some array holds one of its unwanted labels.

    Parameters
    ----------
    label_dict : dict of name to array or None
        Arrays of one length.
    filter_dict : dict of name to list of labels
        The unwanted labels of some of those arrays. -1 also matches a missing value.

    Returns
    -------
    dict of name to array or None

    Examples
    --------
    >>> filter_labels({"golds": [1, -1, 0], "preds": [1, 1, 1]}, {"golds": [-1]})
    {'golds': array([1, 0]), 'preds': array([1, 1])}
    """
    if unknown := set(filter_dict) - set(label_dict):
        raise InputError(f"filter_dict has {listing(unknown)}, and not {listing(label_dict)}.")
    arrays = {name: as_array(labels) for name, labels in label_dict.items() if labels is not None}
    check_same_length(**arrays)
    unwanted = [
        _equals(as_column(arrays[name]), label)
        for name, labels in filter_dict.items()
        if name in arrays
        for label in labels
    ]
    if unwanted:
        kept = np.flatnonzero(~reduce(np.logical_or, unwanted))
        arrays = {name: array.take(kept, axis=0) for name, array in arrays.items()}
    return {name: arrays.get(name) for name in label_dict}


def _equals(column: np.ndarray, label: Any) -> np.ndarray:
    if column.dtype.kind in "biuf" and not (is_missing(label) or label == ABSTAIN):
        return column == label
    if column.dtype.kind in "biuf":
        return (column == ABSTAIN) | (column != column)
    codes, distinct = factorize(column)
    wanted = (ABSTAIN, "-1", "") if is_missing(label) or label == ABSTAIN else (label,)
    return np.array([*(cell in wanted for cell in distinct), ABSTAIN in wanted])[codes]
