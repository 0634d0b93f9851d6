"""What every kind of rule returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np

Answer = tuple[int, int | str]  # a rule's position, and the class name or number that it gave


class Fault(NamedTuple):
    """Calls of one function that failed and so abstained: the first of them, and how many."""

    row: int
    name: str
    problem: str
    calls: int


@dataclass(frozen=True, eq=False)
class Hits:
    """Where some rules fire, and what they say there.

    Attributes
    ----------
    answers : list of (rule position, label)
    rows, codes : int arrays of shape (hits,)
        Each hit's document, and its position in `answers`. A rule hits a document once, or once
        for each place.
    places : int array of shape (hits, 2), or None
        The characters at which each hit starts and ends in its tidy text. They are given where
        the documents ask for them, by the kinds of rule that have them.
    faults : tuple of Fault
    """

    answers: list[Answer]
    rows: np.ndarray
    codes: np.ndarray
    places: np.ndarray | None = None
    faults: tuple[Fault, ...] = ()

    @classmethod
    def of(cls, rules: Sequence[Any], rows: Any, which: Any, places: Any = None) -> Self:
        """Return the hits of rules that each have one `label`. `which` has their positions."""
        answers = [(j, rule.label) for j, rule in enumerate(rules)]
        return cls(answers, np.asarray(rows, np.int64), np.asarray(which, np.int64), places)

    @classmethod
    def each(cls, rules: Sequence[Any], rows: Sequence[Any], places: Any = None) -> Self:
        """Do as `of`, given each rule's rows."""
        which = np.repeat(np.arange(len(rules)), list(map(len, rows)))
        return cls.of(rules, np.concatenate(rows), which, places)

    @classmethod
    def join(cls, parts: "Sequence[Hits]") -> "Hits":
        """Gather the hits of different rules on the same documents."""
        if len(parts) < 2:
            return parts[0] if parts else cls.of([], [], [])
        starts = accumulate((len(part.answers) for part in parts), initial=0)
        places = [part.places for part in parts if part.places is not None]
        return cls(
            [answer for part in parts for answer in part.answers],
            np.concatenate([part.rows for part in parts]),
            np.concatenate(
                [part.codes + start for part, start in zip(parts, starts, strict=False)]
            ),
            np.concatenate(places) if len(places) == len(parts) else None,
            tuple(fault for part in parts for fault in part.faults),
        )

    @property
    def rules(self) -> np.ndarray:
        """The position of each hit's rule."""
        return np.array([j for j, _ in self.answers], np.int64)[self.codes]

    def moved(self, positions: Any) -> Self:
        """Give the rule at position j the position `positions[j]`."""
        return replace(self, answers=[(positions[j], label) for j, label in self.answers])

    def keep(self, kept: Sequence[bool]) -> Self:
        """Keep some of the answers, and their hits."""
        hit, codes = np.array(kept, bool)[self.codes], np.cumsum(kept, dtype=np.int64) - 1
        answers = [answer for answer, keep in zip(self.answers, kept, strict=True) if keep]
        return type(self)(answers, self.rows[hit], codes[self.codes[hit]], None, self.faults)
