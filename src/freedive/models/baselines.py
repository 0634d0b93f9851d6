"""Label models that learn nothing from the votes, to measure the others against."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from freedive.classes import check_classes
from freedive.errors import InputError
from freedive.models.base import BaseLabeler
from freedive.models.checks import check_balance, check_number
from freedive.storage import State
from freedive.votes import Outcomes, Votes, as_votes


class _Baseline(BaseLabeler):
    def __init__(self, cardinality: int = 2, *, verbose: bool = False) -> None:
        """Take the number of classes. `verbose` is as in `LabelModel`; a baseline logs nothing."""
        self.cardinality = check_classes(cardinality)[0]

    def fit(self, L: Any) -> None:
        """Note the votes' class names, to read later votes by. There is nothing else to fit."""
        self.outcomes_ = replace(as_votes(L, self.cardinality).outcomes, source_names=None)

    def to_state(self) -> State:
        outcomes = None if self.outcomes_ is None else self.outcomes_.to_state()
        return {"cardinality": self.cardinality, "outcomes": outcomes}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(state["cardinality"])
        if state["outcomes"] is not None:
            model.outcomes_ = Outcomes.from_state(state["outcomes"])
        return model


class MajorityLabelVoter(_Baseline):
    """Give each row the class with the most votes. Tied classes share the probability.

    Examples
    --------
    >>> MajorityLabelVoter().predict_proba([[1, 1, 0], [0, 1, -1]]).tolist()
    [[0.0, 1.0], [0.5, 0.5]]
    """

    def predict_proba(self, L: Any) -> np.ndarray:
        """Return each row's class probabilities, of shape (rows, classes)."""
        return self._read(L).counts(_share_among_best)


class MajorityClassVoter(_Baseline):
    """Give every row the most common class, whatever the votes.

    Examples
    --------
    >>> voter = MajorityClassVoter()
    >>> voter.fit(balance=[0.2, 0.8])
    >>> voter.predict([[0, 0], [-1, -1]])
    array([1, 1])
    """

    balance: np.ndarray | None = None

    def fit(self, balance: Any, *args: Any) -> None:
        """Set the class balance, as shares or counts. Votes that follow it are not read."""
        self.balance = check_balance(balance, self.cardinality, name="balance", allow_zero=True)

    def predict_proba(self, L: Any) -> np.ndarray:
        """Return each row's class probabilities, of shape (rows, classes)."""
        if self.balance is None:
            raise InputError("This MajorityClassVoter is not fitted yet. Call fit(balance) first.")
        return np.tile(_share_among_best(self.balance[None]), (len(self._read(L)), 1))

    def to_state(self) -> State:
        return {"cardinality": self.cardinality, "balance": self.balance}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(state["cardinality"])
        if state["balance"] is not None:
            model.fit(state["balance"])
        return model

    def _has_evidence(self, votes: Votes, **inputs: Any) -> bool:
        return True


class RandomVoter(_Baseline):
    """Give every row random probabilities, whatever the votes.

    With a `random_state`, every call draws the same numbers.

    Examples
    --------
    >>> RandomVoter(cardinality=3).predict_proba([[0, 1], [-1, -1]]).shape
    (2, 3)
    """

    def __init__(
        self, cardinality: int = 2, *, verbose: bool = False, random_state: int | None = None
    ) -> None:
        super().__init__(cardinality, verbose=verbose)
        self.random_state = _check_seed(random_state)

    def predict_proba(self, L: Any) -> np.ndarray:
        """Return each row's class probabilities, of shape (rows, classes)."""
        votes = self._read(L)
        shape = len(votes), votes.outcomes.cardinality
        proba = np.random.default_rng(self.random_state).random(shape)
        proba /= np.einsum("ij->i", proba)[:, None]
        return proba

    def to_state(self) -> State:
        return super().to_state() | {"random_state": self.random_state}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = super().from_state(state)
        model.random_state = _check_seed(state["random_state"])
        return model

    def _has_evidence(self, votes: Votes, **inputs: Any) -> bool:
        return True


def _check_seed(seed: int | None) -> int | None:
    if seed is not None:
        check_number("random_state", seed, whole=True)
    return seed


def _share_among_best(counts: np.ndarray) -> np.ndarray:
    by_class = np.ascontiguousarray(counts.T)  # NumPy reduces short rows slowly
    top = by_class.max(axis=0)
    best = by_class >= (top * (1 - 1e-12) if top.dtype == float else top)  # allow for rounding
    return (best * (1 / best.sum(axis=0, dtype=np.int32))).T
