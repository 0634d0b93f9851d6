"""Find and count words."""

import re

import numpy as np
import polars as pl

from freedive.features.spelling import tidy
from freedive.nlp.measure import Measure
from freedive.nlp.patterns import Pattern, PatternLike

WORD_PATTERN = r"\b\w+\b"
# What Python's `re` takes for a word. Polars' \w differs.
WORD = r"[\p{L}\p{N}_]+"


class WordCounter(Measure):
    r"""Count the matches of `word_pattern`, by default `\b\w+\b`, so "don't" is two words.

    Examples
    --------
    >>> WordCounter.table(pl.DataFrame({"id": ["a"], "text": ["See 5 U.S.C. 552."]})).rows()
    [('a', 6)]
    """

    columns = ("words",)
    threads = True

    @staticmethod
    def measure(texts: pl.Series, word_pattern: PatternLike | None = None) -> list[pl.Series]:
        if _is_default(word_pattern):
            return [pl.Series(_count_words(texts))]
        return [find_words(texts, word_pattern).list.len().cast(pl.Int64)]


def find_words(texts: pl.Series, word_pattern: PatternLike | None) -> pl.Series:
    """Return the list of each text's words."""
    texts = tidy(texts)
    if word_pattern is None or _is_default(word_pattern):
        return texts.str.extract_all(WORD)
    pattern = Pattern(word_pattern)
    return pl.Series(
        [[m[0] for m in pattern.matches(text)] for text in texts], dtype=pl.List(pl.String)
    )


def _is_default(pattern: PatternLike | None) -> bool:
    return pattern in (None, WORD_PATTERN, re.compile(WORD_PATTERN))


def _count_words(texts: pl.Series) -> np.ndarray:
    """Count the bytes at which a run of letters begins."""
    joined = pl.concat([pl.Series([""]), texts]).str.join(" ").cast(pl.Binary).item()
    content = np.frombuffer(joined, np.uint8)
    # One scratch array serves every step: new memory costs more than the arithmetic.
    scratch = content | 32
    flags = scratch.view(bool)
    letter = np.subtract(scratch, ord("a"), out=scratch) < 26
    letter |= np.less(np.subtract(content, ord("0"), out=scratch), 10, out=flags)
    letter |= np.equal(content, ord("_"), out=flags)
    beyond_ascii = np.flatnonzero(np.greater(content, 127, out=flags))
    if len(beyond_ascii):
        pieces = content[beyond_ascii]
        points = np.frombuffer(pieces.tobytes().decode().encode("utf-32-le"), "<u4")
        # An accent written apart from its letter does not end the word.
        inside = np.strings.isalnum(points.view("<U1")) | (points - 0x300 < 0x70)
        letter[beyond_ascii] = inside[np.cumsum(pieces >= 0xC0) - 1]
    bits = np.packbits(np.greater(letter[1:], letter[:-1], out=flags[1:]), bitorder="little")
    blocks = np.append(bits, np.zeros(16 - len(bits) % 8, np.uint8)).view("<u8")
    before_block = np.append(0, np.bitwise_count(blocks).cumsum(dtype=np.int64))
    block, bit = np.divmod((texts.str.len_bytes().to_numpy() + 1).cumsum(dtype=np.uint64), 64)
    before_end = before_block[block] + np.bitwise_count(blocks[block] & ((1 << bit) - 1))
    return np.diff(before_end, prepend=0)
