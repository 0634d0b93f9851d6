"""The fitted result, apart from how it was fitted: a linear scorer of votes, text and features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
import polars as pl

from freedive.errors import InputError
from freedive.features import TextSpace, TextVectors
from freedive.models.checks import check_saved
from freedive.models.consensus.learners import Learner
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
class TextScorer:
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

    @classmethod
    def of(
        cls, space: TextSpace | None, learners: Sequence[Learner], slopes: Sequence[np.ndarray]
    ) -> tuple[Self, np.ndarray | float]:
        """Return the scorer with these learners' slopes, and what it adds to every row's logits."""
        given = [learner.in_given_units(own) for learner, own in zip(learners, slopes, strict=True)]
        weights = [own for own, _ in given]
        by_term = None if space is None else weights.pop(0).astype(np.float32)
        return cls(space, by_term, *weights), sum(intercept for _, intercept in given)

    def logits(
        self, texts: pl.Series | TextVectors | None, features: np.ndarray | None
    ) -> np.ndarray | None:
        """Return an array of shape (rows, classes), or None if there is nothing to read."""
        for name, given, fitted in (
            ("texts", texts, self.space),
            ("features", features, self.feature_weights),
        ):
            if given is None and fitted is not None:
                raise InputError(f"The model was fitted with {name}, so it needs {name}= here too.")
            if given is not None and fitted is None:
                raise InputError(f"The model was fitted without {name}, so it cannot read them.")
        parts = []
        if self.space is not None and self.term_weights is not None and texts is not None:
            if isinstance(texts, pl.Series):
                parts.append(self.space.score(texts, self.term_weights))
            elif texts.space.same_as(self.space):
                parts.append(texts.matrix @ self.term_weights)
            else:
                raise InputError(
                    "These vectors are in another text space than the model's. Pass the texts "
                    "themselves, or the model's vectors(texts)."
                )
        if self.feature_weights is not None and features is not None:
            if features.shape[1] != len(self.feature_weights):
                raise InputError(
                    f"features has {features.shape[1]} columns, and {len(self.feature_weights)} "
                    "were fitted."
                )
            parts.append(features @ self.feature_weights)
        return reduce(np.add, parts) if parts else None

    def to_state(self) -> State:
        return vars(self) | {"space": self.space and self.space.to_state()}

    @classmethod
    def from_state(cls, state: State, cardinality: int) -> Self:
        """Rebuild a saved scorer. A `ValueError` means that the state was altered."""
        space, by_term, by_feature = None, None, state["feature_weights"]
        if state["space"] is not None:
            space = TextSpace.from_state(state["space"])
            by_term = check_saved(state["term_weights"], (len(space.terms), cardinality), -1e9, 1e9)
        if by_feature is not None:
            check_saved(by_feature, (len(by_feature), cardinality), -1e300, 1e300)
        return cls(space, by_term, by_feature)


def explain(sources: SourceModel, votes: Votes, read: np.ndarray | None) -> Explanation:
    """Gather the parts of the logits, given what the text adds."""
    prior = sources.baseline(votes)
    source = sources.outcomes.match(votes.outcomes)[0][votes.outcomes.source[votes.indices]]
    text = np.zeros_like(prior) if read is None else read.astype(float)
    return Explanation(prior, sources.contributions(votes), votes.rows, source, text)
