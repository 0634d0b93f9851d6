import re
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from freedive import nlp
from freedive.cli import app
from freedive.corpus import Document
from freedive.errors import InputError
from freedive.nlp import patterns


def of(measure, text, *args, **options):
    return measure.process_document(Document(("d",), text), *args, **options)[1:]


@given(st.lists(st.text("aZ_9 é²中§—'\n😀", max_size=80), min_size=1, max_size=6))
def test_words_are_those_of_a_regular_expression(texts):
    expected = [len(re.findall(r"\b\w+\b", text)) for text in texts]
    assert nlp.WordCounter.measure(pl.Series(texts))[0].to_list() == expected


def test_words_with_other_patterns_and_decomposed_accents():
    assert of(nlp.WordCounter, "don't see U.S.C.", re.compile(r"\S+")) == (3,)
    assert of(nlp.WordCounter, "A b", re.compile("[a-z]", re.IGNORECASE)) == (2,)
    assert of(nlp.WordCounter, unicodedata.normalize("NFD", "résumé")) == (1,)


PHRASES = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(" ".join)


@given(
    st.lists(
        st.text("abcA \n.", max_size=30) | st.lists(PHRASES).map(" ".join), min_size=1, max_size=3
    ),
    st.lists(PHRASES, min_size=1, max_size=4, unique=True),
    st.booleans(),
)
def test_terms_are_those_of_a_regular_expression(texts, terms, regex):
    either = "|".join(sorted(terms, key=len, reverse=True))
    hits = [re.findall(rf"\b(?:{either})\b", " ".join(text.lower().split())) for text in texts]
    found = nlp.OccurrenceCounter.measure(pl.Series(texts), terms, regex=regex)
    assert [column.to_list() for column in found] == [[h.count(t) for h in hits] for t in terms]


def test_terms_are_literal_and_in_any_case():
    text = "The EPA, under 5 U.S.C. 552(a) and usxc, shalls"
    terms = ["EPA", "552(a)", "u.s.c.", "shall.?"]
    assert of(nlp.OccurrenceCounter, text, terms, total_label="all") == (1, 1, 1, 0, 3)


def test_each_hit_of_a_regular_expression_goes_to_one_term():
    text, terms = "Shall not, shall, must, musts", ["shall", "shall not", "must(s)?"]
    assert of(nlp.OccurrenceCounter, text, terms, regex=True, total_label="n") == (1, 1, 2, 4)
    template = r"(?<!not )\b(?P<match>{})s{{0,1}}\b"
    assert of(nlp.OccurrenceCounter, "Permits, not permit", ["permit"], template) == (1,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": ["shall", "Shall"]}, "the same"),
        ({"terms": [" "]}, "blank"),
        ({"terms": ["("], "regex": True}, "not a regular expression"),
        ({"terms": ["a"], "pattern": "a"}, "must hold"),
        ({"terms": ["(a|aa)+b"], "regex": True, "pattern": "{}$"}, "took over"),
    ],
)
def test_terms_that_cannot_be_counted_are_refused(options, message, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(InputError, match=message):
        of(nlp.OccurrenceCounter, "a" * 60 + "bc", **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", (0, 0)),
        ("You shall go. No list here.", (1, 0)),
        ("You shall:\nNothing follows.", (1, 0)),
        ("You shall:\n(a) x\n(b) y\n(c) z\nYou must go.", (3, 1)),
        ("You must and shall—\n\n  1. x\n\n  2. y must", (2, 2)),
        ("You shall:\n(a) x must:\n(1) p\n(2) q\n(3) r\n(b) y", (2, 3)),
        ("(a) You shall:\n(1) x\n(2) y\n(b) other\n(c) other", (2, 0)),
        ("You shall:\n(a) x\n(b) y\nYou must:\n(a) x\n(b) y\n(c) z", (2, 3)),
        ("(h) You shall:\n(i) x\n(ii) y\n(iii) z\n(iv) w\n(i) other", (4, 0)),
        ("You shall:\n(a) a line that\nwraps\n(b) y\nSection 2\n(a) z\n(b) w", (2, 0)),
        ("You shall:\n" + "".join(f"{letter}. x\n" for letter in "ABCDEFGHIJ"), (10, 0)),
    ],
)
def test_a_term_that_opens_a_list_counts_once_an_item(text, expected):
    assert of(nlp.EnhancedOccurrenceCounter, text, ["shall", "must"]) == expected


def test_lists_with_other_marks_and_lines():
    options = {"point_pattern": r"^\*", "line_split": "|", "total_label": "all"}
    assert of(nlp.EnhancedOccurrenceCounter, "shall:|* x|* y|z", ["shall"], **options) == (2, 2)


def test_conditionals_are_a_count_with_a_rate_apart():
    text = "If it rains, stop, unless in\nthe event of hail. Butter is fine."
    assert of(nlp.ConditionalCounter, text) == (3,)
    assert of(nlp.ConditionalCounter, text, case_sensitive=True, rate=True) == (2, 1.0)


def test_a_large_corpus_keeps_its_order():
    corpus = pl.DataFrame({"id": range(40), "text": ["word " * 10_000 * n for n in range(40)]})
    assert nlp.WordCounter.table(corpus).rows() == [(str(n), 10_000 * n) for n in range(40)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (r"count_words -wp \S+", "id,words '=a,7 b,0"),
        ("count_occurrences id shall --total_label all", "id,id,shall,all '=a,0,1,1 b,0,0,0"),
        ("enhanced_count_occurrences shall", "id,shall '=a,1 b,0"),
        ("count_conditionals --rate", "id,conditionals,conditionals_per_sentence '=a,1,1.0 b,0,"),
        ("shannon_entropy -sw If,it --precision 1", "id,shannon_entropy '=a,2.3 b,"),
        ("sentence_length", "id,sentence_length '=a,7.0 b,"),
        (
            "sentiment_analysis",
            "id,sentiment_polarity,sentiment_subjectivity '=a,0.7,0.6 b,0.0,0.0",
        ),
        ("flesch_reading_ease --threshold -50", "id,flesch_reading_ease '=a,115 b,"),
    ],
)
def test_each_command(words, expected, tmp_path):
    (tmp_path / "c.csv").write_text('id,text\n=a,"If it is good, you shall go."\nb,\n')
    name, *rest = words.split()
    result = CliRunner().invoke(
        app, ["nlp", name, str(tmp_path / "c.csv"), *rest], catch_exceptions=False
    )
    assert result.stdout_bytes.decode().split("\r\n") == [*expected.split(), ""]


@pytest.mark.parametrize("regex", [False, True])
def test_word_edges_follow_each_script(regex):
    corpus = pl.DataFrame({"id": ["a"], "text": ["上海感谢您 배송이 STRASSE cats"]})
    terms = ["上海", "배송", "straße", "cat"]
    assert nlp.OccurrenceCounter.table(corpus, terms=terms, regex=regex).row(0)[1:] == (1, 1, 1, 0)
