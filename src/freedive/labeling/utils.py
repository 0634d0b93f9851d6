"""Keeping the rows that have a vote."""

from typing import Any

import numpy as np

from freedive.utils.frames import take_rows
from freedive.utils.labels import check_same_length
from freedive.votes import as_votes


def filter_unlabeled_dataframe(X: Any, y: Any, L: Any) -> tuple[Any, Any]:
    """Return the rows of `X` (a frame) and `y` (labels or probabilities) on which `L` has a vote.

    Examples
    --------
    >>> filter_unlabeled_dataframe(np.array(["a", "b"]), [1, 0], [[1, -1], [-1, -1]])
    (array(['a'], dtype='<U1'), array([1]))
    """
    votes = as_votes(L)
    check_same_length(X=X, y=y, L=votes)
    rows = np.flatnonzero(votes.covered)
    return take_rows(X, rows), take_rows(np.asarray(y) if isinstance(y, list) else y, rows)
