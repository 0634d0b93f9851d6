"""The one definition of a word, for keywords, terms and suggested phrases.

A word is a run of letters, digits and underscores. Scripts that show no word ends, or that join
particles to their words as Korean does, have syllables instead, each of which stands alone.
"""

from functools import cache

import numpy as np
import polars as pl

SPACE, LETTER, MARK, SYLLABLE = range(4)
LAST = 0x20000  # the code point that stands for all higher ones, which are mostly Chinese

# Parts of regular expressions, in the syntax that Polars and the `regex` module share.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
KOREAN = r"\p{Hangul}"
EMOJI_STYLES = r"\p{Variation_Selector}\u200d\u20e3"
WORD_LETTER = rf"[^\W{UNSPACED}{KOREAN}{EMOJI_STYLES}]"


@cache
def kinds() -> np.ndarray:
    """Return the kind of each code point up to `LAST`.

    >>> [kinds()[ord(c)] for c in " é!語"] == [SPACE, LETTER, MARK, SYLLABLE]
    True
    """
    table = np.full(LAST + 1, MARK, np.uint8)
    table[points(rf"[\s\p{{Cc}}\p{{Cf}}{EMOJI_STYLES}]")] = SPACE
    table[points(f"[{UNSPACED}{KOREAN}]")] = SYLLABLE
    table[points(WORD_LETTER)] = LETTER
    return table


def points(characters: str) -> np.ndarray:
    """Return the code points up to `LAST` that a character class matches."""
    every = np.r_[:0xD800, 0xE000 : LAST + 1].astype("<u4").tobytes().decode("utf-32-le")
    found = pl.Series([every]).str.extract_all(f"{characters}+").list.join("").item()
    return np.frombuffer(found.encode("utf-32-le"), "<u4")
