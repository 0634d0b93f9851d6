"""The kinds of characters by which models of file format 1 found their terms."""

import numpy as np

from freedive.features.words import LAST, LETTER, MARK, SPACE, SYLLABLE

# The kind of each character from this one on.
_RANGES = {
    0x0000: SPACE,
    0x0021: MARK,
    0x0030: LETTER,
    0x003A: MARK,
    0x005F: LETTER,
    0x0060: MARK,
    0x0061: LETTER,
    0x007B: MARK,
    0x007F: SPACE,
    0x00A1: MARK,
    0x00C0: LETTER,
    0x060C: MARK,  # Arabic punctuation
    0x0620: LETTER,
    0x0964: MARK,  # the full stops of Indic scripts
    0x0966: LETTER,
    0x0E00: SYLLABLE,  # Thai, Lao, Tibetan, Burmese
    0x10A0: LETTER,
    0x1780: SYLLABLE,  # Khmer
    0x1800: LETTER,
    0x2000: SPACE,
    0x2010: MARK,
    0x2028: SPACE,
    0x2030: MARK,
    0x2C00: LETTER,
    0x3000: SPACE,
    0x3001: MARK,
    0x3040: SYLLABLE,  # Japanese, Chinese, Korean
    0xD800: LETTER,
    0xFE00: SPACE,
    0xFE10: MARK,
    0xFE70: LETTER,
    0xFEFF: SPACE,
    0xFF00: SYLLABLE,  # full-width and half-width forms
    0x10000: LETTER,
    0x1F000: MARK,  # emoji
    0x20000: SYLLABLE,
}
KINDS = np.repeat(np.array([*_RANGES.values()], np.uint8), np.diff([*_RANGES, LAST + 1]))
