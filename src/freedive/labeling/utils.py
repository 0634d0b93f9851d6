"""Keeping the rows that have a vote."""

from typing import Any

import numpy as np

from freedive.classes import ABSTAIN, check_same_length
from freedive.workers.frames import take_rows


def filter_unlabeled_dataframe(X: Any, y: Any, L: Any) -> tuple[Any, Any]:
    """Keep the rows that have a vote.

    Parameters
    ----------
    X : frame, column or array
    y : labels or probabilities
    L : votes in any form that `as_votes` takes

    Returns
    -------
    The rows of `X`, and those of `y`.

    Examples
    --------
    >>> filter_unlabeled_dataframe(np.array(["a", "b"]), [1, 0], [[1, -1], [-1, -1]])
    (array(['a'], dtype='<U1'), array([1]))
    """
    covered = _covered(L)
    check_same_length(X=X, y=y, L=covered)
    rows = np.flatnonzero(covered)
    return take_rows(X, rows), take_rows(np.asarray(y) if isinstance(y, list) else y, rows)


def _covered(L: Any) -> np.ndarray:
    is_matrix = isinstance(L, np.ndarray) and L.ndim == 2 and L.dtype == np.int64
    if is_matrix and L.min(initial=0) >= ABSTAIN:
        # An applier's result needs no conversion: only a row of abstentions has this sum.
        return np.einsum("ij->i", L) > -L.shape[1]
    from freedive.votes import as_votes

    return as_votes(L).covered
