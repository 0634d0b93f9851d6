import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import freedive
from freedive import InputError, KeywordRule, RuleSet, WhereRule, labeling_function
from freedive.pipeline import Classifier

COLUMNS = ["id", "label", "confidence", "source", "rules", "p_account", "p_billing", "p_delivery"]


def test_the_text_labels_what_the_rules_miss(tickets, ticket_rules, tmp_path):
    labels = freedive.label(tickets, ticket_rules, tmp_path / "out")
    truth = pl.read_csv(tickets)
    assert labels.columns == COLUMNS
    assert labels["id"].equals(truth["id"])
    assert np.allclose(labels.select("^p_.*$").sum_horizontal(), 1, atol=1e-5)
    missed = labels["rules"] == ""
    assert set(labels.filter(missed)["source"]) == {"text"}
    assert (labels["label"] == truth["team"]).filter(missed).mean() > 0.7
    written = pl.read_csv(tmp_path / "out/labels.csv").with_columns(pl.col("rules").fill_null(""))
    assert_frame_equal(written, labels)
    assert json.loads((tmp_path / "out/report.json").read_text())["documents"] == truth.height


def test_truth_changes_no_label(tickets, ticket_rules):
    plain = freedive.label(tickets, ticket_rules)
    assert_frame_equal(freedive.label(tickets, ticket_rules, truth="team"), plain)


def test_a_pandas_frame_gives_a_pandas_frame_with_its_index(tickets, ticket_rules):
    frame = pd.read_csv(tickets)
    frame.index = frame.index[::-1]
    labels = freedive.label(frame, ticket_rules)
    assert labels.index.equals(frame.index)
    assert labels["label"].tolist() == freedive.label(tickets, ticket_rules)["label"].to_list()


def test_parquet_replaces_the_csv_of_an_earlier_run(tickets, ticket_rules, tmp_path):
    labels = freedive.label(tickets, ticket_rules, tmp_path)
    freedive.label(tickets, ticket_rules, tmp_path, format="parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "labels.parquet"), labels)
    assert not (tmp_path / "labels.csv").exists()


def test_ids_follow_the_text_and_empty_documents_keep_their_rows(topics):
    frame, rules = topics(100)
    texts = pl.DataFrame({"text": ["café", "cafe\u0301", "", None, *frame["text"]]})
    ids = freedive.label(texts, rules)["id"]
    assert ids[0] == ids[1] != ids[2] == ids[3] == "de4a6a0577479b2b4"
    assert freedive.label(texts.reverse(), rules)["id"].reverse().equals(ids)


def test_the_default_takes_what_no_rule_claims(topics):
    frame, rules = topics(600, (0.8, 0.2, 0))
    only = [rule for rule in rules if rule.label == "bee"]
    with pytest.raises(InputError, match=r"single class 'bee'.*default"):
        freedive.label(frame, only)
    labels = freedive.label(frame, RuleSet(only, default="ant"))
    assert (labels["label"] == frame["kind"]).mean() > 0.85


def test_the_balance_reaches_the_model(topics):
    frame, rules = topics(300)
    run = freedive.fit(frame, RuleSet(rules, balance={"Cat": 1, "bee": 7, "ant": 12}))
    assert run.model.model.class_balance_ == pytest.approx([0.6, 0.35, 0.05], abs=0.05)


def test_no_rule_firing_is_refused(tickets):
    with pytest.raises(InputError, match=r"no rule fired.*'text'"):
        freedive.label(tickets, [KeywordRule("a", "a", ["zzz"]), KeywordRule("b", "b", ["yyy"])])


def test_an_input_is_never_overwritten(tickets, ticket_rules, write, tmp_path):
    corpus = write("labels.csv", tickets.read_text())
    with pytest.raises(InputError, match="both an input and an output"):
        freedive.label(corpus, ticket_rules, tmp_path)
    with pytest.raises(InputError, match="both an input and an output"):
        freedive.predict(freedive.fit(corpus, ticket_rules), corpus, corpus)
    assert corpus.read_text() == tickets.read_text()


def test_multilabel_gives_several_classes_or_none(topics, tmp_path):
    frame, rules = topics(900, (0.34, 0.33, 0.33))
    first, second = frame.sample(900, shuffle=True, seed=0), frame.sample(900, shuffle=True, seed=1)
    kinds = [sorted(set(pair)) for pair in zip(first["kind"], second["kind"], strict=True)]
    corpus = pl.DataFrame({"text": first["text"] + " " + second["text"], "kinds": kinds})
    labels = freedive.label(corpus, rules, tmp_path, multilabel=True, truth="kinds")
    assert {"ant", "ant|bee"} <= set(labels["label"])
    has_ant = corpus["kinds"].list.contains("ant")
    assert labels["p_ant"].filter(has_ant).mean() > labels["p_ant"].filter(~has_ant).mean() + 0.2
    assert freedive.predict(tmp_path, pl.DataFrame({"text": [""]}))["label"].to_list() == [""]
    gold = pl.DataFrame({"text": corpus["text"][:2], "label": ["Cat; ant", "none"]})
    labels = freedive.label(corpus, rules, multilabel=True, gold=gold)
    assert labels.select("label", "source")[:2].rows() == [("ant|cat", "gold"), ("", "gold")]


def test_a_saved_model_needs_nothing_else(topics, tmp_path):
    frame, rules = topics(600)
    rules = [*rules, WhereRule("never", "cat", "LENGTH(body) > 999")]
    run = freedive.fit(frame[::2].rename({"text": "body"}), rules, text="body")
    run.save(tmp_path)
    new = frame[1::2]
    predicted = freedive.predict(tmp_path / "model.freedive", new, tmp_path / "new.parquet")
    assert predicted.columns == run.labels.columns
    assert (predicted["label"] == new["kind"]).mean() > 0.85
    assert_frame_equal(predicted, freedive.predict(run, new))
    assert_frame_equal(predicted, pl.read_parquet(tmp_path / "new.parquet"))
    assert_frame_equal(predicted[:1], freedive.predict(run, new[:1]), abs_tol=1e-5)


def test_a_model_with_python_rules_asks_for_them(topics, tmp_path):
    @labeling_function()
    def early(x):
        return "ant" if x.id < "00050" else -1

    frame, rules = topics(300)
    run = freedive.fit(frame, [*rules, early])
    run.save(tmp_path)
    with pytest.raises(InputError, match=r"'early'.*--rules"):
        freedive.predict(tmp_path, frame)
    with pytest.raises(InputError, match=r"differ.*'early'"):
        freedive.predict(tmp_path, frame, rules=rules)
    with pytest.raises(InputError, match=r"differ.*'ant0'"):
        freedive.predict(tmp_path, frame, rules=[early, KeywordRule("ant0", "bee", ["x"])])
    assert early(SimpleNamespace(id="00001")) == "ant"
    for given in ([early], [early, *rules]):
        assert_frame_equal(
            freedive.predict(tmp_path, frame, rules=given), freedive.predict(run, frame)
        )


def test_the_encoder_is_used_and_remembered(tickets, ticket_rules, tmp_path):
    truth = pl.read_csv(tickets)["team"]
    labels = freedive.label(tickets, ticket_rules, tmp_path, encoder="Xenova/all-MiniLM-L6-v2")
    assert (labels["label"] == truth).mean() > 0.85
    assert Classifier.load(tmp_path / "model.freedive").encoder == "Xenova/all-MiniLM-L6-v2"
    new = pl.DataFrame({"text": ["the postman lost my goods"]})
    assert freedive.predict(tmp_path, new)["label"].to_list() == ["delivery"]
