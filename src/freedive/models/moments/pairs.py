"""How often each pair of outcomes occurs together, in the form that multiplies fastest."""

from functools import cached_property
from typing import Any

import numpy as np

from freedive.models.moments.device import Device
from freedive.votes import Votes, co_votes, outcome_counts

SMALL = 2**21  # entries of a matrix that is always worth forming
LARGE_TABLE = 2**19  # parameters, from which single precision is worth its speed and memory


class Pairs:
    """The matrix O = X'X / rows, where X has a 1 for each vote.

    With many outcomes O would be far larger than X, so X is kept and applied twice.

    Attributes
    ----------
    coverage : array of shape (outcomes,)
        The diagonal of O.
    dtype
        float64, or float32 where a table of outcomes by classes is large.
    """

    def __init__(self, votes: Votes, device: Device) -> None:
        size, lengths = len(votes.outcomes), np.diff(votes.indptr).astype(float)
        self.votes, self.device = votes, device
        self.dtype = np.float32 if size * votes.outcomes.cardinality > LARGE_TABLE else np.float64
        self._row_work = np.einsum("i,i", lengths, lengths)
        self._formed: Any = None
        if min(self._row_work, size**2) <= max(SMALL, 2 * len(votes.indices)):
            formed = co_votes(votes) / len(votes)
            self.coverage = formed.diagonal()
            self._formed = formed.toarray() if size**2 <= max(8 * formed.nnz, 2**14) else formed
            factors = [self._formed]
        else:
            self.coverage = outcome_counts(votes) / len(votes)
            root = votes.indicator
            root.data = np.full(root.nnz, len(votes) ** -0.5, self.dtype)
            factors = [root, root.T]
        self._factors = [device.put(factor, self.dtype) for factor in factors]

    def __matmul__(self, table: Any) -> Any:
        for factor in self._factors:
            table = factor @ table
        return table

    @cached_property
    def company(self) -> np.ndarray:
        """The mean number of votes on the rows where each outcome occurs."""
        ones = self.device.put(np.ones((len(self.coverage), 1)), self.dtype)
        return self.device.get(self @ ones)[:, 0] / np.maximum(self.coverage, 1e-300)

    def squared_norm(self, weights: np.ndarray) -> float:
        """Return the sum of (weights[i] * O[i, j] * weights[j])^2 over all i and j."""
        if self._formed is not None:
            return float(weights**2 @ (self._formed**2 @ weights**2))
        root = self.votes.indicator
        root.data = weights.astype(self.dtype)[root.indices]
        # X'X and XX' have the same norm. Form the cheaper one, a strip at a time.
        column_work = np.sum((self.coverage * len(self.votes)) ** 2)
        left, right = root, root.T.tocsr()
        if self._row_work < column_work:
            left, right = right, left
        height = max(1, int(left.shape[0] * SMALL / max(min(self._row_work, column_work), 1)))
        strips = (left[top : top + height] @ right for top in range(0, left.shape[0], height))
        return (
            sum(np.square(strip.data, dtype=float).sum() for strip in strips) / len(self.votes) ** 2
        )
