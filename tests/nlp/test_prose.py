import polars as pl
import pytest

from freedive import nlp
from freedive.errors import InputError

RULE = (
    "Each applicant shall submit the required documents before the stated deadline. The agency may "
    "extend that deadline for good cause. An incomplete application is returned without review."
)
STORY = "The cat sat on the mat. It was a warm day. We all went down to the river to swim."


def of(measure, texts, **options):
    return measure.measure(pl.Series(texts), **options)[0].to_list()


def test_readability_continues_quantgovs_figures():
    assert of(nlp.FleschReadingEase, [RULE, "", STORY, "..."]) == [53, None, 106, None]
    assert of(nlp.TextStandard, [RULE, ""]) == ["9th and 10th grade", None]


def test_thresholds_blank_extreme_values_and_zero_keeps_them():
    endless = ["word " * 400]
    assert of(nlp.SentenceLength, endless) == of(nlp.FleschReadingEase, endless) == [None]
    assert of(nlp.SentenceLength, endless, threshold=0) == [400]
    assert of(nlp.FleschReadingEase, endless, threshold=0) == [-283]


@pytest.mark.parametrize("name", nlp.commands)
def test_only_empty_texts_give_a_row_each(name):
    options = {"terms": ["a"]} if "occurrences" in name else {}
    table = nlp.commands[name].table(
        pl.DataFrame({"id": ["a", "b"], "text": ["", None]}), **options
    )
    assert table["id"].to_list() == ["a", "b"]
    assert not any(table.drop("id").row(0))


def test_stopwords_are_whole_words_from_a_list_or_a_file(tmp_path):
    (tmp_path / "stop.txt").write_text("other\nthen\n")
    for stopwords in (["other", "then"], "other, then", tmp_path / "stop.txt"):
        assert of(nlp.ShannonEntropy, ["the other he then"], stopwords=stopwords) == [1]


def test_entropy_keeps_case_and_merges_plurals():
    assert of(nlp.ShannonEntropy, ["agency agencies", "Rule rule", "the"]) == [0, 1, None]


def test_another_sentiment_backend_is_refused():
    with pytest.raises(InputError, match="textblob"):
        of(nlp.SentimentAnalysis, ["good"], backend="other")
