"""Read each cell on its own as a text, a number, a date or a truth value.

The condition says which, so a document's votes never depend on the cells of other documents.
"""

import polars as pl

from freedive.errors import RowError

MISSING = "", "-", "#n/a", "n/a", "na", "nan", "none", "null"
ISO = r"^\d{4}-\d\d-\d\d"
DAY_FIRST = "%d/%m/%Y", "%d-%m-%Y"
MONTH_FIRST = "%m/%d/%Y", "%m-%d-%Y"
PLAIN_DATES = "%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%b-%Y"


def is_plain(column: pl.Series) -> bool:
    """Say whether a column's type may be a guess, unlike a date's or a list's."""
    return not (column.dtype.is_temporal() or column.dtype.is_nested() or column.dtype.is_object())


def as_text(column: pl.Series) -> pl.Series:
    """Spell cells out. A whole number is one, though a gap beside it made it a float."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def numbers(column: pl.Series, kind: type[pl.DataType] = pl.Float64) -> pl.Series:
    """Return the cells that are numbers, and null for the others."""
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return (column.fill_nan(None) if column.dtype.is_float() else column).cast(
            kind, strict=False
        )
    return _present(column).cast(kind, strict=False)


def as_number(column: pl.Series, kind: type[pl.DataType] = pl.Float64) -> pl.Series:
    """Return numbers. A cell that is neither a number nor missing is refused."""
    read = numbers(column, kind)
    return (
        read
        if column.dtype.is_numeric()
        else _checked(column, read, "a plain number such as 1234.5")
    )


def as_truth(column: pl.Series) -> pl.Series:
    """Return booleans. A cell that is neither true, false nor missing is refused."""
    words = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
    read = (
        _present(column)
        .str.to_lowercase()
        .replace_strict(words, default=None, return_dtype=pl.Boolean)
    )
    return _checked(column, read, "true or false")


def as_type(column: pl.Series, kind: pl.DataType) -> pl.Series:
    """Read texts as a type. Whole numbers may turn out to have fractions among them."""
    if kind == pl.Boolean:
        return as_truth(column)
    if not kind.is_numeric():
        return column
    read, whole = as_number(column), numbers(column, pl.Int64)
    return whole if kind.is_integer() and whole.count() == read.count() else read


def as_date(column: pl.Series) -> pl.Series:
    """Respell dates as 2024-05-20, so that they sort. One that could be two days is refused."""
    cells = _present(column)
    other = cells.zip_with(~cells.str.contains(ISO).fill_null(True), cells.clear(len(cells)))
    if other.is_null().all():
        return cells
    day = other.str.replace(r"[ T]\d{1,2}:\d\d.*", "")
    day = day.zip_with(day.str.contains(r"\d{4}").fill_null(False), day.clear(len(day)))
    plain, first, second = (
        pl.select(pl.coalesce(day.str.to_date(form, strict=False) for form in forms)).to_series()
        for forms in (PLAIN_DATES, DAY_FIRST, MONTH_FIRST)
    )
    clear = pl.when((first == second).fill_null(True)).then(pl.coalesce(plain, first, second))
    time = other.str.extract(r"( \d\d:\d\d(?::\d\d)?)$").fill_null("")
    read = (pl.select(clear).to_series().cast(pl.String) + time).zip_with(
        other.is_not_null(), cells
    )
    how = f"STRPTIME(\"{column.name}\", '%d/%m/%Y')"
    return _checked(column, read, f"one clear date. Write 2024-05-20, or say how to read it: {how}")


def _present(column: pl.Series) -> pl.Series:
    cells = as_text(column).str.strip_chars()
    return cells.clear(len(cells)).zip_with(
        cells.str.to_lowercase().is_in(MISSING).fill_null(True), cells
    )


def _checked(column: pl.Series, read: pl.Series, wanted: str) -> pl.Series:
    for row in (read.is_null() & _present(column).is_not_null()).arg_true().head(1):
        raise RowError(row, f"{column.name!r} holds {column[row]!r:.40}, which is not {wanted}.")
    return read.alias(column.name)
