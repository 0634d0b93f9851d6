"""What rules answered, before the classes are known: a function may name a new one at any row."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

Answer = tuple[int, int | str]  # a rule's position, and the class name or number that it gave


@dataclass(frozen=True, eq=False)
class Ballots:
    """The answers on some rows, in the smallest integers, since a whole corpus's are kept.

    Attributes
    ----------
    answers : list of (rule position, label)
    lengths : int array of shape (rows,)
        How many answers each row got.
    codes : int array of shape (lengths.sum(),)
        Positions in `answers`, row after row.
    """

    answers: list[Answer]
    lengths: np.ndarray
    codes: np.ndarray

    @classmethod
    def from_pairs(
        cls, rows: np.ndarray, codes: np.ndarray, n_rows: int, answers: list[Answer]
    ) -> Self:
        small = np.min_scalar_type(len(answers))
        lengths = np.bincount(rows, minlength=n_rows).astype(small)
        return cls(answers, lengths, codes[np.argsort(rows, kind="stable")].astype(small))

    @property
    def rows(self) -> np.ndarray:
        """The row of each code."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def take(self, rows: np.ndarray) -> Self:
        """Keep some of the rows, in order."""
        kept = np.zeros(len(self.lengths), bool)
        kept[rows] = True
        return type(self)(self.answers, self.lengths[kept], self.codes[kept.repeat(self.lengths)])

    def counts(self) -> Counter[Answer]:
        """Count the rows that got each answer. Counters add up across chunks."""
        counts = np.bincount(self.codes, minlength=len(self.answers)).tolist()
        return Counter({a: count for a, count in zip(self.answers, counts, strict=True) if count})
