"""The fitted result: what each vote says about each class."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from freedive.storage import State
from freedive.votes import Outcomes, Votes


@dataclass(frozen=True, eq=False)
class SourceModel:
    """A row's logits are a baseline plus the evidence of each of its votes.

    Attributes
    ----------
    outcomes : Outcomes
    evidence : array of shape (outcomes, classes)
        What a vote adds to each class's logit.
    bias, silent : arrays of shape (classes,)
        The baseline of a row with votes, and of a row with none.
    balance : array of shape (classes,)
    precision : array of shape (sources,)
        The estimated share of a source's votes that are right; NaN if it never voted.
    copies : int array of shape (sources,)
        Sources with the same number are copies or near-copies of one another.
    """

    outcomes: Outcomes
    evidence: np.ndarray
    bias: np.ndarray
    silent: np.ndarray
    balance: np.ndarray
    precision: np.ndarray
    copies: np.ndarray

    def baseline(self, votes: Votes) -> np.ndarray:
        """Return the logits before any vote is added, of shape (rows, classes)."""
        return np.where(votes.covered[:, None], self.bias, self.silent)

    def contributions(self, votes: Votes) -> np.ndarray:
        """Return what each vote adds, of shape (votes, classes), in the order of `votes.indices`."""
        added = self._evidence_of(votes.outcomes)[votes.indices]
        return added if votes.confidence is None else added * votes.confidence[:, None]

    def log_proba(self, votes: Votes) -> np.ndarray:
        """Return the classes' log probabilities, of shape (rows, classes)."""
        logits = self.baseline(votes) + votes.dot(self._evidence_of(votes.outcomes))
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def _evidence_of(self, outcomes: Outcomes) -> np.ndarray:
        _, known = self.outcomes.match(outcomes)
        evidence = outcomes.classes.toarray()
        evidence[known >= 0] = self.evidence[known[known >= 0]]
        return evidence

    def to_state(self) -> State:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"outcomes": self.outcomes.to_state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state | {"outcomes": Outcomes.from_state(state["outcomes"])})
