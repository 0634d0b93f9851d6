"""Find columns by name, as people type them."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from freedive.classes.names import fold
from freedive.errors import InputError, listing

TEXT_NAMES = {"text", "body", "comment", "content", "document", "message", "review", "sentence"}
NO_HEADER = " If the file has no header, name its columns with --columns."
INVISIBLE = "\ufeff\u200b"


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
        raise InputError(
            f"There is no column {name!r} in {where}. "
            f"The columns are {listing(map(_short, columns))}."
            + (NO_HEADER if any(len(column.split()) > 2 for column in columns) else "")
        )
    return found[0]


def unique_names(names: Iterable[object]) -> list[str]:
    """Tidy a header. A repeated name is numbered everywhere, so that none is taken by accident.

    >>> unique_names([" id", "note", "", "note"])
    ['id', 'note_2', 'column_3', 'note_4']
    """
    tidy = [" ".join(str(name).strip(INVISIBLE).split()) for name in names]
    counts = Counter(tidy)
    for position, name in enumerate(tidy):
        if not name or counts[name] > 1:
            tidy[position] = f"{name or 'column'}_{position + 1}"
            while tidy[position] in counts:
                tidy[position] += "_"
    return tidy


def text_column(sample: pl.DataFrame, ids: Iterable[str], where: object) -> str:
    """Return the column that evidently holds the texts, or raise an error that lists them all.

    >>> text_column(pl.DataFrame({"v1": ["ham"], "v2": ["See you at noon"]}), (), "sms.csv")
    'v2'
    """
    if matching("text", sample.columns):
        return find_column("text", sample.columns, where)
    strings = sample.select(pl.col(pl.String)).drop(*ids, "id", strict=False)
    prose = [column.name for column in strings if _is_prose(column)]
    named = [name for name in strings.columns if fold(name.rpartition(".")[2]) in TEXT_NAMES]
    if len(named) == 1 and (named[0] in prose or not prose):
        return named[0]
    rest = prose or strings.columns
    if len(rest) == 1 and not _is_data(sample, rest[0]):
        return rest[0]
    raise InputError(
        f"It is not evident which column of {where} holds the text. Name it with --text: the "
        f"columns are {listing(map(_short, sample.columns))}.{NO_HEADER}"
    )


def _is_prose(column: pl.Series) -> bool:
    gaps = column.str.slice(0, 200).str.count_matches(r"\p{L}\S*\s+\p{L}")
    return gaps.sum() >= 1.5 * max(gaps.count(), 1)


def _is_data(sample: pl.DataFrame, text: str) -> bool:
    """Tell whether the header could be a first document, which must not go missing."""
    recurs = any((column == column.name).any() for column in sample.select(pl.col(pl.String)))
    return recurs or len(text.split()) > 2 or any(name.isdigit() for name in sample.columns)


def _short(name: str) -> str:
    return name if len(name) <= 60 else name[:57] + "..."
