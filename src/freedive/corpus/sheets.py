"""Read the sheets of a workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from freedive.classes import fold
from freedive.corpus.archives import check_zip
from freedive.corpus.columns import matching
from freedive.corpus.headers import SAMPLE_ROWS, check_stated_columns, extent, find_header
from freedive.corpus.limits import CHUNK_ROWS, most_unpacked
from freedive.corpus.sources import ROW, FileSource, Hints, Source, first_line
from freedive.errors import InputError, listing

ERROR_CELL = re.compile(
    rb'(t="e"[^>/]*>(?:<(?:\w+:)?f[^>]*>(?:[^<]*</(?:\w+:)?f>)?)?<(?:\w+:)?v>)[^<]*<'
)


def open_workbook(path: Path, hints: Hints) -> list[Source]:
    """Return the sheets that were asked for, or else those that hold the table."""
    import fastexcel

    try:
        content, errors = _with_known_errors(path)
        book = fastexcel.read_excel(content)
        sheets = []
        for title in _asked(path, book.sheet_names, hints.sheets):
            load = partial(book.load_sheet, title, header_row=None, skip_rows=0)
            sheet = load(dtypes="string")
            cells = _with_small_numbers(sheet.to_polars(), load)
            wanted = hints.sheets or sheet.visible == "visible"
            if wanted and any(map(extent, cells.head(SAMPLE_ROWS).rows())):
                sheets.append(Sheet(path, title, cells, load, hints))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is not a readable workbook: {first_line(error)}") from error
    if not sheets:
        raise InputError(f"{path} is empty.")
    chosen = sheets if hints.sheets else _table(path, sheets, hints)
    if len(book.sheet_names) > 1:
        read = [sheet.title for sheet in chosen]
        left = [title for title in book.sheet_names if title not in read]
        passed = f" Passed over: {listing(left)}." if left else ""
        chosen[0].note(f"Sheets read in {Path(f'{path}').name}: {listing(read)}.{passed}")
    if errors:
        chosen[0].note(f"{path}: {errors:,} cell(s) with an error such as #N/A count as empty.")
    return [*chosen]


def _with_known_errors(path: Path) -> tuple[Path | bytes, int]:
    """Count the error cells, and respell those that the reader would refuse, such as #SPILL!."""
    if not zipfile.is_zipfile(path):
        return path, 0
    with zipfile.ZipFile(path) as book:
        check_zip(book, path, most_unpacked(path.stat().st_size))
        names = [name for name in book.namelist() if name.startswith("xl/worksheets/sheet")]
        sheets = {name: xml for name in names if b't="e"' in (xml := book.read(name))}
        if not sheets:
            return path, 0
        copy, errors = io.BytesIO(), 0
        with zipfile.ZipFile(copy, "w") as mended:
            for name in book.namelist():
                content, count = ERROR_CELL.subn(rb"\1#N/A<", sheets.get(name, b""))
                mended.writestr(name, content or book.read(name))
                errors += count
    return copy.getvalue(), errors


def _with_small_numbers(cells: pl.DataFrame, load: Callable[..., Any]) -> pl.DataFrame:
    """Put back the digits of numbers, which the reader rounds to nine places as text."""
    rounded = [c.str.contains(r"^-?(0|0\.0000\d*|\d+\.\d{9})$") for c in cells]
    if not any(column.any() for column in rounded):
        return cells
    numbers = load(dtypes="float").to_polars()
    return pl.DataFrame(
        exact.cast(pl.String).zip_with(
            (odd & (exact != text.cast(pl.Float64, strict=False))).fill_null(False), text
        )
        for text, exact, odd in zip(cells, numbers, rounded, strict=True)
    )


def _asked(path: Path, titles: list[str], names: Sequence[str]) -> list[str]:
    """Return the titles that the names stand for, or all if there is no name."""
    if unknown := [name for name in names if not matching(name, titles)]:
        raise InputError(f"{path} has no sheet {listing(unknown)}. It has {listing(titles)}.")
    return [title for title in titles if not names or matching(title, names)]


def _table(path: Path, sheets: "list[Sheet]", hints: Hints) -> "list[Sheet]":
    """Find the sheet that looks most like the table, and those that go on with it.

    Those have its column of texts, and at least half of the columns of the narrower of the two.
    """
    main = max(sheets, key=lambda sheet: (sheet.header.familiar, sheet.cells.height))
    named = matching(hints.text or "text", main.schema)
    text, columns = named[0] if named else main.wordiest(), set(map(fold, main.schema))
    table = [
        sheet
        for sheet in sheets
        if matching(text, sheet.schema)
        and 2 * len(columns & set(map(fold, sheet.schema))) >= min(len(columns), len(sheet.schema))
    ]
    rows = sum(sheet.cells.height for sheet in table)
    longer = [sheet.title for sheet in sheets if sheet.cells.height > rows]
    if longer and not named and main.header.familiar < 2:
        raise InputError(
            f"{path}: the documents could be on the sheet {main.title!r} or on {listing(longer)}. "
            "Choose with --sheet, or name the column of texts with --text."
        )
    return table


class Sheet(FileSource):
    """One sheet, in memory: the format holds a million rows at most."""

    def __init__(
        self, path: Path, title: str, cells: pl.DataFrame, load: Callable[..., Any], hints: Hints
    ) -> None:
        super().__init__(path)
        self.title, self.name = title, f"{path}, sheet {title!r}"
        rows = cells.head(SAMPLE_ROWS).rows()
        check_stated_columns(rows, hints, self.name)
        self.header = find_header(rows, hints)
        self.schema = dict.fromkeys(self.header.names.values())
        if self.header.captions:
            self.note(f"{self.name}: passed over the questions under the survey's header.")
        for position, name in self.header.names.items():
            if any(matching(id, [name]) for id in hints.ids or ["id"]):
                self._refuse_rounded(name, cells[:, position], position, load)
        cells = cells.select(pl.all().str.replace_all(r"\r\n?", "\n"))
        self.cells = cells.with_row_index(ROW, 1).slice(self.header.start)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return map(self.header.apply, self.cells.iter_slices(CHUNK_ROWS))

    def wordiest(self) -> str:
        """Return the name of the column with the most text in its first rows."""
        cells = self.header.apply(self.cells.head(SAMPLE_ROWS))
        return max(self.schema, key=lambda name: cells[name].str.len_bytes().sum())

    def _refuse_rounded(
        self, name: str, ids: pl.Series, position: int, load: Callable[..., Any]
    ) -> None:
        """Refuse long ids that are stored as numbers: a sheet has lost their last digits."""
        long = ids.cast(pl.Float64, strict=False).abs() >= 2**53
        if long.any():
            is_number = load(dtypes="boolean").to_polars()[:, position]  # text gives null
            for row in (long & is_number).arg_true().head(1):
                raise InputError(
                    f"{self.place(row + 1)}: {name!r} is so long a number that the spreadsheet has "
                    "rounded it. Format that column as text and fill it again, or use another --id."
                )
