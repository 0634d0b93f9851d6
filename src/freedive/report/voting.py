"""What the votes say on their own: where they conflict, and what their majority is."""

import numpy as np

from freedive.votes import Outcomes, Votes, conflicting


def opposed(votes: Votes, multilabel: bool) -> np.ndarray:
    """Say whether each vote conflicts with another on its row."""
    if not multilabel:
        return conflicting(votes)
    outcomes = votes.outcomes  # only "X" and "not X" conflict
    negated = outcomes.negated[votes.indices]
    cells = votes.rows * outcomes.cardinality + outcomes.label[votes.indices]
    return np.isin(cells, np.intersect1d(cells[negated], cells[~negated]))


def exclude(outcomes: Outcomes, one: np.ndarray, other: np.ndarray, multilabel: bool) -> np.ndarray:
    """Say whether each pair of outcomes conflicts."""
    pairs = np.column_stack([one, other]).ravel()
    rows = Votes(np.arange(0, len(pairs) + 1, 2), pairs, outcomes)
    return opposed(rows, multilabel)[::2]


def majority(votes: Votes, multilabel: bool) -> np.ndarray:
    """Return majority vote's answer as shares of shape (rows, classes). A tie is split evenly."""
    outcomes = votes.outcomes
    if not multilabel:
        counts = votes.counts()
        top = counts >= counts.max(axis=1, keepdims=True) - 1e-9
        return top / top.sum(axis=1, keepdims=True)
    about = outcomes.label[:, None] == np.arange(outcomes.cardinality)
    yes = votes.dot(about & ~outcomes.negated[:, None])
    no = votes.dot(about & outcomes.negated[:, None])
    return (yes > 0) * (1 + np.sign(yes - no)) / 2
