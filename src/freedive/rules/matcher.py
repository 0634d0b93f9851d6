"""Find any number of whole-word keywords in one pass over the texts."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from freedive.errors import InputError
from freedive.features import words
from freedive.features.spelling import fold_case
from freedive.workers.compiling import compiled
from freedive.workers.threads import map_in_threads

THREAD_BYTES = 2**21  # of text, that are worth a thread
_SPACE = 32
_STAR = 255  # a byte that UTF-8 never has
_SPREAD = 0x9E3779B1  # Fibonacci hashing


class Packed(NamedTuple):
    """Folded texts in UTF-8, each with a space after it, and where each starts."""

    joined: bytes
    bounds: np.ndarray
    longest: int


class KeywordMatcher:
    """Keywords that match whole words, in any case, with any run of white space as one.

    A star at a word's end matches any ending. With `format1`, keywords match as in that file
    format: a star is a star, and Korean words end only at spaces.

    Examples
    --------
    >>> hits = KeywordMatcher(["401(k)", "plan"]).find(pl.Series(["planet", "A 401(K)  Plan"]))
    >>> hits.select("row", "keyword").rows()
    [(1, 0), (1, 1)]
    """

    def __init__(self, keywords: Iterable[str], format1: bool = False) -> None:
        self._letters, self._format1 = _letters(format1), format1
        edges: dict[int, int] = {}  # a trie of UTF-8 bytes: state * 256 + byte -> state
        ends = []
        self._pairs = np.zeros((256, 256), bool)  # the two bytes that keywords start with
        for folded in fold_case(pl.Series(list(keywords), dtype=pl.String), format1):
            if not (keyword := _spell(folded, format1)):
                raise InputError("A keyword is blank.")
            free = keyword[1:2] in (b"", b" ", bytes([_STAR]))
            self._pairs[keyword[0], slice(None) if free else keyword[1]] = True
            state = 0
            for byte in keyword:
                state = edges.setdefault(state * 256 + byte, len(edges) + 1)
            ends.append(state)
        self._slots = _hash_table(edges)
        self._stars = np.array(
            [edges.get(state * 256 + _STAR, 0) for state in range(len(edges) + 1)]
        )
        # Keywords that end at one state are equal once folded, and are listed side by side.
        self._keywords = np.argsort(ends, kind="stable")
        self._first = np.r_[0, np.bincount(np.array(ends, int), minlength=len(edges) + 1).cumsum()]

    def find(self, texts: pl.Series | Packed) -> pl.DataFrame:
        """Return every hit, overlapping ones too, in order of row and start.

        The columns are `row`, `keyword` (its position), and `start` and `end`, which count bytes
        of the folded text.
        """
        packed = self.pack(texts) if isinstance(texts, pl.Series) else texts
        parts = len(packed.joined) // THREAD_BYTES + 1
        cuts = np.linspace(0, len(packed.bounds) - 1, parts + 1).astype(int)

        def scan(rows: tuple[int, int]) -> np.ndarray:
            hits = self._hits(packed.joined, packed.bounds[rows[0] : rows[1] + 1], packed.longest)
            hits[0] += rows[0]
            return hits

        row, position, start, end = np.hstack(list(map_in_threads(scan, pairwise(cuts))))
        keyword = self._keywords[position]
        return pl.DataFrame({"row": row, "keyword": keyword, "start": start, "end": end})

    def pack(self, texts: pl.Series) -> Packed:
        """Do the part of `find` that is the same for any keywords."""
        folded = fold_case(texts, self._format1)
        joined = pl.concat([folded, pl.Series([""])]).str.join(" ").cast(pl.Binary).item()
        lengths = folded.str.len_bytes().to_numpy().astype(np.int64) + 1
        return Packed(joined, np.r_[0, lengths.cumsum()], lengths.max(initial=0))

    def find_in(self, folded: str) -> np.ndarray:
        """Return the positions of the keywords in one text, which `fold_text` has folded."""
        joined = f"{folded} ".encode()
        return self._keywords[self._hits(joined, np.array([0, len(joined)]), len(joined))[1]]

    def _hits(self, joined: bytes, bounds: np.ndarray, longest: int) -> np.ndarray:
        trie = self._pairs, self._slots, self._stars, self._first
        inputs = np.frombuffer(joined, np.uint8), bounds, self._letters, *trie
        starts = np.empty(longest, np.int64)
        # The first count is a guess. Pages that stay unused cost nothing.
        count, room = (bounds[-1] - bounds[0]) // 16, -1
        while count > room:
            hits, room = np.empty((4, count), np.int64), count
            count = _scan(*inputs, starts, hits)
        return hits[:, :count]


@cache
def _letters(format1: bool) -> np.ndarray:
    """Say whether each code point is a letter. Two of them side by side are inside a word."""
    letters = words.kinds() == words.LETTER
    if format1:
        letters[words.points(rf"[\w&&{words.KOREAN}]")] = True
    return letters


def _spell(keyword: str, format1: bool) -> bytes:
    """Return a folded keyword's bytes, with `_STAR` for each star that ends a word."""
    stems = [keyword] if format1 else re.split(r"(?<=[^\s\\*])\*(?!\S)", keyword)
    parts = [stem if format1 else stem.replace(r"\*", "*") for stem in stems]
    return b" ".join(bytes([_STAR]).join(part.encode() for part in parts).split())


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


@compiled()
def _is_letter(content: np.ndarray, at: int, letters: np.ndarray) -> bool:
    """Say whether the character that has a byte here is a letter."""
    while content[at] & 0xC0 == 0x80:
        at -= 1
    point = np.int64(content[at])
    if point >= 0x80:
        width = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
        point &= 0xFF >> (width + 1)
        for more in range(1, width):
            point = point << 6 | content[at + more] & 0x3F
    return letters[min(int(point), len(letters) - 1)]


@compiled()
def _starts(text: np.ndarray, letters: np.ndarray, pairs: np.ndarray, found: np.ndarray) -> int:
    """List the places, not inside a word, whose next two bytes begin a keyword, and count them.

    Nearly all the time is spent here, so the loop has no branch that ASCII text takes by chance.
    """
    count, after_letter = np.uint64(0), False
    for at in range(len(text) - 1):
        byte = text[at]
        letter = letters[byte] if byte < 0x80 else _is_letter(text, at, letters)
        found[count] = at
        count += np.uint64(pairs[byte, text[at + 1]] > (letter & after_letter))
        after_letter = letter
    return int(count)


@compiled()
def _scan(
    content: np.ndarray,
    bounds: np.ndarray,
    letters: np.ndarray,
    pairs: np.ndarray,
    slots: np.ndarray,
    stars: np.ndarray,
    first: np.ndarray,
    starts: np.ndarray,
    hits: np.ndarray,
) -> int:
    """Walk the trie from each start. Count the hits, and record as many as fit."""
    count, mask = 0, np.uint64(len(slots) - 1)
    branches = np.empty((len(stars), 2), np.int64)  # the stars passed: a word's end and a state
    for row in range(len(bounds) - 1):
        text = content[bounds[row] : bounds[row + 1]]
        stop = len(text) - 1  # a separator follows each text
        for candidate in range(_starts(text, letters, pairs, starts)):
            at, state, waiting = starts[candidate], 0, 0
            while True:
                if at < stop:
                    byte = np.int64(text[at])
                    at += 1
                    if byte == _SPACE or 9 <= byte <= 13:
                        byte = np.int64(_SPACE)
                        while at < stop and (text[at] == _SPACE or 9 <= text[at] <= 13):
                            at += 1
                    key = state * 256 + byte
                    slot = np.uint64(key * _SPREAD >> 20) & mask
                    while slots[slot, 0] != key and slots[slot, 1]:
                        slot = (slot + np.uint64(1)) & mask
                    state = slots[slot, 1]
                else:
                    state = 0
                if not state:
                    if not waiting:
                        break
                    waiting -= 1
                    at, state = branches[waiting, 0], branches[waiting, 1]
                if stars[state]:
                    end = at
                    while end < stop and _is_letter(text, end, letters):
                        end += 1
                    branches[waiting, 0], branches[waiting, 1] = end, stars[state]
                    waiting += 1
                if first[state] == first[state + 1]:
                    continue
                if _is_letter(text, at, letters) and _is_letter(text, at - 1, letters):
                    continue
                for position in range(first[state], first[state + 1]):
                    if count < hits.shape[1]:
                        hits[0, count], hits[1, count] = row, position
                        hits[2, count], hits[3, count] = starts[candidate], at
                    count += 1
    return count
