"""Voting, with class weights that reproduce a class balance."""

from typing import Any, Self

import numpy as np

from freedive.classes import factorize
from freedive.models.checks import check_saved
from freedive.models.polar import PolarLabeler
from freedive.storage import State
from freedive.votes import Votes

# Weights alone cannot move a row whose votes all agree, so they could not reach every balance.
# A fitted voter therefore gives each class this share of the row's votes as well.
SMOOTHING = 1e-6
TOLERANCE, MAX_STEPS = 1e-9, 500


class Voter(PolarLabeler):
    """Give each class its share of a row's votes. A cell's value is its vote's weight.

    Without `fit`, this is majority voting. A row with no vote gets the class balance.

    Parameters
    ----------
    polarities : sequence of shape (sources,)
        The class that each source votes for.
    cardinality : int, optional
        The number of classes. By default, as many as `polarities` needs.

    Attributes
    ----------
    class_balances, votes_weights : arrays of shape (classes,)

    Examples
    --------
    >>> Voter(polarities=[0, 1, 1, 1]).predict_proba([[1, 1, 1, 1], [1, 0, 0, 0]]).tolist()
    [[0.25, 0.75], [1.0, 0.0]]
    """

    def __init__(self, polarities: Any, cardinality: int = 0) -> None:
        super().__init__(polarities, cardinality)
        self.class_balances = self._balance(None)
        self.votes_weights = np.ones(self.cardinality)

    def fit(self, L: Any, class_balances: Any = []) -> None:  # noqa: B006
        """Weigh the classes so that the mean probabilities on `L` are `class_balances`.

        These are shares or counts. By default the classes are equally common.
        """
        votes, balance = self._read_to_fit(L), self._balance(class_balances)
        self.votes_weights = _class_weights(*_distinct_counts(votes), balance)
        self.class_balances, self.outcomes_ = balance, votes.outcomes

    def predict_proba(self, L: Any) -> np.ndarray:
        """Return each row's class probabilities, of shape (rows, classes)."""
        smoothing = SMOOTHING if self.outcomes_ else 0

        def weigh(counts: np.ndarray) -> np.ndarray:
            by_class = np.ascontiguousarray(counts.T, float)  # NumPy reduces short rows slowly
            totals = by_class.sum(axis=0)
            by_class += smoothing * totals
            by_class *= self.votes_weights[:, None]
            by_class += self.class_balances[:, None] * (totals == 0)
            return (by_class / by_class.sum(axis=0)).T

        return self._read(L).counts(weigh)

    def to_state(self) -> State:
        return {
            "outcomes": (self.outcomes_ or self._declared).to_state(),
            "balance": self.class_balances,
            "weights": self.votes_weights if self.outcomes_ else None,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        outcomes, declared = cls._saved(state["outcomes"])
        model = cls(**declared)
        if state["weights"] is not None:
            model.votes_weights = check_saved(state["weights"], (model.cardinality,), 1e-300, 1)
            model.outcomes_, model.class_balances = outcomes, model._balance(state["balance"])
        return model


def _distinct_counts(votes: Votes) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct class counts of the covered rows, and how many rows have each."""
    keys = np.random.default_rng(0).integers(1, 2**40, votes.outcomes.cardinality)
    places, distinct = factorize(votes.dot(keys[votes.outcomes.label]))
    examples = np.empty(len(distinct), np.int64)
    examples[places] = np.arange(len(votes))
    covered = votes.covered[examples]
    return votes[examples[covered]].counts(), np.bincount(places)[covered]


def _class_weights(counts: np.ndarray, n_rows: np.ndarray, balance: np.ndarray) -> np.ndarray:
    """Solve for the weights by Newton's method on their logarithms, where the problem is convex."""
    logs = np.zeros(len(balance))
    counts = counts + SMOOTHING * counts.sum(axis=1, keepdims=True)
    for _ in range(MAX_STEPS if len(counts) else 0):
        proba = counts * np.exp(logs)
        proba /= (proba @ np.ones(len(balance)))[:, None]
        weighted = proba.T * (n_rows / n_rows.sum())
        mean = weighted.sum(axis=1)
        if (miss := np.linalg.norm(mean - balance)) < TOLERANCE:
            break
        # Adding the miss to the diagonal keeps each step's length under one.
        logs -= np.linalg.solve(np.diag(mean + miss) - weighted @ proba, mean - balance)
    return np.exp(logs - logs.max())
