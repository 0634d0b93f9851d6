"""What the columns of a vote matrix mean."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from freedive.classes import class_numbers
from freedive.classes.encoding import MAX_CLASSES, Names
from freedive.errors import InputError, listing
from freedive.storage import State

MAX_OUTCOMES = 2**28


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The things that sources can say, one per column of `Votes`.

    Attributes
    ----------
    source, label : int arrays of shape (outcomes,)
        Who says it, and the class that it is about.
    negated : bool array of shape (outcomes,)
        Whether it says "not this class".
    n_sources, cardinality : int
        These count the sources and classes that have no outcome too.
    source_names, class_names : tuples of str, or None where the input had no names
    """

    source: np.ndarray
    label: np.ndarray
    negated: np.ndarray
    n_sources: int
    cardinality: int
    source_names: tuple[str, ...] | None = None
    class_names: tuple[str, ...] | None = None

    @classmethod
    def plain(
        cls,
        source: np.ndarray,
        label: np.ndarray,
        n_sources: int,
        cardinality: int,
        source_names: Names = None,
        class_names: Names = None,
    ) -> Self:
        """Build outcomes of which none is negated."""
        negated = np.zeros(len(source), bool)
        return cls(source, label, negated, n_sources, cardinality, source_names, class_names)

    @classmethod
    def occurring(
        cls,
        sources: np.ndarray,
        labels: np.ndarray,
        n_sources: int,
        cardinality: int | None,
        source_names: Names = None,
        class_names: Names = None,
    ) -> tuple[Self, np.ndarray]:
        """Return the outcomes of valid votes, sorted by source, and each vote's outcome."""
        cardinality = cardinality or max(int(labels.max(initial=0)) + 1, 2)
        check_size(n_sources, cardinality)
        codes = sources.astype(np.int32) * cardinality + labels
        seen = np.zeros(n_sources * cardinality, bool)
        seen[codes] = True
        source, label = np.divmod(np.flatnonzero(seen), cardinality)
        outcomes = cls.plain(source, label, n_sources, cardinality, source_names, class_names)
        return outcomes, (np.cumsum(seen, dtype=np.int32) - 1)[codes]

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def classes(self) -> sp.csr_array:
        """The classes that each outcome allows, as ones in an (outcomes, cardinality) matrix."""
        plain, negated = np.flatnonzero(~self.negated), np.flatnonzero(self.negated)
        which, others = np.nonzero(self.label[negated, None] != np.arange(self.cardinality))
        cells = np.r_[plain, negated[which]], np.r_[self.label[plain], others]
        return sp.csr_array((np.ones(len(cells[0])), cells), shape=(len(self), self.cardinality))

    @property
    def allowed(self) -> np.ndarray:
        """`classes` as a dense bool array."""
        return (self.label[:, None] == np.arange(self.cardinality)) != self.negated[:, None]

    @cached_property
    def shares(self) -> Any:
        """`classes` with rows that sum to one. It is dense where that multiplies faster."""
        size = np.where(self.negated, self.cardinality - 1, 1)[:, None]
        return sp.csr_array(self.classes / size) if self.cardinality > 32 else self.allowed / size

    def per_source(self, values: np.ndarray) -> np.ndarray:
        """Add up `values`, which has one entry or row per outcome, over each source's outcomes."""
        totals = np.zeros((self.n_sources, *values.shape[1:]), values.dtype)
        np.add.at(totals, self.source, values)
        return totals

    def describe(self, source: int) -> str:
        """Name a source for a message."""
        return f"Source {self.source_names[source]!r}" if self.source_names else f"Source {source}"

    def match(self, other: "Outcomes") -> tuple[np.ndarray, np.ndarray]:
        """Find another matrix's sources and outcomes among these, by name where both have names.

        Returns the position here of each of `other`'s sources, and of each of its outcomes:
        -1 for an outcome that is not here.
        """
        sources = self.match_sources(other.source_names, other.n_sources)
        here = _keys(self.source, self.label, self.negated)
        wanted = _keys(sources[other.source], other.labels_in(self), other.negated)
        order = np.argsort(here, kind="stable")
        place = np.searchsorted(here[order], wanted)
        found = np.r_[here[order], -1][place] == wanted
        return sources, np.where(found, np.r_[order, -1][place], -1)

    def match_sources(self, names: Names, n_sources: int) -> np.ndarray:
        """Return the position here of each of another matrix's sources."""
        if self.source_names is not None and names is not None:
            if odd := set(self.source_names) ^ set(names):
                raise InputError(
                    f"The sources differ from those that were fitted: {listing(sorted(odd))}."
                )
            position = {name: j for j, name in enumerate(self.source_names)}
            return np.array([position[name] for name in names], dtype=np.int64)
        if n_sources != self.n_sources:
            raise InputError(
                f"The votes have {n_sources} sources, and {self.n_sources} were fitted."
            )
        return np.arange(n_sources)

    def labels_in(self, other: "Outcomes") -> np.ndarray:
        """Return `label` in the class numbers of `other`, by name where both name their classes."""
        if other.class_names is None or self.class_names in (None, other.class_names):
            return self.label
        names = np.array(self.class_names, object)[self.label]
        return class_numbers(
            names, other.cardinality, other.class_names, lambda at: self.describe(self.source[at])
        )

    def to_state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild saved outcomes. A `ValueError` means that the state was altered."""
        self = cls(**state)
        limits = (
            (self.source, self.n_sources, self.source_names, str),
            (self.label, self.cardinality, self.class_names, str | int),
        )
        for values, limit, names, kinds in limits:
            if (
                type(limit) is not int
                or values.dtype.kind not in "iu"
                or values.shape != (len(self.negated),)
                or ((values < 0) | (values >= limit)).any()
                or (names is not None and not _are_names(names, limit, kinds))
            ):
                raise ValueError("the outcomes do not fit their sources and classes")
        if self.negated.dtype != bool or not 2 <= self.cardinality <= MAX_CLASSES:
            raise ValueError("the outcomes' classes are not valid")
        if not 0 <= self.n_sources * self.cardinality <= MAX_OUTCOMES:
            raise ValueError("there are too many sources and classes")
        return self


def check_size(n_sources: int, cardinality: int) -> None:
    """Refuse more pairs of a source and a class than a model can hold."""
    if n_sources * cardinality > MAX_OUTCOMES:
        raise InputError(
            f"{n_sources:,} sources times {cardinality:,} classes is past the limit of "
            f"{MAX_OUTCOMES:,}. Check that the votes are classes, numbered from 0."
        )


def _are_names(names: object, count: int, kinds: Any) -> bool:
    return (
        isinstance(names, tuple)
        and all(isinstance(name, kinds) for name in names)
        and len(names) == len(set(names)) == count
    )


def _keys(source: np.ndarray, label: np.ndarray, negated: np.ndarray) -> np.ndarray:
    return (source.astype(np.int64) * MAX_CLASSES + label) * 2 + negated
