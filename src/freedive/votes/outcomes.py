"""What the columns of a vote matrix mean."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from freedive.errors import InputError, listing
from freedive.storage import State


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

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def classes(self) -> sp.csr_array:
        """The classes that each outcome allows, as ones in an (outcomes, cardinality) matrix."""
        plain, negated = np.flatnonzero(~self.negated), np.flatnonzero(self.negated)
        which, others = np.nonzero(self.label[negated, None] != np.arange(self.cardinality))
        cells = np.r_[plain, negated[which]], np.r_[self.label[plain], others]
        return sp.csr_array((np.ones(len(cells[0])), cells), shape=(len(self), self.cardinality))

    def match(self, other: "Outcomes") -> tuple[np.ndarray, np.ndarray]:
        """Find another matrix's sources and outcomes among these, by name where both have names.

        Returns the position here of each of `other`'s sources, and of each of its outcomes:
        -1 for an outcome that is not here.
        """
        if self.source_names is not None and other.source_names is not None:
            if odd := set(self.source_names) ^ set(other.source_names):
                raise InputError(
                    f"The sources differ from those that were fitted: {listing(sorted(odd))}."
                )
            position = {name: j for j, name in enumerate(self.source_names)}
            sources = np.array([position[name] for name in other.source_names], dtype=np.int64)
        elif other.n_sources != self.n_sources:
            raise InputError(
                f"The votes have {other.n_sources} sources, and {self.n_sources} were fitted."
            )
        else:
            sources = np.arange(self.n_sources)
        keys = zip(self.source.tolist(), self.label.tolist(), self.negated.tolist(), strict=True)
        here = {key: position for position, key in enumerate(keys)}
        wanted = (sources[other.source].tolist(), other.label.tolist(), other.negated.tolist())
        return sources, np.array([here.get(key, -1) for key in zip(*wanted, strict=True)], int)

    def to_state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)
