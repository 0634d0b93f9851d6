"""Read the sheets of a workbook."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus.columns import fold, matching
from freedive.corpus.headers import SAMPLE_ROWS, check_stated_columns, extent, find_header
from freedive.corpus.limits import CHUNK_ROWS
from freedive.corpus.sources import ROW, FileSource, Hints, Source, first_line
from freedive.errors import InputError


def open_workbook(path: Path, hints: Hints) -> list[Source]:
    """Return the visible sheet that looks most like the table, and others with its columns."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        sheets = []
        for title in book.sheet_names:
            load = partial(book.load_sheet, title, header_row=None, skip_rows=0)
            sheet = load(dtypes="string")
            cells = sheet.to_polars()
            if sheet.visible == "visible" and any(map(extent, cells.head(SAMPLE_ROWS).rows())):
                sheets.append(Sheet(path, title, cells, load, hints))
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path} is not a readable workbook: {first_line(error)}") from error
    if not sheets:
        raise InputError(f"{path} is empty.")
    main = max(sheets, key=lambda sheet: (sheet.header.familiar, sheet.cells.height))
    return [s for s in sheets if set(map(fold, s.schema)) == set(map(fold, main.schema))]


class Sheet(FileSource):
    """One sheet, in memory: the format holds a million rows at most."""

    def __init__(
        self, path: Path, title: str, cells: pl.DataFrame, load: Callable[..., Any], hints: Hints
    ) -> None:
        super().__init__(path)
        self.name = f"{path}, sheet {title!r}"
        rows = cells.head(SAMPLE_ROWS).rows()
        check_stated_columns(rows, hints, self.name)
        self.header = find_header(rows, hints)
        self.schema = dict.fromkeys(self.header.names.values())
        for position, name in self.header.names.items():
            if matching(hints.id or "id", [name]):
                self._refuse_rounded(name, cells[:, position], position, load)
        cells = cells.select(pl.all().str.replace_all(r"\r\n?", "\n"))
        self.cells = cells.with_row_index(ROW, 1).slice(self.header.start)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return map(self.header.apply, self.cells.iter_slices(CHUNK_ROWS))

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
