"""Converting between labels and probabilities, and filtering aligned arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from freedive.errors import InputError, listing
from freedive.utils.labels import (
    ABSTAIN,
    BLANKS,
    as_array,
    as_column,
    check_same_length,
    encode_labels,
    is_missing,
)

TIE_BREAK_POLICIES = ("abstain", "random", "true-random")


def probs_to_preds(probs: Any, tie_break_policy: str = "random", tol: float = 1e-5) -> np.ndarray:
    """Pick each row's most probable class.

    Parameters
    ----------
    probs : array of shape (rows, classes)
    tie_break_policy : {"random", "true-random", "abstain"}
        "random" picks among tied classes by a hash of the row's position, so it repeats;
        "true-random" picks afresh at each call; "abstain" gives -1.
    tol : float
        Classes nearer than this to the best are tied with it.

    Examples
    --------
    >>> probs_to_preds([[0.1, 0.9], [0.5, 0.5]], tie_break_policy="abstain")
    array([ 1, -1])
    """
    probs = np.asarray(probs, float)
    if probs.ndim != 2 or probs.shape[1] < 2:
        raise InputError(
            f"probs needs a column for each of at least 2 classes, and its shape is {probs.shape}."
        )
    if tie_break_policy not in TIE_BREAK_POLICIES:
        raise InputError(
            f"tie_break_policy is {tie_break_policy!r}, not one of {listing(TIE_BREAK_POLICIES)}."
        )
    preds = probs.argmax(axis=1)
    best = np.take_along_axis(probs, preds[:, None], axis=1)
    if not (finite := np.isfinite(best)).all():
        raise InputError(f"Row {finite.argmin()} of probs is not finite.")
    near = best - probs < tol
    if np.count_nonzero(near) <= len(probs):
        return preds
    n_near = np.einsum("ij->i", near, dtype=np.int32)
    tied = np.flatnonzero(n_near > 1)
    if tie_break_policy == "abstain":
        preds[tied] = ABSTAIN
        return preds
    if tie_break_policy == "random":
        rank = np.array(
            [
                int.from_bytes(hashlib.sha1(b"%d" % row, usedforsecurity=False).digest()) % choices
                for row, choices in zip(tied.tolist(), n_near[tied].tolist(), strict=True)
            ]
        )
    else:
        rank = np.random.default_rng().integers(n_near[tied])
    preds[tied] = (near[tied].cumsum(axis=1) > rank[:, None]).argmax(axis=1)
    return preds


def preds_to_probs(
    preds: Any, num_classes: int, *, classes: Sequence[str] | None = None
) -> np.ndarray:
    """Give each row probability 1 for its class, as an array of shape (rows, num_classes).

    Class names are numbered by `classes`, or else in sorted order.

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
    if num_classes < len(codes):
        return np.eye(num_classes).take(codes, axis=0)
    return (codes[:, None] == np.arange(num_classes)).astype(float)


def to_int_label_array(
    X: Any, flatten_vector: bool = True, *, classes: Sequence[str] | None = None
) -> np.ndarray:
    """Return labels as integers, of shape (rows,) unless `flatten_vector` is False.

    A missing value becomes -1. Class names are numbered by `classes`, or else in sorted order;
    `encode_labels` numbers several columns alike.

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
    abstains = is_missing(label) or label == ABSTAIN
    if column.dtype.kind in "biu":
        return column == (ABSTAIN if abstains else label)
    if column.dtype.kind == "f":
        return (column == ABSTAIN) | np.isnan(column) if abstains else column == label
    cells = column.tolist()
    wanted = (ABSTAIN, *BLANKS) if abstains else (label,)
    matches = {cell for cell in set(cells) if (abstains if is_missing(cell) else cell in wanted)}
    return np.fromiter(map(matches.__contains__, cells), bool, len(cells))
