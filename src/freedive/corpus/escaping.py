"""Write CSV in which no text runs as a spreadsheet formula, and undo that escape."""

import json
from io import BytesIO
from typing import IO

import polars as pl

# Apostrophes before a formula are escaped too, or undoing the escape would be a guess.
FORMULA = r"^'*[=+\-@\t\r]"
NEGATIVE_NUMBER = r"^'*-[0-9]+(\.[0-9]+)?$"


def write_csv(
    frame: pl.DataFrame, binary_file: IO[bytes], *, header: bool = True, line_terminator: str = "\n"
) -> None:
    """Write a frame as UTF-8 CSV, with an apostrophe before any text that could run as a formula.

    Examples
    --------
    >>> import io
    >>> file = io.BytesIO()
    >>> write_csv(pl.DataFrame({"id": ["=1+1"], "score": [-2]}), file)
    >>> file.getvalue()
    b"id,score\\n'=1+1,-2\\n"
    """
    names = escape(pl.Series(frame.columns, dtype=pl.String))
    cells = {name: escape(column.alias("")) for name, column in zip(names, frame, strict=True)}
    buffer = BytesIO()  # Polars would turn a closed pipe or a full disk into a bare OSError
    pl.DataFrame(cells).write_csv(buffer, include_header=header, line_terminator=line_terminator)
    binary_file.write(buffer.getbuffer())


def unescape(texts: pl.Series) -> pl.Series:
    """Take off the apostrophes that keep a CSV file's texts from running as formulas.

    Parameters
    ----------
    texts : Polars column of str

    Returns
    -------
    Polars column of str

    Examples
    --------
    >>> unescape(pl.Series(["'=1+1", "'tis"])).to_list()
    ['=1+1', "'tis"]
    """
    return texts.str.strip_prefix("'").zip_with(_is_formula(texts), texts)


def escape(column: pl.Series) -> pl.Series:
    """Put an apostrophe before each text that could run as a formula. Numbers are left alone."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):  # CSV has no such cell
        cells = (
            v if v is None else json.dumps(v, ensure_ascii=False, default=str)
            for v in column.to_list()
        )
        return pl.Series(column.name, list(cells), pl.String)
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    texts = column.cast(pl.String)
    formulas = _is_formula(texts)
    return ("'" + texts).zip_with(formulas, texts) if formulas.any() else texts


def _is_formula(texts: pl.Series) -> pl.Series:
    found = texts.str.contains(FORMULA).fill_null(False)
    return found & ~texts.str.contains(NEGATIVE_NUMBER) if found.any() else found
