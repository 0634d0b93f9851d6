"""The fitted result, apart from how it was fitted: a linear scorer of votes, text and features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from freedive.errors import InputError
from freedive.features import TextSpace, TextVectors
from freedive.models.sources import SourceModel
from freedive.storage import State
from freedive.votes import Votes


@dataclass(frozen=True, eq=False)
class Explanation:
    """The parts whose sum is each row's logits. Only differences between classes matter.

    Attributes
    ----------
    prior : array of shape (rows, classes)
        The logits before any vote or word is read.
    votes : array of shape (votes, classes)
        What each vote adds.
    row, source : int arrays of shape (votes,)
        The row and the source of each vote.
    text : array of shape (rows, classes)
        What the text and the features add.
    """

    prior: np.ndarray
    votes: np.ndarray
    row: np.ndarray
    source: np.ndarray
    text: np.ndarray

    @property
    def logits(self) -> np.ndarray:
        """The sum of the parts, whose softmax is `predict_proba`."""
        logits = self.prior + self.text
        np.add.at(logits, self.row, self.votes)
        return logits


@dataclass(frozen=True, eq=False)
class Reader:
    """What a row's text and features add to its logits.

    Attributes
    ----------
    space : TextSpace, or None if no texts were fitted
    term_weights : array of shape (terms, classes), or None likewise
    feature_weights : array of shape (features, classes), or None if no features were fitted
    """

    space: TextSpace | None = None
    term_weights: np.ndarray | None = None
    feature_weights: np.ndarray | None = None

    def logits(
        self, texts: pl.Series | TextVectors | None, features: np.ndarray | None
    ) -> np.ndarray | float:
        """Return an array of shape (rows, classes), or zero where there is nothing to read."""
        for name, given, fitted in (
            ("texts", texts, self.space),
            ("features", features, self.feature_weights),
        ):
            if given is None and fitted is not None:
                raise InputError(f"The model was fitted with {name}, so it needs {name}= here too.")
            if given is not None and fitted is None:
                raise InputError(f"The model was fitted without {name}, so it cannot read them.")
        logits: np.ndarray | float = 0.0
        if self.space is not None and self.term_weights is not None and texts is not None:
            logits = logits + self.space.score(texts, self.term_weights)
        if self.feature_weights is not None and features is not None:
            if features.shape[1] != len(self.feature_weights):
                raise InputError(
                    f"features has {features.shape[1]} columns, and {len(self.feature_weights)} "
                    "were fitted."
                )
            logits = logits + features @ self.feature_weights
        return logits

    def to_state(self) -> State:
        return vars(self) | {"space": self.space and self.space.to_state()}

    @classmethod
    def from_state(cls, state: State, cardinality: int) -> Self:
        space = state["space"] and TextSpace.from_state(state["space"])
        reader = cls(space, state["term_weights"], state["feature_weights"])
        if space is not None:
            _check_weights(state["term_weights"], (len(space.terms), cardinality))
        if reader.feature_weights is not None:
            _check_weights(reader.feature_weights, (len(reader.feature_weights), cardinality))
        return reader


def explain(sources: SourceModel, votes: Votes, read: np.ndarray | float) -> Explanation:
    """Gather the parts of the logits, given what the reader adds."""
    prior = sources.baseline(votes)
    row = np.repeat(np.arange(len(votes)), np.diff(votes.indptr))
    source = sources.outcomes.match(votes.outcomes)[0][votes.outcomes.source[votes.indices]]
    return Explanation(
        prior, sources.contributions(votes), row, source, np.zeros_like(prior) + read
    )


def _check_weights(weights: np.ndarray, shape: tuple[int, int]) -> None:
    if weights.shape != shape or not np.isfinite(weights).all():
        raise ValueError(f"expected finite weights of shape {shape}")
