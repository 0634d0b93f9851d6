"""What rules answered, before the classes are known: a function may name a new one at any row."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from freedive.rules.hits import Answer, Fault, Hits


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
    faults : tuple of Fault
    """

    answers: list[Answer]
    lengths: np.ndarray
    codes: np.ndarray
    faults: tuple[Fault, ...] = ()

    @classmethod
    def of(cls, hits: Hits, n_rows: int) -> Self:
        small = np.min_scalar_type(len(hits.answers))
        lengths = np.bincount(hits.rows, minlength=n_rows).astype(small)
        codes = hits.codes[np.argsort(hits.rows, kind="stable")].astype(small)
        return cls(hits.answers, lengths, codes, hits.faults)

    @property
    def hits(self) -> Hits:
        return Hits(self.answers, self.rows, self.codes.astype(np.int64))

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
        total: Counter[Answer] = Counter()
        for answer, count in zip(self.answers, counts, strict=True):
            total[answer] += count
        return +total
