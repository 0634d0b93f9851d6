"""A refit does only the work that a change calls for, and equals a fresh fit."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import freedive
from freedive import InputError, KeywordRule, Workspace, features
from freedive.pipeline import sampling
from freedive.rules import LabelingFunction


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("most", [200, 10_000])
def test_each_refit_equals_a_fresh_fit(topics, monkeypatch, most, multilabel):
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", most)
    frame, rules = topics(500)
    space = Workspace(frame, rules[:5], multilabel=multilabel)
    first, expected = space.fit(), freedive.label(frame, rules[:5], multilabel=multilabel)
    edited = KeywordRule(rules[1].name, "cat", rules[8].keywords)
    space.set_rule(rules[6])
    space.fit()
    space.set_rule(edited)
    space.drop_rule(rules[0].name)
    space.set_label("00007", "bee")
    gold = pl.DataFrame({"id": ["00007"], "label": ["bee"], "picked": ["chosen"]})
    fresh = freedive.fit(frame, [edited, *rules[2:5], rules[6]], gold=gold, multilabel=multilabel)
    run = space.fit()
    assert_frame_equal(run.labels, fresh.labels)
    assert run.report == fresh.report
    assert_frame_equal(first.labels, expected)


def test_a_refit_runs_only_the_new_rule_and_keeps_the_vectors(topics, monkeypatch):
    frame, rules = topics(200)
    calls, vectorize = [], features.vectorize
    monkeypatch.setattr(features, "vectorize", lambda x: calls.append("vectors") or vectorize(x))
    old, new = (
        LabelingFunction(name, lambda x, n=name: calls.append(n)) for name in ("old", "new")
    )
    space = Workspace(frame, [*rules, old], cache=False)
    space.fit()
    calls.clear()
    space.set_rule(new)
    space.fit()
    space.set_label("00001", "cat")
    assert space.fit().labels["label"][1] == "cat"
    assert calls == ["new"] * 200


def test_a_label_comes_before_the_gold_column_and_can_be_taken_away(topics):
    frame, rules = topics(200)
    space = Workspace(frame, rules, gold="kind")
    space.set_label("00000", "cat")
    space.set_label("00001", None)
    found = space.fit().labels[:3]
    assert found["label"].to_list() == ["cat", "ant", "ant"]
    assert (found["source"] == "gold").to_list() == [True, False, True]


def test_a_mistake_can_be_taken_back(topics):
    space = Workspace(*topics(200))
    space.set_label("nobody", "ant")
    with pytest.raises(InputError, match="match no document: 'nobody'"):
        space.fit()
    space.set_label("nobody", None)
    space.set_rule(freedive.WhereRule("odd", "ant", "missing > 1"))
    with pytest.raises(InputError, match="Rule 'odd'"):
        space.fit()
    space.drop_rule("odd")
    assert space.fit().report["gold"] == 0


@pytest.mark.parametrize("multilabel", [False, True])
def test_gold_labels_need_no_rules(topics, tmp_path, multilabel):
    frame, _ = topics(600)
    gold = frame.select("id", "kind").gather_every(10)
    labels = freedive.label(frame, None, tmp_path, gold=gold, truth="kind", multilabel=multilabel)
    assert (labels["label"] == frame["kind"]).mean() > 0.8
    assert (freedive.predict(tmp_path, frame)["label"] == frame["kind"]).mean() > 0.8
