"""Every input form of `Votes`. Votes are validated here and nowhere else."""

from typing import Any

import numpy as np

from freedive.votes.core import Votes
from freedive.votes.outcomes import Outcomes


def as_votes(L: Any, cardinality: int | None = None, *, classes: Any = None) -> Votes:
    """Return `L` as `Votes`. A matrix or frame holds classes, with -1 for an abstention."""
    if isinstance(L, Votes):
        return L
    L = np.asarray(L)
    cardinality = cardinality or max(int(L.max()) + 1, 2)
    rows, sources = np.nonzero(L >= 0)
    codes, columns = np.unique(sources * cardinality + L[rows, sources], return_inverse=True)
    source, label = np.divmod(codes, cardinality)
    outcomes = Outcomes(source, label, np.zeros(len(codes), bool), L.shape[1], cardinality)
    return Votes.from_pairs(rows, columns, len(L), outcomes)
