import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import freedive
from freedive.rules import Documents, Hits, KeywordRule, Rule, RuleSet, find_hits
from freedive.rules.matcher import KeywordMatcher

ALPHABET = "abAéÉ1_ \n\t.(中"
LETTER = r"[^\W中]"


def as_regex(keyword):
    body = r"\s+".join(map(re.escape, keyword.split()))
    edge = f"(?:(?<!{LETTER})|(?!{LETTER}))"
    return re.compile(f"(?={edge}{body}{edge})", re.IGNORECASE)


@settings(max_examples=300)
@given(
    st.lists(st.text(ALPHABET, min_size=1, max_size=4).filter(str.strip), max_size=6),
    st.lists(st.text(ALPHABET, max_size=20), max_size=6),
)
def test_hits_are_those_of_a_plain_regular_expression(keywords, texts):
    hits = KeywordMatcher(keywords).find(pl.Series(texts, dtype=pl.String))
    assert sorted(hits.select("row", "keyword").rows()) == [
        (row, k)
        for row, text in enumerate(texts)
        for k, keyword in enumerate(keywords)
        for _ in as_regex(keyword).finditer(text)
    ]


@pytest.mark.parametrize(
    ("keyword", "text", "fires"),
    [
        ("cat", "concatenate cats", False),
        ("401(k)", "my 401(K).", True),
        ("401(k)", "1401(k)", False),
        ("u.s.c.", "5 U.S.C. 552", True),
        ("a.c", "abc", False),
        ("check out", "check\u00a0\r\n out", True),
        ("café", "CAFE\u0301", True),
        ("cafe", "cafe\u0301", False),
        ("don't", "Don’t", True),
        ("straße", "STRASSE", True),
        ("λόγος", "ΛΌΓΟΣ", True),
        ("istanbul", "İstanbul", True),
        ("免费", "这是免费的", True),
        ("iphone", "新しいiPhoneです", True),
        ("ฟรี", "ของฟรีวันนี้", True),
        ("कम", "कमी", False),
        ("love", "❤️love", True),
    ],
)
def test_whole_words(keyword, text, fires):
    assert KeywordRule("rule", 1, [keyword])(text) == (1 if fires else -1)


def test_a_keyword_does_not_span_two_documents():
    assert KeywordMatcher(["check out"]).find(pl.Series(["check", "out", None])).is_empty()


def test_rules_that_share_or_overlap_keywords_each_fire_once():
    rules = [
        KeywordRule("a", 0, ["my channel", "my"]),
        KeywordRule("b", 1, ["MY"]),
        KeywordRule("c", 1, ["channel"], column="title"),
    ]
    frame = pl.DataFrame({"text": ["my channel my", "channel"], "Title": [None, "channel"]})
    hits = find_hits(rules, Documents(frame))
    assert sorted(zip(hits.rows, hits.rules, strict=True)) == [(0, 0), (0, 1), (1, 2)]


def test_the_texts_are_left_as_they_were():
    texts = pl.Series(["Don’t", "x"])
    KeywordMatcher(["x"]).find(texts)
    assert texts.to_list() == ["Don’t", "x"]


@pytest.mark.parametrize(
    ("keyword", "text", "found"),
    [
        ("refund*", "No Refunds, refund", ["Refunds", "refund"]),
        ("refund*", "nonrefundable refun", []),
        ("charg* twice", "charged  twice", ["charged  twice"]),
        ("a* b*", "ab ba a b", ["ab ba", "a b"]),
        ("größ*", "Maß: GRÖSSERE", ["GRÖSSERE"]),
        (r"5\*", "5* or 50", ["5*"]),
        ("f*ck", "f*ck, flock", ["f*ck"]),
        ("f***", "f*** f**", ["f***"]),
        ("배송", "배송이 늦어서", ["배송"]),
        ("iphone", "iPhone을", ["iPhone"]),
    ],
)
def test_stars_particles_and_places(keyword, text, found):
    hits = find_hits([KeywordRule("rule", 1, [keyword])], Documents(["é", text], places=True))
    assert [text[start:end] for start, end in hits.places] == found


@settings(max_examples=300)
@given(
    st.lists(st.from_regex(r"[ab]{1,2}\*?( [ab]{1,2}\*?){0,2}", fullmatch=True), max_size=6),
    st.text("ab .", max_size=20),
)
def test_a_star_is_any_run_of_letters(keywords, text):
    patterns = [k.replace("*", r"\w*").replace(" ", r"\s+") for k in keywords]
    expected = [k for k, p in enumerate(patterns) for _ in re.finditer(rf"(?=\b{p}\b)", text)]
    assert sorted(KeywordMatcher(keywords).find(pl.Series([text]))["keyword"]) == expected


def test_a_rule_saved_in_format_1_matches_as_it_did():
    rule = {"kind": "keywords", "name": "old", "label": "a", "keywords": ("win*", "배송")}
    settings = {"classes": ["a", "b"], "default": None, "balance": None, "listed": True}
    rules = RuleSet.from_state({"rules": [rule], **settings})
    for saved in (rules, RuleSet.from_state(rules.to_state())):
        assert saved.cast(Documents(["winner", "win*", "배송이", "배송"])).rows.tolist() == [1, 3]


def test_a_new_kind_of_rule_is_one_method():
    class Shouting(Rule):
        @classmethod
        def hits(cls, rules, documents):
            rows = documents.column(None).str.contains("^[A-Z ]+$").arg_true()
            return Hits.each(rules, [rows] * len(rules))

    rules = [Shouting("loud", "spam"), KeywordRule("mum", "ham", ["mum"])]
    labels = freedive.label(pl.DataFrame({"text": ["BUY NOW", "hi mum"]}), rules)
    assert labels["rules"].to_list() == ["loud", "mum"]


@pytest.mark.parametrize(("keyword", "text"), [("kapı", "KAPI"), ("λόγος", "ΛΟΓΟΣ")])
def test_capitals_follow_each_script(keyword, text):
    assert KeywordRule("rule", 1, [keyword])(text) == KeywordRule("rule", 1, [text])(keyword) == 1
