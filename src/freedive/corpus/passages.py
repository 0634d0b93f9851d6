"""Cut documents into paragraphs, sentences or pages."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from freedive.corpus.identity import document_ids
from freedive.errors import InputError, listing, require

# The columns that a frame of passages gets, by their names in the output.
OWN = {name: f"__freedive_{name}__" for name in ("id", "passage", "start", "end")}

Span = tuple[int, int]
_ENDING = r"""(?:(?<=[.:;!?)\]"”—。！？])|(?<=--)|(?<=; and)|(?<=; or))[^\S\n]*+\n"""
_BLANK_LINE = r"\n[^\S\n]*+\n|\f"
_BREAK = re.compile(rf"{_BLANK_LINE}|{_ENDING}(?=\t|  )")
_LINE_BREAK = re.compile(rf"\f|{_ENDING}")


def paragraphs(text: str) -> Iterator[Span]:
    r"""Cut at blank lines, and where an indented line follows the end of a sentence or a clause.

    In a text with no blank line, the next line need not be indented.

    >>> list(paragraphs("One that\nwraps.\n  Two.\n\nThree."))
    [(0, 15), (16, 22), (24, 30)]
    """
    has_blanks = re.search(_BLANK_LINE, text.strip()) or "\n  " in text
    return _between(_BREAK if has_blanks else _LINE_BREAK, text)


def sentences(text: str) -> Iterator[Span]:
    """Cut each paragraph with Wikimedia's splitter. It knows English abbreviations."""
    split = require("sentencex", "documents").get_sentence_boundaries
    for start, end in paragraphs(text):
        for found in split("en", text[start:end]):
            yield start + found["start_index"], start + found["end_index"]


def pages(text: str) -> Iterator[Span]:
    """Cut at form feeds, which stand between the pages of a PDF."""
    return _between(re.compile("\f"), text)


SPLITS: dict[str, Callable[[str], Iterator[Span]]] = {
    cut.__name__: cut for cut in (paragraphs, sentences, pages)
}


def check_split(split: str | None) -> None:
    if split is not None and split not in SPLITS:
        raise InputError(f"split is {split!r}, not one of {listing(SPLITS)}.")


def find_passages(texts: pl.Series, split: str) -> np.ndarray:
    """Return each passage's row, number, start and end, in an array of shape (passages, 4).

    A passage has no white space at its ends. An empty page keeps its number, and gets no passage,
    but an empty document gets one, so that no document is lost.
    """
    found: list[tuple[int, int, int, int]] = []
    for row, text in enumerate(texts):
        before = len(found)
        for page, (start, end) in enumerate(SPLITS[split](text), 1):
            if stripped := (part := text[start:end]).strip():
                start += len(part) - len(part.lstrip())
                number = page if split == "pages" else len(found) - before + 1
                found.append((row, number, start, start + len(stripped)))
        if len(found) == before:
            found.append((row, 1, 0, 0))
    return np.array(found, np.int32).reshape(-1, 4)


def passage_frames(
    frame: pl.DataFrame, text: str, ids: tuple[str, ...], passages: np.ndarray, size: int
) -> Iterator[pl.DataFrame]:
    """Yield `size` passages at a time, each with its document's columns and with `OWN`."""
    texts = frame[text].to_list()
    if not ids:
        frame = frame.with_columns(document_ids(frame, text, ()).to_series().alias(OWN["id"]))
    for first in range(0, len(passages), size):
        rows, numbers, starts, ends = (part := passages[first : first + size]).T.astype(np.int64)
        yield frame[rows].with_columns(
            pl.Series(text, [texts[row][start:end] for row, _, start, end in part.tolist()]),
            pl.Series(OWN["passage"], numbers),
            pl.Series(OWN["start"], starts),
            pl.Series(OWN["end"], ends),
        )


def _between(gap: re.Pattern[str], text: str) -> Iterator[Span]:
    start = 0
    for found in gap.finditer(text):
        yield start, found.start()
        start = found.end()
    yield start, len(text)
