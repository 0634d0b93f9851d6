"""Read CSV and TSV files: regular ones with Polars, the others with the standard library."""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from freedive.corpus.columns import NO_HEADER
from freedive.corpus.decoding import file_encoding, line_blocks, open_text
from freedive.corpus.dialects import csv_reader, find_dialect
from freedive.corpus.headers import check_stated_columns, extent, text_position
from freedive.corpus.limits import MAX_DOCUMENT_BYTES, too_large
from freedive.corpus.sources import FileSource, Hints, batched, numbered
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.features.spelling import replace_rare
from freedive.workers.threads import map_in_threads

HEAD_CHARACTERS = 2**17


class DelimitedFile(FileSource):
    """A file of separated cells. Rows are numbered as a spreadsheet would show them."""

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path)
        self.encoding = file_encoding(path, hints.encoding)
        with open_text(path, self.encoding) as file:
            head = file.read(HEAD_CHARACTERS)
        dialect = find_dialect(head, len(head) < HEAD_CHARACTERS, path.suffix.lower(), hints)
        if dialect is None:
            raise InputError(f"{path} is empty.")
        check_stated_columns(dialect.sample, hints, path)
        self.dialect, self.header = dialect, dialect.header
        self.schema = dict.fromkeys(self.header.names.values())
        if self.header.captions:
            self.note(f"{self.name}: passed over the questions under the survey's header.")
        self._cells = dict.fromkeys(map(str, range(self.header.width)), pl.String)
        self._text_position = text_position(self.header, hints)
        self._has_bare_returns = False  # as old Macs end lines; known once the file has been read
        top = head.split("\n", dialect.skipped_lines)[: dialect.skipped_lines]
        self._read = self._choose_reader(header_is_quoted=bool(top) and top[-1].startswith('"'))

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return map(self.header.apply, numbered(self._read(), self.header.start + 1))

    def _choose_reader(self, header_is_quoted: bool) -> Callable[[], Iterator[pl.DataFrame]]:
        """Look at the whole file, since one stray quote anywhere could swallow many rows."""
        dialect = self.dialect
        regular = not dialect.spaced and all(map_in_threads(dialect.is_regular, self._row_blocks()))
        # Tabs are often written with no quoting at all, so there even paired quotes may be text.
        if (
            (dialect.separator == "\t" or not regular)
            and not header_is_quoted
            and not dialect.spaced
        ):
            quotes_work = all(dialect.has_row_per_line(b, quoted=True) for b in self._lines())
            if not quotes_work and all(
                dialect.has_row_per_line(block, quoted=False) for block in self._lines()
            ):
                return self._read_unquoted
        return self._read_regular if regular else self._read_irregular

    def _read_regular(self) -> Iterator[pl.DataFrame]:
        # Python reads five times as fast if it leaves the line ends alone. Polars takes both kinds.
        blocks = self._row_blocks(None if self._has_bare_returns else "\n")
        return map_in_threads(partial(self._parse, quote='"'), blocks, 2)

    def _read_unquoted(self) -> Iterator[pl.DataFrame]:
        return map_in_threads(partial(self._parse, quote=None), self._lines(), 2)

    def _read_irregular(self) -> Iterator[pl.DataFrame]:
        for rows in batched(self._rows(), lambda row: sum(map(len, filter(None, row)))):
            yield pl.DataFrame(
                dict(zip(self._cells, zip(*rows, strict=True), strict=True)), self._cells
            )

    def _parse(self, block: str, quote: str | None) -> pl.DataFrame:
        separator = self.dialect.separator
        data = f"{separator.join(self._cells)}\n{block}".encode()
        cells = pl.read_csv(data, separator=separator, quote_char=quote, infer_schema=False)
        return pl.DataFrame([replace_rare(column, {"\r\n": "\n"}) for column in cells])

    def _rows(self) -> Iterator[list[str | None]]:
        lines = (line + "\n" for block in self._lines() for line in block[:-1].split("\n"))
        width, number = self.header.width, self.header.start + 1
        try:
            for row in csv_reader(lines, self.dialect.separator, self.dialect.spaced):
                if len(row) != width:
                    self._check_ragged(row, number)
                    row = (row + [None] * width)[:width]
                yield row
                number += 1
        except csv.Error as error:
            if "limit" in str(error):
                raise too_large(
                    f"{self.place(number)} opens a quote that never closes, or"
                ) from error
            raise InputError(
                f"{self.place(number)}: a cell opens a quote that it does not close at its end, so "
                'it is unclear where the row ends. Write such a cell as "like ""this"" one".'
            ) from error

    def _check_ragged(self, row: list[str], number: int) -> None:
        """Allow empty cells to be added or left off at the end of a row, after its text."""
        counts = (
            f"{self.place(number)} has {len(row)} cell(s) where {self.header.width} are expected"
        )
        if extent(row) > self.header.width:
            raise InputError(
                f"{counts}. A cell that holds {self.dialect.separator!r} needs quotes around it."
                + NO_HEADER
            )
        if extent(row) and len(row) <= self._text_position:
            raise InputError(
                f"{counts}, and no text. A cell with a line break needs quotes around it."
            )

    def _row_blocks(self, newline: str | None = None) -> Iterator[str]:
        """Yield blocks that end outside quotes, if quotes come in pairs."""
        rest = ""
        for lines in self._lines(newline):
            block = rest + lines
            end, quotes = len(block), block.count('"')
            while quotes % 2:
                start = block.rfind("\n", 0, block.rfind('"', 0, end)) + 1
                end, quotes = start, quotes - block.count('"', start, end)
            if len(block) - end > MAX_DOCUMENT_BYTES:
                end = len(block)
            rest = block[end:]
            yield block[:end]
        if rest:
            yield rest

    def _lines(self, newline: str | None = None) -> Iterator[str]:
        with open_text(self.path, self.encoding, newline) as file:
            for _ in range(self.dialect.skipped_lines):
                file.readline(HEAD_CHARACTERS)
            yield from line_blocks(file, self.path)
            self._has_bare_returns |= "\r" in as_tuple(file.newlines)
