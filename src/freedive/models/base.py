"""What every label model shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from inspect import signature
from types import MethodType
from typing import Any, Self

import numpy as np

from freedive import storage
from freedive.classes import probs_to_preds
from freedive.errors import InputError
from freedive.models.checks import check_gold
from freedive.storage import State, StrPath
from freedive.votes import Outcomes, Votes, as_votes, from_long
from freedive.votes.long import is_long
from freedive.workers.blocks import for_blocks


class class_or_instance_method:
    """Decorate a method whose first argument is the class or the instance that it is called on.

    flippers' users call `load` on the class, and Snorkel's on a new model.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.__doc__ = function, function.__doc__

    def __get__(self, instance: object, kind: type) -> Callable[..., Any]:
        return MethodType(self.function, kind if instance is None else instance)


class BaseLabeler(ABC):
    """A model that turns votes into class probabilities.

    A subclass gives `fit`, `predict_proba`, `to_state` and `from_state`. Its `fit` assigns nothing
    until it has succeeded, so that a failed fit leaves the model as it was.

    Attributes
    ----------
    cardinality : int or None
        The number of classes, or None to take it from the votes.
    outcomes_ : Outcomes or None
        The sources and classes of the last fit, with their names. Later votes are read by them.
    """

    cardinality: Any = None
    outcomes_: Outcomes | None = None

    _arguments: dict[str, Any]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # The borrowed models check and convert their arguments, so they are kept here as given.
        self = super().__new__(cls)
        given = signature(cls.__init__).bind_partial(None, *args, **kwargs)
        given.apply_defaults()
        self._arguments = dict(list(given.arguments.items())[1:])
        return self

    @abstractmethod
    def predict_proba(self, L: Any) -> np.ndarray:
        """Return each row's class probabilities, of shape (rows, classes)."""

    @abstractmethod
    def to_state(self) -> State:
        """Return the model as plain data."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild a model from `to_state`'s data, which may have been altered."""

    def predict(
        self,
        L: Any,
        return_probs: bool | None = False,
        tie_break_policy: str = "abstain",
        **inputs: Any,
    ) -> Any:
        """Return each row's most probable class.

        Parameters
        ----------
        L : votes in any form that `freedive.votes.as_votes` accepts
        return_probs : bool
            Whether to return the probabilities too.
        tie_break_policy : {"abstain", "random", "true-random"}
            "abstain" gives -1 for a tie and for a row with no evidence. The others give every row
            a class: "random" the same one on each call, "true-random" a fresh draw.
        **inputs
            What else the model's `predict_proba` takes, such as `texts`.

        Returns
        -------
        An int array of shape (rows,), or that and the probabilities.
        """
        votes = self._read(L)
        proba = self.predict_proba(votes, **inputs)
        if tie_break_policy == "abstain":
            labels = np.empty(len(proba), np.int64)

            def decide(rows: slice) -> None:
                labels[rows] = probs_to_preds(proba[rows], "abstain")

            for_blocks(decide, len(proba), proba.size * 4)
            np.copyto(labels, -1, where=np.logical_not(self._has_evidence(votes, **inputs)))
        else:
            labels = probs_to_preds(proba, tie_break_policy)
        return (labels, proba) if return_probs else labels

    def score(
        self,
        L: Any,
        Y: Any,
        metrics: Sequence[str] | None = ["accuracy"],
        tie_break_policy: str = "abstain",
        **inputs: Any,
    ) -> dict[str, float]:
        """Score `predict` against the true labels `Y`, by the names in `freedive.analysis.Scorer`.

        Only rows with both a prediction and a true label count, so ask for "coverage" too.
        """
        from freedive.models.metrics import Predictions  # it loads Polars

        votes = self._read(L)
        truth = check_gold(Y, votes.outcomes, len(votes), name="Y")
        labels, proba = BaseLabeler.predict(self, votes, True, tie_break_policy, **inputs)
        given = Predictions(truth, labels, proba, None)
        return {name: given.score_answered(name, given.is_multiclass) for name in metrics or ()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name, as scikit-learn's estimators do."""
        return dict(self._arguments)

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments. The model is then not fitted."""
        self.__dict__ = type(self)(**self.get_params() | params).__dict__
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**deepcopy(self.get_params()))

    def save(self, destination: StrPath) -> None:
        """Write the model as plain data, atomically."""
        storage.save(destination, type(self).__name__, self.to_state())

    @class_or_instance_method
    def load(self, source: StrPath) -> Any:
        """Read a saved model and return it. Called on a model, this also replaces that model.

        The file is plain data: no code in it is run.
        """
        kind: Any = self if isinstance(self, type) else type(self)
        loaded = storage.load(source, kind.__name__, kind.from_state)
        if self is kind:
            return loaded
        self.__dict__ = loaded.__dict__
        return self

    def _read(self, L: Any) -> Votes:
        """Validate votes to predict on, numbering their classes as the fit did."""
        if self.outcomes_ is None:
            return as_votes(L, self.cardinality)
        size, classes = self.outcomes_.cardinality, self.outcomes_.class_names
        if is_long(L):  # it does not mention a source that cast no vote
            return from_long(L, size, classes=classes, sources=self.outcomes_.source_names)
        return as_votes(L, size, classes=classes)

    def _fitted(self) -> Outcomes:
        """Return `outcomes_`, or refuse if there has been no fit."""
        if self.outcomes_ is None:
            raise InputError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.outcomes_

    def _has_evidence(self, votes: Votes, **inputs: Any) -> np.ndarray | bool:
        """Say which rows the model knows something about: those with a vote, or with an input."""
        return any(value is not None for value in inputs.values()) or votes.covered
