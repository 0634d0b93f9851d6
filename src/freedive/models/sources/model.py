"""The fitted result: what each vote says about each class."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from freedive.models.sources.sample import softmax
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
        return np.array([self.silent, self.bias]).take(votes.covered.view(np.uint8), axis=0)

    def contributions(self, votes: Votes) -> np.ndarray:
        """Return what each vote adds, of shape (votes, classes), in the order of `indices`."""
        added = self._evidence_of(votes.outcomes)[votes.indices]
        return added if votes.confidence is None else added * votes.confidence[:, None]

    def log_proba(self, votes: Votes) -> np.ndarray:
        """Return the classes' log probabilities, of shape (rows, classes)."""
        return self._predict(votes, _log_softmax)

    def proba(self, votes: Votes) -> np.ndarray:
        """Return the classes' probabilities, of shape (rows, classes)."""
        return self._predict(votes, softmax)

    def _predict(self, votes: Votes, link: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        def finish(sums: np.ndarray) -> np.ndarray:
            return link(np.add(sums.T, self.bias[:, None], order="C")).T

        result = votes.dot(self._evidence_of(votes.outcomes), finish)
        result[np.flatnonzero(~votes.covered)] = link(self.silent.copy())
        return result

    def _evidence_of(self, outcomes: Outcomes) -> np.ndarray:
        """Return `evidence` for another matrix's outcomes.

        An outcome that the fit never saw is worth as much as its source's others are on average,
        or as all outcomes are, if its source never voted.
        """
        if outcomes is self.outcomes:
            return self.evidence
        sources, known = self.outcomes.match(outcomes)
        if (known >= 0).all():
            return self.evidence[known]
        mine = self.outcomes
        margins = np.where(mine.negated, -1, 1) * self.evidence[np.arange(len(mine)), mine.label]
        sums, counts = mine.per_source(np.c_[margins, np.ones(len(mine))]).T
        typical = (margins.sum() + 1) / (len(mine) + 1)
        worth = np.where(counts > 0, sums / np.maximum(counts, 1), typical).clip(0)
        worth = worth[sources[outcomes.source]] * np.where(outcomes.negated, -1, 1)
        named = outcomes.labels_in(mine)[:, None] == np.arange(mine.cardinality)
        evidence = worth[:, None] * np.where(named, 1, -1 / (mine.cardinality - 1))
        evidence[known >= 0] = self.evidence[known[known >= 0]]
        return evidence

    def to_state(self) -> State:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"outcomes": self.outcomes.to_state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a saved model. A `ValueError` means that the state was altered."""
        outcomes = Outcomes.from_state(state["outcomes"])
        self = cls(outcomes, *(state[field.name] for field in fields(cls)[1:]))
        parts = self.evidence, self.bias, self.silent, self.balance
        per_class = np.vstack(parts)
        if (
            per_class.shape != (len(outcomes) + 3, outcomes.cardinality)
            or any(part.dtype.kind != "f" for part in parts)
            or not np.isfinite(per_class).all()
            or not self.bias.shape == self.silent.shape == self.balance.shape == per_class.shape[1:]
            or not self.precision.shape == self.copies.shape == (outcomes.n_sources,)
        ):
            raise ValueError("the source model does not fit its sources and classes")
        return self


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    logits -= logits.max(axis=0)
    return logits - np.log(np.exp(logits).sum(axis=0))
