"""Class names, and the ways in which people and spreadsheets spell them."""

import re
from collections.abc import Iterable
from functools import cached_property

from freedive.corpus.columns import fold
from freedive.errors import InputError, did_you_mean, listing

MAX_CLASSES = 2_000


class Classes(tuple[str, ...]):
    """The names of the classes, in order.

    >>> Classes(["ham", "spam", "1"]).find(" Spam"), Classes(["0", "1"]).find("1.0")
    (1, 1)
    """

    @classmethod
    def declared(cls, names: object) -> "Classes":
        """Check a list that a user wrote."""
        if not isinstance(names, list | tuple) or not all(
            isinstance(name, str | int) and str(name).strip() for name in names
        ):
            raise InputError(f'classes must be a list such as ["ham", "spam"], not {names!r}.')
        classes = cls(str(name).strip() for name in names)._within_limit()
        for position, name in enumerate(classes):
            if classes.find(name) != position:
                raise InputError(f"classes lists {name!r} twice.")
        return classes

    @classmethod
    def among(cls, names: Iterable[str]) -> "Classes":
        """Sort the names in use, numbers by value. A class keeps the spelling that came first."""
        first: dict[str, str] = {}
        for name in names:
            first.setdefault(_key(name), name.strip())
        numbered = all(name.isdecimal() for name in first.values())
        return cls(sorted(first.values(), key=int if numbered else None))._within_limit()

    def find(self, name: str) -> int | None:
        """Return the position of the class that a name spells, if there is one."""
        return self._positions.get(_key(name))

    def position(self, name: str, where: str) -> int:
        """Return the position of the class that a name spells, or an error that starts `where`."""
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{where}: {name!r} is not a class. The classes are {listing(self)}."
                + (
                    did_you_mean(name, self)
                    or " To add one, list them all in the rules' `classes`."
                )
            )
        return found

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {_key(name): position for position, name in enumerate(self)}

    def _within_limit(self) -> "Classes":
        if len(self) > MAX_CLASSES:
            raise InputError(f"There are {len(self):,} classes, past the limit of {MAX_CLASSES:,}.")
        return self


def _key(name: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(name))  # spreadsheets save 1 as 1.0
