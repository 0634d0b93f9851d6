"""The logits of the rows being fitted, kept beside the weights that give them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp

from freedive.votes import Votes

SILENT, EVERY = -2, -1  # the last two cues


def cues_of(votes: Votes) -> sp.csr_array:
    """Return the votes with two more columns: one for rows with no vote, one for every row."""
    baselines = sp.csr_array(np.c_[~votes.covered, np.ones(len(votes), bool)])
    return sp.hstack([votes.matrix, baselines], format="csr", dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Logits:
    """Each row's logits, in two parts.

    Attributes
    ----------
    cues : sparse matrix of shape (rows, cues)
    evidence : array of shape (cues, classes)
    voted : array of shape (classes, rows)
        The product of those two.
    read : array of shape (classes, rows)
        What the learners add, each row having been held out.
    slopes : list of arrays of shape (columns, classes)
        What gives `read` on new rows, for each learner.
    """

    cues: sp.csr_array
    evidence: np.ndarray
    voted: np.ndarray
    read: np.ndarray
    slopes: list[np.ndarray]

    @classmethod
    def of(
        cls, cues: sp.csr_array, evidence: np.ndarray, read: np.ndarray, slopes: list[np.ndarray]
    ) -> Self:
        voted = np.ascontiguousarray((cues @ evidence.astype(np.float32)).T)
        return cls(cues, evidence, voted, read, slopes)

    @property
    def total(self) -> np.ndarray:
        return self.voted + self.read

    def scaled(self, votes: float, text: float) -> Self:
        """Multiply each part by its factor."""
        slopes = [text * slopes for slopes in self.slopes]
        return type(self)(
            self.cues, votes * self.evidence, votes * self.voted, text * self.read, slopes
        )

    def shifted(self, shift: np.ndarray) -> Self:
        """Add (classes, 1) to every row."""
        evidence = self.evidence.copy()
        evidence[EVERY] += shift[:, 0]
        return replace(self, evidence=evidence, voted=self.voted + shift.astype(np.float32))
