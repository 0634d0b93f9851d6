"""Label a large corpus with an encoder, and embed only what the words leave in doubt."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from freedive.models.schemes import Scheme
from freedive.report.scored import same
from freedive.votes import Votes

CHANGED = 0.01  # the share of the labels that the shortcut may change; about as many gain as lose


@dataclass(frozen=True, eq=False)
class Shortcut:
    """A cascade: a document whose margin without its embedding passes `margin` is not embedded.

    It gets the embedding that its probabilities lead one to expect, by a linear regression.

    Attributes
    ----------
    margin : float
    mean : array of shape (features,)
    slopes : array of shape (classes + 1, features)
    """

    margin: float
    mean: np.ndarray
    slopes: np.ndarray

    @classmethod
    def fit(
        cls, model: Any, scheme: Scheme, votes: Votes, vectors: Any, embeddings: np.ndarray
    ) -> Self:
        """Find the lowest margin that changes few enough of the sample's labels."""
        mean = embeddings.mean(axis=0)
        plain = model.predict_proba(votes, vectors, np.broadcast_to(mean, embeddings.shape))
        given = np.c_[plain, np.ones(len(plain))].astype(np.float32)
        slopes = np.linalg.solve(
            given.T @ given + np.eye(given.shape[1]), given.T @ (embeddings - mean)
        )
        full, short = (
            scheme.decide(model, model.predict_proba(votes, vectors, features))
            for features in (embeddings, (mean + given @ slopes).astype(np.float32))
        )
        changed = np.sort(scheme.margin(plain)[~same(full, short)])[::-1]
        allowed = int(CHANGED * len(plain))
        return cls(float(changed[allowed]) if allowed < len(changed) else 0.0, mean, slopes)

    def guess(
        self, model: Any, scheme: Scheme, votes: Votes, vectors: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return some documents' expected embeddings, and the rows that need their own."""
        plain = model.predict_proba(votes, vectors, np.tile(self.mean, (len(votes), 1)))
        expected = self.mean + np.c_[plain, np.ones(len(plain))] @ self.slopes
        return expected.astype(np.float32), np.flatnonzero(scheme.margin(plain) <= self.margin)
