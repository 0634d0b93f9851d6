import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score

import freedive
from freedive import KeywordRule, RuleSet
from freedive.report import Totals, as_text, summarize
from freedive.report.scores import interval


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


def test_report_is_plain_json_without_documents(run):
    encoded = json.dumps(run.report, allow_nan=False)
    assert json.loads(encoded) == run.report
    assert "mango" not in encoded


@given(st.lists(st.integers(0, 300), max_size=3))
def test_chunks_add_up_to_the_whole(run, cuts):
    chunks = np.split(np.arange(300), sorted(cuts))
    first, *rest = (Totals.of(run.fitted.sample.take(rows)) for rows in chunks)
    report = summarize(sum(rest, first), run.fitted)
    assert leaves(report) == pytest.approx(leaves(run.report), abs=2e-6)


def test_scores_match_scikit_learn_and_majority_vote_earns_its_share(run, corpus, rules):
    scores, truth, labels = run.report["scores"], corpus["topic"], run.labels["label"]
    assert scores["accuracy"] == pytest.approx(accuracy_score(truth, labels), abs=1e-6)
    assert scores["macro_f1"] == pytest.approx(f1_score(truth, labels, average="macro"), abs=1e-6)
    says = {rule.name: rule.label for rule in rules}
    earned = []
    for fired, true in zip(run.labels["rules"], truth, strict=True):
        tied = {says[name] for name in fired.split("|") if name} or set(says.values())
        earned.append((true in tied) / len(tied))
    assert scores["majority_accuracy"] == pytest.approx(np.mean(earned), abs=1e-6)
    shelf = next(found for found in scores["slices"] if found["name"] == "shelf")["values"][0]
    assert (shelf["value"], shelf["documents"]) == ("a", 150)
    assert shelf["accuracy"] == pytest.approx((truth == labels)[::2].mean(), abs=1e-6)


def test_rule_figures_and_conflicts_match_a_plain_count(run, corpus, rules):
    fired = {rule.name: run.labels["rules"].str.contains(rule.name) for rule in rules}
    for rule, found in zip(rules[:3], run.report["rules"], strict=False):
        assert found["documents"] == fired[rule.name].sum()
        right = (corpus["topic"].filter(fired[rule.name]) == rule.label).mean()
        assert found["precision"] == pytest.approx(right, abs=1e-6)
    pairs = {(a, b): (fired[a] & fired[b]).sum() for a, b in combinations(list(fired)[:3], 2)}
    assert {tuple(c["rules"]): c["documents"] for c in run.report["conflicts"]} == pairs


def test_majority_vote_may_use_the_default_class():
    frame = pl.DataFrame({"text": ["win now", "win big", "hello", "hi"], "y": [*"sshh"]})
    run = freedive.fit(frame, RuleSet([KeywordRule("win", "s", ["win"])], default="h"), truth="y")
    assert run.report["scores"]["majority_accuracy"] == 1


def test_gold_scores_use_random_rows_and_not_their_own_labels(corpus, rules):
    gold = corpus[:60].select(
        "id", label="topic", picked=pl.Series(["random"] * 40 + ["hard"] * 20)
    )
    run = freedive.fit(corpus, rules, gold=gold)
    scores = run.report["scores"]
    assert (run.report["gold"], scores["against"], scores["documents"]) == (60, "gold", 40)
    assert 0.7 < scores["accuracy"] < 1  # some of these labels defy their text
    assert "cross-validated" in as_text(run.report)
    only_hard = freedive.fit(corpus, rules, gold=gold[40:]).report
    assert only_hard["scores"] is only_hard["rules"][0]["precision"] is None


def test_copies_and_contradicted_rules_are_marked(make_corpus, topics):
    rules = [
        KeywordRule(word, name, [word]) for name, words in topics.items() for word in words[:5]
    ]
    rules += [KeywordRule("wrong", "tools", ["melon"]), KeywordRule("again", "fruit", ["apple"])]
    report = freedive.fit(make_corpus(900), rules).report
    assert [rule["name"] for rule in report["rules"] if rule["contradicted"]] == ["wrong"]
    assert {r["name"]: r["copy_of"] for r in report["rules"] if r["copy_of"]} == {"again": "apple"}
    assert "“wrong”" in report["next_steps"][0]["title"]


def test_multilabel_votes_conflict_only_about_one_class(corpus, rules):
    assert freedive.fit(corpus, rules, multilabel=True).report["conflicted"] == 0
    denial = KeywordRule("denial", "fruit", ["hammer"], negated=True)
    run = freedive.fit(corpus, [*rules, denial], multilabel=True, truth="topic")
    both = run.labels["rules"].str.contains("orchard.*denial").sum()
    assert run.report["conflicts"] == [{"rules": ["orchard", "denial"], "documents": both}]
    assert run.report["conflicted"] == both
    exact = (run.labels["label"] == corpus["topic"]).mean()
    assert run.report["scores"]["accuracy"] == pytest.approx(exact, abs=1e-6)


def test_a_column_with_many_values_is_no_slice_however_it_is_chunked(run):
    sample = replace(run.fitted.sample, columns=pl.DataFrame({"n": np.arange(300) // 5}))
    halves = [Totals.of(sample.take(rows)) for rows in np.split(np.arange(300), 2)]
    slices = summarize(halves[0] + halves[1], run.fitted)["scores"]["slices"]
    assert not any(found["column"] for found in slices)


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_interval_is_wilsons(counts):
    expected = binomtest(*counts).proportion_ci(method="wilson")
    assert interval(*counts) == pytest.approx(list(expected), abs=1e-5)


def test_summary_is_short_and_harmless_with_many_rules_and_classes(make_corpus):
    topics = {f"c{c}\x1b[2J": [f"word{c}", f"term{c}"] for c in range(77)}
    rules = [KeywordRule(f"r{j}\n\u202e", f"c{j % 77}\x1b[2J", [f"word{j}"]) for j in range(1_000)]
    text = as_text(freedive.fit(make_corpus(400, topics), rules, truth="topic").report)
    assert len(text.splitlines()) < 60
    assert text.replace("\n", "").isprintable()
    assert "Dead, never fired" in text
    assert "Majority vote" in text
