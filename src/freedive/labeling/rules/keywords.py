"""Find any number of whole-word keywords in one pass over the texts."""

from collections.abc import Iterable
from functools import cache

import numba
import numpy as np
import polars as pl

from freedive.errors import InputError
from freedive.utils.text import tidy

# Two of these side by side are inside a word. Scripts written without spaces show no word ends,
# and the marks that style an emoji belong to no word.
_UNSPACED = "Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"
_LETTER = (
    r"[\w--[\p{Variation_Selector}\u200d\u20e3\u30fc"
    + "".join(rf"\p{{{script}}}" for script in _UNSPACED)
    + "]]"
)
_LAST_LETTER = 0x1FFFF
_SPACE = 32
_SPREAD = 0x9E3779B1  # Fibonacci hashing


class KeywordMatcher:
    """Literal keywords that match whole words, in any case, with any run of white space as one.

    Examples
    --------
    >>> hits = KeywordMatcher(["401(k)", "plan"]).find(pl.Series(["planet", "A 401(K)  Plan"]))
    >>> hits.select("row", "keyword").rows()
    [(1, 0), (1, 1)]
    """

    def __init__(self, keywords: Iterable[str]) -> None:
        folded = fold(pl.Series(list(keywords), dtype=pl.String))
        edges: dict[int, int] = {}  # a trie of UTF-8 bytes: state * 256 + byte -> state
        ends = []
        for keyword in folded.cast(pl.Binary):
            if not keyword.split():
                raise InputError("A keyword is blank.")
            state = 0
            for byte in b" ".join(keyword.split()):
                state = edges.setdefault(state * 256 + byte, len(edges) + 1)
            ends.append(state)
        self._slots = _hash_table(edges)
        # Keywords that end at one state are equal once folded, and are listed side by side.
        self._keywords = np.argsort(ends, kind="stable")
        self._first = np.r_[0, np.bincount(np.array(ends, int), minlength=len(edges) + 1).cumsum()]

    def find(self, texts: pl.Series) -> pl.DataFrame:
        """Return every hit, overlapping ones too, in order of row and start.

        The columns are `row`, `keyword` (its position), and `start` and `end`, which count bytes
        of the folded text.
        """
        folded = fold(texts)
        content = np.frombuffer(folded.str.join().cast(pl.Binary).item(), np.uint8)
        bounds = np.r_[0, folded.str.len_bytes().to_numpy().cumsum(dtype=np.int64)]
        hits = _scan(content, bounds, _letters(), self._slots, self._first, self._keywords)
        return pl.DataFrame(hits, schema=["row", "keyword", "start", "end"], orient="row")


def fold(texts: pl.Series) -> pl.Series:
    """Remove the differences that keywords ignore, but for the length of runs of white space."""
    texts = tidy(texts).str.to_lowercase()
    rows = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    if rows.is_empty():
        return texts
    changed = texts.gather(rows).str.replace_all(r"[\s--[:ascii:]]", " ")
    return texts.scatter(rows, changed.str.replace_many(["ς", "ß", "i\u0307"], ["σ", "ss", "i"]))


@cache
def _letters() -> np.ndarray:
    """Say whether each code point is a letter. The last entry stands for all the higher ones."""
    points = np.arange(_LAST_LETTER + 2, dtype="<u4")
    characters = pl.Series([points.tobytes().decode("utf-32-le", "replace")])
    return characters.str.split("").explode().str.contains(_LETTER).to_numpy(writable=True)


def _hash_table(edges: dict[int, int]) -> np.ndarray:
    """Lay the edges out as (key, state) slots with linear probing. A free slot has state 0."""
    size = 8 << len(edges).bit_length()
    taken: dict[int, int] = {}
    for key in edges:
        slot = (key * _SPREAD >> 20) % size
        while slot in taken:
            slot = (slot + 1) % size
        taken[slot] = key
    slots = np.zeros((size, 2), np.int32)
    slots[list(taken), 0], slots[list(taken), 1] = list(edges), list(edges.values())
    return slots


@numba.njit(cache=True, nogil=True, inline="always")
def _character(content: np.ndarray, at: int, letters: np.ndarray) -> tuple[bool, int]:
    """Return whether the character that starts here is a letter, and its width in bytes."""
    point, width = np.int64(content[at]), 1
    if point >= 0x80:
        width = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
        point &= 0xFF >> (width + 1)
        for more in range(1, width):
            point = point << 6 | content[at + more] & 0x3F
    return letters[min(point, len(letters) - 1)], width  # type: ignore[call-overload]


@numba.njit(cache=True, nogil=True, inline="always")
def _is_space(byte: int) -> bool:
    return byte == _SPACE or 9 <= byte <= 13


@numba.njit(cache=True, nogil=True)
def _scan(
    content: np.ndarray,
    bounds: np.ndarray,
    letters: np.ndarray,
    slots: np.ndarray,
    first: np.ndarray,
    keywords: np.ndarray,
) -> np.ndarray:
    """Walk the trie from every place that is not inside a word."""
    hits = [np.int64(0) for _ in range(0)]  # empty, with a type
    mask = len(slots) - 1
    for row in range(len(bounds) - 1):
        origin, stop = bounds[row], bounds[row + 1]
        start, after_letter = origin, False
        while start < stop:
            letter, width = letters[content[start]], 1
            if content[start] >= 0x80:
                letter, width = _character(content, start, letters)
            at, state = (stop if letter and after_letter else start), 0
            while at < stop:
                byte = np.int64(content[at])
                at += 1
                if _is_space(byte):
                    byte = np.int64(_SPACE)
                    while state and at < stop and _is_space(content[at]):
                        at += 1
                key = state * 256 + byte
                slot = (key * _SPREAD >> 20) & mask
                while slots[slot, 1] and slots[slot, 0] != key:
                    slot = (slot + 1) & mask
                state = slots[slot, 1]
                if not state:
                    break
                if first[state] == first[state + 1]:
                    continue
                if at < stop and _character(content, at, letters)[0]:
                    last = at - 1
                    while content[last] & 0xC0 == 0x80:
                        last -= 1
                    if _character(content, last, letters)[0]:
                        continue
                for position in range(first[state], first[state + 1]):
                    for value in (row, keywords[position], start - origin, at - origin):
                        hits.append(value)
            start, after_letter = start + width, letter
    found = np.empty(len(hits), np.int64)
    for position in range(len(hits)):
        found[position] = hits[position]
    return found.reshape(-1, 4)
