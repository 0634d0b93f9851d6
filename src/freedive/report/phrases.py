"""The words and pairs of words in some texts, spelt so that each can be a keyword."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.features.spelling import fold_case
from freedive.features.words import WORD_LETTER

MAX_LETTERS = 40


def phrases(texts: pl.Series, at_least: int) -> tuple[pl.Series, sp.csc_array]:
    """Return the phrases that `at_least` texts hold, and ones in a (texts, phrases) matrix.

    In a script written without spaces, a phrase is a pair of characters.

    >>> phrases(pl.Series(["Check out, now", "check  OUT now", "天气好", "天气"]), 2)[0].to_list()
    ['check', 'check out', 'now', 'out', '天气']
    """
    lists = fold_case(texts).str.extract_all(rf"{WORD_LETTER}+(?:'{WORD_LETTER}+)?|\S")
    rows = np.repeat(np.arange(len(texts)), lists.list.len().to_numpy())
    tokens = lists.explode().drop_nulls()
    names = tokens.unique().sort()
    codes = tokens.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    spaced = names.str.contains(f"^{WORD_LETTER}").to_numpy()
    usable = names.str.contains(r"\p{L}") & (names.str.len_chars() <= MAX_LETTERS)
    kinds = np.where(usable, 2 - spaced, 0)[codes]  # 1 is a word, 2 a character of one
    single = (kinds == 1) & (names.str.len_chars() > 1).to_numpy()[codes]
    pair = (kinds[:-1] > 0) & (kinds[:-1] == kinds[1:]) & (rows[:-1] == rows[1:])
    base = len(names) + 1  # a phrase's number has its two tokens as digits, the second from 1
    numbers = np.r_[codes[single] * base, codes[:-1][pair] * base + codes[1:][pair] + 1]
    cells = pl.Series(numbers * len(texts) + np.r_[rows[single], rows[:-1][pair]])
    cells = cells.sort().unique(maintain_order=True)
    numbers, rows = np.divmod(cells.to_numpy(), len(texts))
    distinct, counts = np.unique(numbers, return_counts=True)
    common = counts >= at_least
    rows, (first, second) = rows[np.repeat(common, counts)], np.divmod(distinct[common], base)
    joint = pl.Series(["", " "]).gather((spaced[first] & (second > 0)).astype(int))
    spelt = names.gather(first) + joint + pl.concat([pl.Series([""]), names]).gather(second)
    matrix = np.ones(len(rows)), rows, np.r_[0, counts[common].cumsum()]
    return spelt, sp.csc_array(matrix, shape=(len(texts), len(first)))
