"""Work out how a delimited file is written: its separator, its header and its use of quotes."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import polars as pl

from freedive.corpus.headers import SAMPLE_ROWS, Header, extent, find_header
from freedive.corpus.limits import MAX_DOCUMENT_BYTES
from freedive.corpus.sources import Hints

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"  # for a file of one column, where commas are text


@dataclass(frozen=True)
class Dialect:
    """A way to read a delimited file.

    Attributes
    ----------
    separator : str
    spaced : bool
        Whether a space follows every separator, and so is no part of the cell.
    header : Header
    skipped_lines : int
        The number of lines above the data.
    sample : list of list of str
        The first rows of data.
    """

    separator: str
    spaced: bool
    header: Header
    skipped_lines: int
    sample: list[list[str]]

    def is_regular(self, block: str) -> bool:
        """Tell whether a block is whole rows of full width, with quotes only as in RFC 4180."""
        return self._has_only(block, rf'"(?:[^"]|"")*"|[^"\n{self._escaped}]*')

    def has_row_per_line(self, block: str, *, quoted: bool) -> bool:
        """Tell whether each line is a full row, with quotes around cells or as mere characters."""
        bare = rf"[^\n{self._escaped}]*"
        careful = rf'"(?:[^"\n]|"")*"|[^"\n{self._escaped}]{bare}|'
        return self._has_only(block, careful if quoted else bare)

    def _has_only(self, block: str, cell: str) -> bool:
        row = rf"(?:{cell})(?:{self._escaped}(?:{cell})){{{self.header.width - 1}}}"
        try:
            return pl.Series([block]).str.contains(rf"\A(?:(?:{row})?\n)*\z")[0]
        except pl.exceptions.ComputeError:  # thousands of columns make too large a pattern
            return False

    @property
    def _escaped(self) -> str:
        return rf"\x{ord(self.separator):02x}"


def find_dialect(head: str, complete: bool, suffix: str, hints: Hints) -> Dialect | None:
    """Return the likeliest reading of a file that starts with `head`, or None if it is blank."""
    lines = re.findall(r".*\n|.+", head)
    separators = ",\t;|" if suffix == ".csv" else SEPARATORS
    if declared := re.match(r'(?i)"?sep=(.)"?\n', head):  # Excel's convention
        separators, lines[0] = declared[1], "\n"
    if len(hints.columns or ()) == 1:
        separators = NO_SEPARATOR
    readings = [_read(lines, complete, separator, hints) for separator in separators]
    if None in readings:
        return None
    best = max(filter(None, readings), key=_plausibility)
    return best if best.header.width > 1 else _read(lines, complete, NO_SEPARATOR, hints)


def csv_reader(lines: Iterable[str], separator: str, spaced: bool = False) -> Any:
    """Return the standard library's reader, which takes ragged rows and refuses broken quotes."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)


def _read(lines: list[str], complete: bool, separator: str, hints: Hints) -> Dialect | None:
    cut = [line.partition(separator)[2] for line in lines[:SAMPLE_ROWS] if separator in line]
    spaced = len(cut) > 1 and all(rest[0] in ' "\n' for rest in cut if rest) and cut[0][:1] == " "
    found = list(islice(_rows(lines, complete, separator, spaced), SAMPLE_ROWS))
    rows = [row for row, _ in found]
    if not any(map(extent, rows)):
        return None
    header = find_header(rows, hints)
    skipped = found[header.start - 1][1] if header.start else 0
    sample = rows[header.start : len(rows) if complete else -1]
    return Dialect(separator, spaced, header, skipped, sample)


def _rows(
    lines: list[str], complete: bool, separator: str, spaced: bool
) -> Iterator[tuple[list[str], int]]:
    """Yield each row and the line that it ends on. Where quotes fail, a line is a row."""
    done = 0
    while done < len(lines):
        start, reader = done, csv_reader(islice(lines, done, None), separator, spaced)
        try:
            for row in reader:
                done = start + reader.line_num
                yield row, done
        except csv.Error:
            yield lines[done].rstrip("\n").split(separator), done + 1
            cut_short = not complete and start + reader.line_num == len(lines)
            done = len(lines) if cut_short else done + 1


def _plausibility(dialect: Dialect) -> tuple[int, bool, float]:
    width, rows = dialect.header.width, [row for row in dialect.sample if extent(row)]
    above = max(dialect.header.start, 1)  # a reading that must pass over lines is less likely
    fitting = sum(extent(row) <= width <= len(row) for row in rows) / (len(rows) + above)
    return dialect.header.familiar, width > 1, fitting
