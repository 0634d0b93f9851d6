"""Find columns by name, as people type them."""

import unicodedata
from collections.abc import Iterable

from freedive.errors import InputError, listing


def fold(name: str) -> str:
    """Return what is left of a name without its case, stray spaces and accent composition."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def matching(name: str, columns: Iterable[str]) -> list[str]:
    """Return the column with exactly this name, or else all that differ only in case or spaces."""
    columns = list(columns)
    return [name] if name in columns else [c for c in columns if fold(c) == fold(name)]


def find_column(name: str, columns: Iterable[str], where: object) -> str:
    """Return the column that a user means, or raise an error that lists the columns of `where`.

    Examples
    --------
    >>> find_column("content", ["ID", "CONTENT"], "comments.csv")
    'CONTENT'
    """
    columns = list(columns)
    found = matching(name, columns)
    if len(found) > 1:
        raise InputError(f"In {where}, {name!r} could be any of the columns {listing(found)}.")
    if not found:
        raise InputError(f"{where} has no column {name!r}. Its columns are {listing(columns)}.")
    return found[0]
