"""What a report is computed from."""

from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from freedive.classes import is_known
from freedive.models.schemes import Scheme
from freedive.rules import RuleSet
from freedive.trust import Guarantee
from freedive.votes import Votes

SEED = 0x5EED  # not 0, which may have made or sampled the rows too


class Picked(IntEnum):
    """How a gold row came to be labelled. The higher, the more it tells of the other rows."""

    COPY = -1  # not at all: it has the id of an earlier row, and shares that row's answer
    CHOSEN = 0  # by a person, perhaps for its class; also a row with no gold label
    HARD = 1  # by the review list, which does not know its class
    RANDOM = 2


@dataclass(frozen=True, eq=False)
class Voted:
    """Some documents with their votes and their known labels.

    Attributes
    ----------
    ids : frame
        The id columns, as `labels.csv` has them.
    texts : column of str
    columns : frame
        The columns to score by, value by value.
    votes : Votes
    gold, truth : labels, as the `Scheme` has them
    picked : int array of shape (rows,)
        How each gold row came to be labelled, as a `Picked`.
    amounts : array of shape (rows,)
        What each document counts for in a class's share: 1, or its value in the `weight` column.
    """

    ids: pl.DataFrame
    texts: pl.Series
    columns: pl.DataFrame
    votes: Votes
    gold: np.ndarray
    picked: np.ndarray
    truth: np.ndarray
    amounts: np.ndarray

    @classmethod
    def concatenate(cls, parts: "list[Voted]") -> "Voted":
        def each(name: str) -> list:
            return [getattr(part, name) for part in parts]

        columns = pl.concat(each("columns"), how="vertical_relaxed")
        frames = pl.concat(each("ids")), pl.concat(each("texts")), columns
        labels = (np.concatenate(each(name)) for name in ("gold", "picked", "truth", "amounts"))
        return cls(*frames, Votes.concatenate(each("votes")), *labels)

    @property
    def is_gold(self) -> np.ndarray:
        return is_known(self.gold)

    @property
    def gold_random(self) -> np.ndarray:
        return self.picked == Picked.RANDOM


@dataclass(frozen=True, eq=False)
class Scored(Voted):
    """Some documents, and all that is known about them.

    Attributes
    ----------
    proba : array of shape (rows, classes)
        The model's probabilities. A gold row's are cross-validated: they ignore its gold label.
    guessed : labels
        Those that follow from `proba`.
    scheme : Scheme
    default : int or None
        The class of a document that no rule claims, which majority vote is allowed too.
    answers : labels, or None if there is no teacher
    steady : array like `proba`, or None if there are no random gold labels
        Probabilities whose sums are those of the cross-validation's fits, for class shares.
    raw : array like `proba`, or None
        The same before it was calibrated, which is what the votes and the text add up to.
    """

    proba: np.ndarray
    guessed: np.ndarray
    scheme: Scheme
    default: int | None = None
    answers: np.ndarray | None = None
    steady: np.ndarray | None = None
    raw: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> Self:
        """Select rows by their positions or by a mask."""
        if rows.dtype == bool:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        same = "scheme", "default", *["columns"] * (not self.columns.width)
        return replace(
            self, **{n: x[rows] for n, x in parts.items() if n not in same and x is not None}
        )

    @property
    def uncalibrated(self) -> np.ndarray:
        return self.proba if self.raw is None else self.raw

    def flags(self, labels: np.ndarray) -> np.ndarray:
        """Turn labels into a flag for each row and class."""
        return self.scheme.flags(labels, self.proba.shape[1])

    @cached_property
    def predicted(self) -> np.ndarray:
        """The labels, in which a gold row keeps its gold label."""
        return np.where(self.gold >= 0, self.gold, self.guessed)

    @cached_property
    def is_answered(self) -> np.ndarray:
        """Whether a teacher named each row's class."""
        return np.zeros(len(self.proba), bool) if self.answers is None else is_known(self.answers)

    @cached_property
    def is_taught(self) -> np.ndarray:
        """Whether each row's guess is the teacher's answer."""
        return self.is_answered if self.answers is None else same(self.answers, self.guessed)

    @cached_property
    def is_told(self) -> np.ndarray:
        """Whether each row's label is a person's or a teacher's."""
        return self.is_gold | self.is_taught

    @cached_property
    def confidence(self) -> np.ndarray:
        """The probability of the guess."""
        return self.scheme.confidence(self.proba, self.guessed)

    @cached_property
    def opposed(self) -> np.ndarray:
        """Whether each vote conflicts with another on its row."""
        return self.scheme.opposed(self.votes)

    @cached_property
    def conflicted(self) -> np.ndarray:
        """Whether each row has votes that conflict."""
        return np.bincount(self.votes.rows[self.opposed], minlength=len(self.votes)) > 0

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each row is the first with its text."""
        return self._hashes.is_first_distinct().to_numpy()

    def distinct_share(self, rows: np.ndarray) -> float:
        """Return the share of the rows in a mask that is left if a text's copies count once."""
        return self._hashes.filter(rows).n_unique() / int(rows.sum()) if rows.any() else 1.0

    @cached_property
    def _hashes(self) -> pl.Series:
        return self.texts.hash()

    def agrees(self, labels: np.ndarray) -> np.ndarray:
        """Say whether each vote is right, if these are the rows' labels."""
        outcomes, votes = self.votes.outcomes, self.votes
        has = self.flags(labels)[votes.rows, outcomes.label[votes.indices]]
        return has != outcomes.negated[votes.indices]

    def per_rule(self, values: np.ndarray | None) -> np.ndarray:
        """Add up a value of each vote, or else count the votes, for each rule."""
        outcomes = self.votes.outcomes
        return outcomes.per_source(np.bincount(self.votes.indices, values, len(outcomes)))


@dataclass(frozen=True, eq=False)
class Asked:
    """What a teacher was asked.

    Attributes
    ----------
    teacher : str
    rows : int array
        The sample's rows, ascending, with one of each text.
    replies : list of str
        What it said about each.
    calls, tokens : int
        The documents that this fit sent, and what they cost. The rest were stored.
    """

    teacher: str
    rows: np.ndarray
    replies: list[str]
    calls: int
    tokens: int


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model, and the sample that it was fitted on: the whole corpus, unless that is big.

    Attributes
    ----------
    rules : RuleSet
    model : ConsensusModel or MultilabelModel
    sample : Scored
    weights : array of shape (rows,)
        How many of the corpus's documents each row of the sample stands for.
    notes : tuple of str
        Choices that were made in reading the corpus.
    split : str or None
        The kind of passages that the rows are.
    asked : Asked or None
    guarantee : Guarantee or None
        Which labels are sure, if a precision was asked for.
    weight : str or None
        The column that class shares are weighted by.
    units : int array of shape (random gold rows,)
        Those with the same number were drawn together.
    """

    rules: RuleSet
    model: Any
    sample: Scored
    weights: np.ndarray
    notes: tuple[str, ...] = ()
    split: str | None = None
    asked: Asked | None = None
    guarantee: Guarantee | None = None
    weight: str | None = None
    units: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))


def same(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Say whether each row has the same label, or the same set of labels, in both."""
    return (labels == others).all(axis=tuple(range(1, labels.ndim)))
