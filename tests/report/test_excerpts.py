import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from freedive import KeywordRule, RegexRule
from freedive.report.excerpts import excerpts

RULES = {0: KeywordRule("k", "a", ["check out", "strasse"]), 1: RegexRule("r", "a", r"\d+|q*")}
PIECES = ["İ", "ẞ", "\u00a0", "\u2003", "😀", "é", "天", "word", "\uffff", "Ⱥ", "\n"]
MATCHES = {"Check\u00a0 OUT": 0, "Straße": 0, "STRAẞE": 0, "2024": 1}


def quote(texts, size):
    return excerpts(pl.Series(texts), RULES, np.full(len(texts), size))


@given(st.lists(st.lists(st.sampled_from([*PIECES, *MATCHES]), max_size=8), min_size=1, max_size=4))
def test_marks_are_exactly_the_matches(documents):
    texts = [" - ".join(pieces) for pieces in documents]
    for pieces, text, parts in zip(documents, texts, quote(texts, 600), strict=True):
        assert "".join(part if isinstance(part, str) else part[0] for part in parts) == text
        marks = [part for part in parts if not isinstance(part, str)]
        assert marks == [(piece, [MATCHES[piece]]) for piece in pieces if piece in MATCHES]


def test_a_long_text_shows_its_start_and_each_rules_first_match():
    text = "Start " + "é word " * 500 + "check out " + "天" * 900 + "77" + " check out" * 300
    [parts] = quote([text], 600)
    assert parts[0].startswith("Start é word")
    assert [part for part in parts if not isinstance(part, str)][:2] == [
        ("check out", [0]),
        ("77", [1]),
    ]
    assert len(str(parts)) < 800
    assert parts[-1].endswith("…")


def test_overlapping_and_distant_matches_are_all_marked():
    rules = {0: KeywordRule("a", "x", ["credit card"]), 1: KeywordRule("b", "x", ["card fee"])}
    [parts] = excerpts(pl.Series(["word " * 8_000 + "credit card fee"]), rules, np.array([600]))
    assert parts[-3:] == [("credit ", [0]), ("card", [0, 1]), (" fee", [1])]
