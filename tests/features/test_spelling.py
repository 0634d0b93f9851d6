import sys
import unicodedata

import polars as pl

from freedive.features.spelling import tidy


def test_every_character_is_composed_as_unicode_says():
    characters = [c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c)[0] != "C"]
    texts = pl.Series([c + unicodedata.normalize("NFD", c) for c in characters if c not in "‘’ʼ"])
    assert tidy(texts).equals(texts.str.normalize("NFC"))


def test_the_input_is_left_alone():
    texts = pl.Series(["e\u0301\r\n"])
    assert (tidy(texts).item(), texts.item()) == ("é\n", "e\u0301\r\n")
