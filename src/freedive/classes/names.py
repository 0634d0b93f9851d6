"""Class names, and the ways in which people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from freedive.errors import InputError, did_you_mean, listing


class Classes(tuple[Any, ...]):
    """The classes in order. A name finds its class whatever its case and spaces, and 1.0 finds 1.

    Examples
    --------
    >>> Classes(["ham", "spam", "1"]).find(" Spam"), Classes(["0", "1"]).find("1.0")
    (1, 1)
    >>> Classes.among(["Spam", "ham", "spam"])
    ('Spam', 'ham')
    """

    @classmethod
    def declared(cls, names: object) -> "Classes":
        """Check a list of names that a user wrote."""
        if not isinstance(names, list | tuple) or not all(
            isinstance(name, str | int) and str(name).strip() for name in names
        ):
            raise InputError(f'classes must be a list such as ["ham", "spam"], not {names!r}.')
        classes = cls(str(name).strip() for name in names)
        for position, name in enumerate(classes):
            if classes._by_key[_key(name)] != position:
                raise InputError(f"classes lists {name!r} twice.")
        return classes

    @classmethod
    def among(cls, names: Iterable[str]) -> "Classes":
        """Sort the names in use, numbers by value. A class keeps the spelling that came first."""
        first: dict[str, str] = {}
        for name in names:
            first.setdefault(_key(name), name.strip())
        order: Any = None if None in map(number_in, first) else number_in
        return cls(sorted(first.values(), key=order))

    def find(self, name: object) -> int | None:
        """Return the position of the class that a name spells, if there is one.

        The very spelling comes first, so listing both "A" and "a" keeps them apart.
        """
        found = self._by_spelling.get(str(name))
        return self._by_key.get(_key(name)) if found is None else found

    def position(self, name: str, where: str) -> int:
        """Return the position of the class that a name spells, or an error that starts `where`."""
        found = self.find(name)
        if found is None:
            hint = did_you_mean(name, self) + " To add one, list them all in the rules' `classes`."
            raise InputError(
                f"{where}: {name!r} is not a class. The classes are {listing(self)}.{hint}"
            )
        return found

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {str(name): position for position, name in enumerate(self)}

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {_key(name): position for position, name in enumerate(self)}


def fold(name: str) -> str:
    """Return what is left of a name without its case, stray spaces and accent composition."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def number_in(label: object) -> int | None:
    """Return the whole number that a label spells, as 3, "3" and "3.0" do, or None for a name."""
    return int(key) if re.fullmatch(r"\d{1,18}", key := _key(label)) else None


def _key(name: object) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(str(name)))  # spreadsheets save 1 as 1.0
