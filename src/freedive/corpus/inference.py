"""Give each column one type for the whole corpus."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

WHOLE = r"^(0|-?[1-9][0-9]*)$"
DECIMAL = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+][0-9]{1,2})?$"


def infer_types(batches: Iterable[pl.DataFrame], columns: Sequence[str]) -> dict[str, Any]:
    """Return Int64, Float64 or Boolean for the text columns that lose nothing by it, else String.

    Leading zeros, a twentieth digit, and the zero that tells section 1.10 from 1.1 would be lost.

    >>> cells = pl.DataFrame({"stars": ["4", None], "zip": ["02134", "10001"]})
    >>> infer_types([cells], cells.columns)
    {'stars': Int64, 'zip': String}
    """
    candidates = {name: _Candidates() for name in columns}
    for batch in batches if columns else ():
        for name, types in candidates.items():
            types.narrow(batch[name])
        if not any(types.left for types in candidates.values()):
            break
    return {name: types.best() for name, types in candidates.items()}


def merged_types(schemas: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Return for each column a type that holds all those it has, String if there is no other."""
    kinds: dict[str, list[Any]] = {}
    for schema in schemas:
        for name, kind in schema.items():
            kinds.setdefault(name, []).append(kind)
    return {name: _supertype(found) for name, found in kinds.items()}


def convert(column: pl.Series, kind: Any) -> pl.Series:
    """Cast a column to a type from `infer_types` or `merged_types`."""
    if column.dtype == pl.String and kind != pl.String:
        cells = _trimmed(column)
        return cells.str.to_lowercase() == "true" if kind == pl.Boolean else cells.cast(kind)
    if column.dtype.is_nested() and kind == pl.String:
        values = [None if value is None else str(value) for value in column.to_list()]
        return pl.Series(column.name, values, pl.String)
    return column.cast(kind)


def _supertype(kinds: list[Any]) -> Any:
    kinds = [kind for kind in kinds if kind != pl.Null]
    if not kinds or pl.String in kinds or (pl.Boolean in kinds and len(set(kinds)) > 1):
        return pl.String()
    try:
        empty = [pl.DataFrame(schema={"": kind}) for kind in kinds]
        return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    except pl.exceptions.PolarsError:
        return pl.String()


class _Candidates:
    """The types that a column of text could still have."""

    def __init__(self) -> None:
        self.left: list[Any] = [pl.Int64, pl.Float64, pl.Boolean]
        self.seen = False
        self.places: set[int] = set()
        self.padded = False

    def narrow(self, cells: pl.Series) -> None:
        if self.left and len(cells := _trimmed(cells).drop_nulls()):
            self.seen = True
            self.left = [kind for kind in self.left if self._holds(kind, cells.head(20))]
            values = cells.unique() if self.left else cells
            self.left = [kind for kind in self.left if self._holds(kind, values)]

    def best(self) -> Any:
        return (self.left[0] if self.left else pl.String)() if self.seen else pl.String()

    def _holds(self, kind: Any, cells: pl.Series) -> bool:
        if kind == pl.Boolean:
            return cells.str.contains("^(?i:true|false)$").all()
        if kind == pl.Int64:
            return (
                cells.str.contains(WHOLE).all() and not cells.cast(kind, strict=False).has_nulls()
            )
        if not cells.str.contains(DECIMAL).all():
            return False
        places = cells.str.len_bytes() - cells.str.find(".", literal=True)
        self.places |= set(places.drop_nulls().unique())
        self.padded |= cells.str.contains(r"\.[0-9]+0$").any()
        long = cells.filter(cells.str.len_bytes() > 15)  # fewer digits always fit in a double
        if not (_digits(long) == _digits(long.cast(kind).cast(pl.String))).all():
            return False
        return not self.padded or len(self.places) == 1  # as prices are, and sections are not


def _trimmed(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().replace("", None)


def _digits(numbers: pl.Series) -> pl.Series:
    return numbers.str.replace_all(r"[eE].*|[-.]", "").str.strip_chars("0")
