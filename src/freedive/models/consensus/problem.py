"""One question to answer about every row, and its answer."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from freedive.models.consensus.descriptions import Descriptions
from freedive.models.consensus.scorer import TextScorer
from freedive.models.sources import SourceModel
from freedive.votes import Votes


@dataclass(frozen=True, eq=False)
class Problem:
    """Which one class does each row have? A multi-label model asks this once for each class.

    Attributes
    ----------
    votes : Votes
    balance : array of shape (classes,), or None
        The stated shares, which sum to one.
    default : int or None
    names : tuple of str, or None
        The classes' names.
    gold : int array of shape (rows,), or None
        True labels, with -1 where the label is unknown. At least one is known.
    chosen : bool array of shape (rows,), or None if there is no gold
        The gold rows that may have been picked for their class, or for being labelled wrongly.
    descriptions : Descriptions or None
    """

    votes: Votes
    balance: np.ndarray | None
    default: int | None
    names: tuple[str, ...] | None
    gold: np.ndarray | None = None
    chosen: np.ndarray | None = None
    descriptions: Descriptions | None = None

    @property
    def guesses_default(self) -> bool:
        """Whether there is a default class whose size is not stated."""
        return self.default is not None and self.balance is None

    def with_hard(self, rows: np.ndarray, labels: np.ndarray) -> Self:
        """Add labels of rows that a program picked. A gold label that is there already stays."""
        gold = np.full(len(self.votes), -1) if self.gold is None else self.gold.copy()
        chosen = np.zeros(len(gold), bool) if self.chosen is None else self.chosen.copy()
        new = gold[rows] < 0
        gold[rows[new]], chosen[rows[new]] = labels[new], False
        return replace(self, gold=gold, chosen=chosen) if new.any() else self

    def take(self, rows: np.ndarray | slice) -> Self:
        """Keep some of the rows."""
        if self.gold is None or self.chosen is None:
            return replace(self, votes=self.votes[rows])
        return replace(self, votes=self.votes[rows], gold=self.gold[rows], chosen=self.chosen[rows])


@dataclass(frozen=True, eq=False)
class Solution:
    """A fitted linear model.

    Attributes
    ----------
    sources : SourceModel
    text : TextScorer
    held_out : array of shape (rows, classes), or None if no text or feature was read
        Each row's probabilities, by learners that did not learn from it.
    """

    sources: SourceModel
    text: TextScorer
    held_out: np.ndarray | None = None

    def proba(self, votes: Votes, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the probabilities of some of the fitted rows, given the votes of all."""
        return self.sources.proba(votes[rows]) if self.held_out is None else self.held_out[rows]
