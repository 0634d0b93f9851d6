"""A classifier in a program, and the estimator in scikit-learn."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import freedive
from freedive import (
    Classifier,
    InputError,
    KeywordRule,
    RegexRule,
    RuleClassifier,
    RuleSet,
    WhereRule,
)
from freedive.features.spelling import fold_case, fold_text, tidy, tidy_text

ODD = [
    "Straße",
    "İSTANBUL",
    "ΟΔΌΣ",
    "cafe\u0301",
    "isn’t",
    "天气",
    "\r\n",
    "\u00a0",
    "\x1c",
    "123456",
    "😀",
]


@pytest.fixture(scope="module", params=[False, True])
def model(request, topics):
    frame, rules = topics(500)
    frame = frame.with_columns(pl.col("text") + " " + pl.Series(ODD * 50)[:500])
    rules = [
        *rules,
        KeywordRule("odd", "cat", ["strasse", "οδος", "café", "istan*"]),
        RegexRule("sum", "ant", r"\d+", negated=True),
    ]
    gold = frame.sample(60, seed=0).select("id", label="kind")
    return freedive.fit(
        frame, RuleSet(rules, default="bee"), gold=gold, multilabel=request.param, cache=False
    ).model


@given(st.text(st.characters(max_codepoint=0x1BFF) | st.sampled_from("".join(ODD))))
def test_one_text_is_spelt_as_a_column_is(text):
    assert tidy_text(text) == tidy(pl.Series([text])).item()
    assert fold_text(tidy_text(text)) == fold_case(pl.Series([text])).item()


@given(
    pieces=st.lists(st.sampled_from(ODD) | st.text(max_size=5), max_size=5), row=st.integers(0, 99)
)
def test_a_few_texts_get_what_a_corpus_does(model, topics, pieces, row):
    texts = [" ".join([topics(100)[0]["text"][row], *pieces]), " ".join(pieces)]
    table = freedive.predict(model, pl.DataFrame({"text": texts}))
    np.testing.assert_allclose(model.predict_proba(texts), table.select("^p_.*$"), atol=1e-4)


def test_threads_agree_and_nothing_is_written(model, topics, tmp_path):
    model.save(tmp_path / "m")
    loaded, texts = Classifier.load(tmp_path / "m"), topics(400)[0]["text"].to_list()
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda text: loaded.predict_proba([text])[0], texts))
    np.testing.assert_allclose(found, model.predict_proba(texts), atol=1e-4)
    assert loaded.classes_.tolist() == ["ant", "bee", "cat"]
    assert loaded.predict(texts[:2]).shape == ((2, 3) if model.multilabel else (2,))
    assert not any(Path(os.environ["FREEDIVE_CACHE"]).iterdir())
    assert pickle.loads(pickle.dumps(loaded)).predict_proba(texts[:1]) == pytest.approx(
        found[0][None]
    )


def test_odd_inputs(model):
    assert model.predict_proba([]).shape == (0, 3)
    np.testing.assert_allclose(*model.predict_proba([None, ""]))
    assert model.predict_proba(["half \ud83d"]).shape == (1, 3)
    with pytest.raises(InputError, match="list of texts"):
        model.predict("one text")
    with pytest.raises(InputError, match="not a string"):
        model.predict([3])


def test_records_serve_rules_on_other_columns_and_functions(topics, tmp_path):
    @freedive.labeling_function()
    def shouts(row):
        return "bee" if row.body.isupper() else None

    frame, rules = topics(300)
    frame = frame.select(body="text", legs=pl.when(kind="cat").then(4).otherwise(6))
    rules = [*rules, WhereRule("four", "cat", "legs = 4"), shouts]
    freedive.fit(frame, rules, text="body").save(tmp_path)
    with pytest.raises(InputError, match="shouts"):
        Classifier.load(tmp_path).predict(frame)
    model, records = (
        Classifier.load(tmp_path, rules=rules),
        [{"body": "", "legs": 4}, {"body": "AB", "legs": "6"}],
    )
    assert model.predict(records[:1]).tolist() == ["cat"]
    np.testing.assert_allclose(
        model.predict_proba(records), model.predict_proba(pl.DataFrame(records).to_pandas())
    )
    with pytest.raises(InputError, match="legs"):
        model.predict(["a text"])


def test_the_estimator_works_in_a_pipeline_and_in_cross_validation(topics):
    frame, rules = topics(600)
    texts, truth = frame["text"].to_list(), frame["kind"].to_numpy()
    steps = make_pipeline(FunctionTransformer(np.char.upper), RuleClassifier(rules))
    assert cross_val_score(steps, texts, truth, cv=3, error_score="raise").min() > 0.85
    assert cross_val_score(steps, texts, truth, cv=3, scoring="neg_log_loss").min() > -0.5
    blind = RuleClassifier(rules).fit(texts, truth[::-1]).predict_proba(texts)
    np.testing.assert_array_equal(
        blind, RuleClassifier(rules).fit(pd.Series(texts)).predict_proba(texts)
    )


def test_the_estimator_learns_from_some_numbered_labels(topics):
    frame = topics(600)[0]
    truth = frame["kind"].replace_strict({"ant": 10, "bee": 2, "cat": 3}).to_numpy()
    model = RuleClassifier(use_y=True).fit(frame["text"], np.where(np.arange(600) % 5, -1, truth))
    assert model.classes_.tolist() == [2, 3, 10]
    assert model.score(frame["text"], truth) > 0.9
