"""From probabilities to classes."""

import hashlib
from typing import Any

import numpy as np

from freedive.classes.columns import ABSTAIN
from freedive.errors import InputError, listing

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

    Returns
    -------
    int array of shape (rows,)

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
