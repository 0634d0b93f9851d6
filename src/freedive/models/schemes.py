"""One label a document, or several: all that differs between the two, outside the models.

One label is an int array of shape (rows,). Several are ones and zeros of shape (rows, classes).
-1 is unknown in both.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from freedive.classes import fold
from freedive.errors import InputError, listing
from freedive.models.consensus import ConsensusModel
from freedive.models.multilabel import MultilabelModel, about
from freedive.votes import Votes, conflicting


class Scheme(ABC):
    """How labels are read, decided and compared. `k` is the number of classes."""

    multilabel: ClassVar[bool]
    model: ClassVar[Any]  # the class of the label model
    fewest_classes: ClassVar[int]  # that the rules and the gold labels must speak for

    @staticmethod
    def of(multilabel: bool) -> "Scheme":
        return SeveralLabels() if multilabel else OneLabel()

    @abstractmethod
    def names_in(self, value: str) -> list[str]:
        """Return the class names in a label as people write it."""

    @abstractmethod
    def check_names(self, classes: Sequence[str]) -> None:
        """Refuse classes whose labels could not be read back."""

    @abstractmethod
    def label(self, classes: list[int], k: int) -> np.ndarray:
        """Return the label of one row that has these classes."""

    @abstractmethod
    def decide(self, model: Any, proba: np.ndarray) -> np.ndarray:
        """Turn a fitted model's probabilities into labels."""

    @abstractmethod
    def flags(self, labels: np.ndarray, k: int) -> np.ndarray:
        """Say whether each row has each class, in an array of shape (rows, k)."""

    @abstractmethod
    def confidence(self, proba: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return the probability of each row's least certain decision."""

    @abstractmethod
    def margin(self, proba: np.ndarray) -> np.ndarray:
        """Return how far each row's closest decision is from a tie, from 0 to 1."""

    @abstractmethod
    def choices(self, proba: np.ndarray) -> np.ndarray:
        """Return the probabilities of each decision's options, of shape (decisions, options)."""

    @abstractmethod
    def from_choices(self, choices: np.ndarray, k: int) -> np.ndarray:
        """Undo `choices`."""

    @abstractmethod
    def opposed(self, votes: Votes) -> np.ndarray:
        """Say whether each vote conflicts with another on its row."""

    @abstractmethod
    def majority(self, votes: Votes, default: int | None) -> np.ndarray:
        """Return majority vote's answer as shares of shape (rows, k). A tie is split evenly."""

    @abstractmethod
    def chance(self, shares: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return the chance that a draw from each row's shares gives its whole label."""

    @abstractmethod
    def confusion(self, labels: np.ndarray, guessed: np.ndarray, k: int) -> sp.csr_array:
        """Count the rows of each true class that were taken for each class."""

    @abstractmethod
    def beyond_votes(self, model: Any, votes: Votes, proba: np.ndarray) -> np.ndarray:
        """Return the part of the logits of `proba` that the votes do not explain."""

    @abstractmethod
    def against_others(self, model: Any, logits: np.ndarray) -> np.ndarray:
        """Shift logits so that a positive one speaks for its class."""


class OneLabel(Scheme):
    """Each document has one class."""

    multilabel, model, fewest_classes = False, ConsensusModel, 2

    def names_in(self, value: str) -> list[str]:
        return [value]

    def check_names(self, classes: Sequence[str]) -> None:
        pass

    def label(self, classes: list[int], k: int) -> np.ndarray:
        return np.array(classes[0])

    def decide(self, model: Any, proba: np.ndarray) -> np.ndarray:
        return proba.argmax(axis=1)

    def flags(self, labels: np.ndarray, k: int) -> np.ndarray:
        return labels[:, None] == np.arange(k)

    def confidence(self, proba: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return self.chance(proba, labels)

    def margin(self, proba: np.ndarray) -> np.ndarray:
        return np.ptp(np.partition(proba, -2, axis=1)[:, -2:], axis=1)

    def choices(self, proba: np.ndarray) -> np.ndarray:
        return proba

    def from_choices(self, choices: np.ndarray, k: int) -> np.ndarray:
        return choices

    def opposed(self, votes: Votes) -> np.ndarray:
        return conflicting(votes)

    def majority(self, votes: Votes, default: int | None) -> np.ndarray:
        counts = votes.counts()
        if default is not None:
            counts[~votes.covered, default] = 1
        top = counts >= counts.max(axis=1, keepdims=True) - 1e-9
        return top / top.sum(axis=1, keepdims=True)

    def chance(self, shares: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return shares[np.arange(len(labels)), labels]

    def confusion(self, labels: np.ndarray, guessed: np.ndarray, k: int) -> sp.csr_array:
        return sp.csr_array((np.ones(len(labels), int), (labels, guessed)), (k, k))

    def beyond_votes(self, model: Any, votes: Votes, proba: np.ndarray) -> np.ndarray:
        return log(proba) - model.sources_.log_proba(votes)

    def against_others(self, model: Any, logits: np.ndarray) -> np.ndarray:
        return logits - (logits @ model.class_balance_)[:, None]


class SeveralLabels(Scheme):
    """Each class is a yes or no of its own, so only "X" and "not X" conflict."""

    multilabel, model, fewest_classes = True, MultilabelModel, 1

    def names_in(self, value: str) -> list[str]:
        return [] if fold(value) == "none" else re.split(r"\s*[|;,]\s*", value)

    def check_names(self, classes: Sequence[str]) -> None:
        if odd := [name for name in classes if "|" in name]:
            raise InputError(f"'|' separates a document's labels, so rename {listing(odd)}.")

    def label(self, classes: list[int], k: int) -> np.ndarray:
        return np.isin(np.arange(k), classes).astype(np.int8)

    def decide(self, model: Any, proba: np.ndarray) -> np.ndarray:
        return model.decide(proba)

    def flags(self, labels: np.ndarray, k: int) -> np.ndarray:
        return labels > 0

    def confidence(self, proba: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.where(labels, proba, 1 - proba).min(axis=1)

    def margin(self, proba: np.ndarray) -> np.ndarray:
        return np.abs(2 * proba - 1).min(axis=1)

    def choices(self, proba: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - proba.ravel(), proba.ravel()])

    def from_choices(self, choices: np.ndarray, k: int) -> np.ndarray:
        return choices[:, 1].reshape(-1, k)

    def opposed(self, votes: Votes) -> np.ndarray:
        outcomes = votes.outcomes
        negated = outcomes.negated[votes.indices]
        cells = votes.rows * outcomes.cardinality + outcomes.label[votes.indices]
        return np.isin(cells, np.intersect1d(cells[negated], cells[~negated]))

    def majority(self, votes: Votes, default: int | None) -> np.ndarray:
        outcomes = votes.outcomes
        named, negated = (
            outcomes.label[:, None] == np.arange(outcomes.cardinality),
            outcomes.negated,
        )
        yes, no = votes.dot(named & ~negated[:, None]), votes.dot(named & negated[:, None])
        shares = (yes > 0) * (1 + np.sign(yes - no)) / 2
        if default is not None:
            shares[~shares.any(axis=1), default] = 1
        return shares

    def chance(self, shares: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.where(labels, shares, 1 - shares).prod(axis=1)

    def confusion(self, labels: np.ndarray, guessed: np.ndarray, k: int) -> sp.csr_array:
        return sp.csr_array((k, k), dtype=int)  # no class is taken for another

    def beyond_votes(self, model: Any, votes: Votes, proba: np.ndarray) -> np.ndarray:
        parts = enumerate(model.models_)
        by_votes = [part.sources_.log_proba(about(votes, c)) @ [-1, 1] for c, part in parts]
        return log(proba) - log(1 - proba) - np.column_stack(by_votes)

    def against_others(self, model: Any, logits: np.ndarray) -> np.ndarray:
        return logits


def log(proba: np.ndarray) -> np.ndarray:
    """Return logarithms, also of a probability that rounded to 0."""
    return np.log(np.maximum(proba, 1e-12))
