"""Find the header of a grid of cells, as in a CSV file or a sheet, and name its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import polars as pl

from freedive.classes import fold
from freedive.corpus.columns import TEXT_NAMES, unique_names
from freedive.corpus.sources import ROW, Hints
from freedive.errors import InputError

Cells = Sequence[str | None]
SAMPLE_ROWS = 200
TITLE_ROWS = 20
USUAL_NAMES = {"id", "text", "label", "class", "path"}


@dataclass(frozen=True)
class Header:
    """Where a table's data starts, and what its columns are called.

    Attributes
    ----------
    start : int
        The position of the first row of data.
    width : int
        The number of cells in a row, those of empty columns included.
    names : dict
        The name of each column to keep, by its position.
    familiar : int
        How many of the names are ones that headers often have, or that the user gave.
    captions : int
        The rows under the names that describe the columns, and are no data.
    """

    start: int
    width: int
    names: dict[int, str]
    familiar: int = 0
    captions: int = 0

    def apply(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Name a frame of `ROW` and cells, make its empty cells null and drop its empty rows."""
        columns = [pl.col(name) for name in cells.columns if name != ROW]
        if self.width == 1:  # here a quoted "" is an empty document, and a blank line is not
            filled = columns[0].is_not_null()
        else:
            filled = pl.any_horizontal(column.str.contains(r"\S") for column in columns)
        kept = (pl.when(columns[i] != "").then(columns[i]).alias(n) for i, n in self.names.items())
        return cells.lazy().filter(filled).select(ROW, *kept).collect()


def find_header(rows: Sequence[Cells], hints: Hints) -> Header:
    """Return the header of a table with these first rows, which are not all empty."""
    filled = [position for position, row in enumerate(rows) if extent(row)]
    if hints.columns:
        return _stated(rows, filled[0], hints.columns)
    position = _header_position(rows, filled, hints)
    cells = [(cell or "").strip() for cell in rows[position]]
    used = {i for row in rows[position:] for i, cell in enumerate(row) if cell and cell.strip()}
    names = {i: name for i, name in enumerate(unique_names(cells)) if i in used}
    start = position + 1 + _survey_rows(cells, rows[position + 1 : position + 3])
    return Header(start, len(cells), names, _familiar(cells, hints), start - position - 1)


def check_stated_columns(rows: Sequence[Cells], hints: Hints, where: object) -> None:
    """Refuse a --columns that has more or fewer names than most rows have cells."""
    rows = [row for row in rows if extent(row)]
    count = len(hints.columns or ())
    if count and sum(extent(row) <= count <= len(row) for row in rows) < len(rows) / 2:
        usual = median_low(map(extent, rows))
        raise InputError(f"--columns has {count} names, but the rows of {where} have {usual}.")


def text_position(header: Header, hints: Hints) -> int:
    """Return the position of the text column, as far as its name tells, or else 0."""
    wanted = {fold(hints.text)} if hints.text else TEXT_NAMES
    return next((i for i, name in header.names.items() if fold(name) in wanted), 0)


def extent(row: Cells) -> int:
    """Count a row's cells up to the last that holds anything."""
    return next((len(row) - i for i, cell in enumerate(reversed(row)) if cell and cell.strip()), 0)


def _header_position(rows: Sequence[Cells], filled: list[int], hints: Hints) -> int:
    """Pass over a title: lines that are narrower than the data, or lie above familiar names."""
    usual = median_low(extent(rows[i]) for i in filled[len(filled) // 2 :])
    top = filled[:TITLE_ROWS]
    wide = next((i for i in top if extent(rows[i]) >= usual), top[0])
    familiar = {position: _familiar(rows[position], hints) for position in top}
    # One familiar word further down could be a cell of data, such as a class called "text".
    near = top[:2] if usual == 1 else [position for position in top if position <= wide]
    if familiar[best := max(near, key=familiar.__getitem__)]:
        return best
    return next((position for position in top if familiar[position] >= 2), wide)


def _survey_rows(names: Cells, below: Sequence[Cells]) -> int:
    """Count the rows of questions and of import ids that Qualtrics puts under its header."""
    if len(below) == 2 and any((cell or "").startswith('{"ImportId"') for cell in below[1]):
        return 2
    pairs = set(zip(names, below[0], strict=False)) if below else set()
    return int(bool(pairs & {("ResponseId", "Response ID"), ("StartDate", "Start Date")}))


def _familiar(row: Cells, hints: Hints) -> int:
    names = {fold(cell) for cell in row if cell and len(cell) < 200}
    stated = {fold(name) for name in (hints.text, *hints.ids) if name}
    return len(names & USUAL_NAMES) + 2 * len(names & (stated - USUAL_NAMES))


def _stated(rows: Sequence[Cells], first: int, columns: Sequence[str]) -> Header:
    names = unique_names(columns)
    cells = [fold(cell or "") for cell in rows[first][: extent(rows[first])]]
    has_header = cells == [fold(name) for name in names]
    return Header(first + 1 if has_header else 0, len(names), dict(enumerate(names)))
