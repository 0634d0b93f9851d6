"""Count a term that opens a list once for each of the list's items."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.nlp.patterns import Pattern
from freedive.nlp.terms import OccurrenceCounter, find_terms, tally

OPENERS = (":", "-", "—")
_NUMBERING = r"[0-9]{1,4}|[a-z]{1,6}|[A-Z]{1,6}"
MARK = re.compile(rf"\(({_NUMBERING})\)|({_NUMBERING})\.(?!\S)")
ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
DEEPEST = 16

# A way to read a mark: its style, and its place in a list of that style.
Reading = tuple[str, int]


@dataclass
class _Level:
    style: str
    place: int
    opener: int | None


class EnhancedOccurrenceCounter(OccurrenceCounter):
    r"""Count terms line by line. The last term of a line that opens a list counts once an item.

    A line that ends in a colon, a hyphen or an em dash opens a list. Items start with marks such
    as `(a)`, `(iv)` or `1.`, or are the lines in which `point_pattern` is found. Lists nest.

    Examples
    --------
    >>> corpus = pl.DataFrame({"id": ["a"], "text": ["You shall:\n(a) wash;\n(b) dry."]})
    >>> EnhancedOccurrenceCounter.table(corpus, terms=["shall"]).rows()
    [('a', 2)]
    """

    @staticmethod
    def measure(  # type: ignore[override]
        texts: pl.Series,
        terms: Iterable[str],
        pattern: str | None = None,
        point_pattern: str | None = None,
        line_split: str = "\n",
        total_label: str | None = None,
    ) -> list[pl.Series]:
        if not line_split:
            raise InputError("line_split must not be empty.")
        terms, points = as_tuple(terms), None if point_pattern is None else Pattern(point_pattern)
        split = pl.DataFrame({"line": texts.str.split(line_split)}).with_row_index("row")
        lines = split.explode("line").with_columns(pl.col("line").str.strip_chars())
        lines = lines.filter(pl.col("line") != "")
        at, found = find_terms(lines["line"], terms, pattern, regex=False)
        items = [
            count
            for document in lines.group_by("row", maintain_order=True).agg("line")["line"].to_list()
            for count in _count_items(document, points)
        ]
        is_last = np.diff(at, append=-1) != 0
        weights = np.where(is_last, np.maximum(np.array(items, int)[at], 1), 1)
        rows = lines["row"].to_numpy()[at]
        return tally(rows, found, weights, (len(texts), len(terms)), total_label)


def _count_items(lines: list[str], points: Pattern | None) -> list[int]:
    """Return, for each line, the number of items in the list that it opens."""
    items = [0] * len(lines)
    levels: deque[_Level] = deque(maxlen=DEEPEST)
    opener = None
    for number, line in enumerate(lines):
        readings = _readings(line)
        if points is not None:
            readings = (readings or [("point", 0)]) if points.matches(line) else []
        if readings and (level := _enter(levels, readings, opener)).opener is not None:
            items[level.opener] += 1
        opener = number if line.endswith(OPENERS) else None
    return items


def _enter(levels: deque[_Level], readings: list[Reading], opener: int | None) -> _Level:
    """Return the list that an item belongs to, and close the lists inside that one."""
    first = next((reading for reading in readings if reading[1] <= 1), None)
    if opener is None or first is None:
        # The next mark of an open list; or else, unless it starts one, a later mark.
        for gap in (1,) if first and first[1] else (1, DEEPEST):
            for depth, level in reversed(list(enumerate(levels))):
                for style, place in readings:
                    if style == level.style and (not place or 0 < place - level.place <= gap):
                        while len(levels) > depth + 1:
                            levels.pop()
                        level.place = place
                        return level
    style, place = first or readings[0]
    if opener is None:  # a list that starts again ends the earlier one
        while any(level.style == style for level in levels):
            levels.pop()
    levels.append(_Level(style, place, opener))
    return levels[-1]


def _readings(line: str) -> list[Reading]:
    """Read the mark that starts a line: "(i)" is the ninth letter, or the first numeral."""
    if not (match := MARK.match(line)):
        return []
    mark = match[1] or match[2]
    frame = ("()" if match[1] else ".") + ("A" if mark.isupper() else "a")
    if mark.isdigit():
        return [(f"number{frame}", int(mark))]
    mark, readings = mark.lower(), []
    if len(set(mark)) == 1:
        readings.append((f"letter{frame}", 26 * (len(mark) - 1) + ord(mark[0]) - ord("a") + 1))
    if re.fullmatch("(xl|l?x{0,3})(ix|iv|v?i{0,3})", mark):
        values = [ROMAN[numeral] for numeral in mark]
        signed = (-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
        readings.append((f"roman{frame}", sum(signed)))
    return readings
