"""Class shares, confidence and sure labels, through the whole job."""

import numpy as np
import polars as pl
import pytest

import freedive
from freedive import InputError
from freedive.pipeline import sampling
from freedive.report import shares


@pytest.fixture(scope="module")
def biased(topics):
    """A fifth of the ants read like bees, so the labels' own shares are wrong."""
    frame, rules = topics(3_000, (0.3, 0.6, 0.1))
    row = pl.int_range(pl.len())
    kind = pl.when(pl.col("kind") == "bee", row % 5 == 0).then(pl.lit("ant")).otherwise("kind")
    return frame.with_columns(kind=kind, year=2018 + row % 3, count=row % 7), rules


def drawn(frame, size, seed=0):
    return frame.sample(size, seed=seed).select("id", label="kind")


def true_shares(frame, by=(), weight=None):
    weight = pl.col(weight) if weight else pl.repeat(1, pl.len())
    found = frame.with_columns(w=weight).group_by(*by, "kind").agg(pl.col("w").sum())
    return found.sort(*by, "kind").select(pl.col("w") / pl.col("w").sum().over([*by] or True))["w"]


def test_without_random_gold_the_shares_are_the_labels_own(biased):
    frame, rules = biased
    run = freedive.fit(frame, rules, gold=drawn(frame, 50).with_columns(picked=pl.lit("chosen")))
    found = run.shares()
    assert found.columns == ["class", "documents", "share", "low", "high"]
    assert (
        found["documents"].to_list()
        == run.labels["label"].value_counts().sort("label")["count"].to_list()
    )
    np.testing.assert_allclose(found["share"], found["documents"] / 3_000, atol=1e-6)
    assert found["low"].null_count() == 3
    assert "the labels' own" in freedive.report.as_text(run.report)


@pytest.mark.parametrize("most", [100_000, 800])
def test_random_gold_takes_the_bias_away(biased, monkeypatch, most):
    frame, rules = biased
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", most)
    tables = [freedive.fit(frame, rules, gold=drawn(frame, 200, s)).shares() for s in range(20)]
    truth = true_shares(frame)
    np.testing.assert_allclose(np.mean([t["share"] for t in tables], axis=0), truth, atol=0.015)
    assert np.mean([(t["low"] <= truth) & (truth <= t["high"]) for t in tables]) >= 0.88
    assert tables[0]["share"].sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("multilabel", [False, True])
def test_groups_and_weights_are_the_same_from_the_fit_a_later_call_and_the_file(
    biased, tmp_path, monkeypatch, multilabel
):
    frame, rules = biased
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 1_000)
    frame.write_csv(path := tmp_path / "corpus.csv")
    options = {"gold": drawn(frame, 600), "multilabel": multilabel}
    run = freedive.fit(path, rules, by="year", weight="count", **options)
    found, truth = run.shares(), true_shares(frame, ["year"], "count")
    assert found["year"].to_list() == [2018] * 3 + [2019] * 3 + [2020] * 3
    assert ((found["low"] <= truth) & (truth <= found["high"])).sum() >= 8
    assert freedive.fit(frame, rules, **options).shares("year", "count").equals(found)
    assert run.shares(by=[]).height == 3
    run.save(tmp_path / "out")
    assert pl.read_csv(tmp_path / "out/shares.csv").equals(found)


def test_when_every_label_is_gold_the_shares_are_exact(biased):
    frame, rules = biased
    found = freedive.fit(frame, rules, gold="kind").shares("year")
    for column in ("share", "low", "high"):
        np.testing.assert_allclose(found[column], true_shares(frame, ["year"]), atol=1e-5)


def test_a_group_with_no_gold_label_could_have_any_share(biased):
    frame, rules = biased
    frame = frame.with_columns(pl.when(pl.col("id") != "00007").then("year").alias("class"))
    found = freedive.fit(frame, rules, gold=drawn(frame[8:], 100)).shares("class")
    assert found.filter(pl.col("class_input").is_null())["low", "high"].rows() == [(0, 1)] * 3


def test_whole_documents_give_wider_intervals_than_as_many_passages(biased):
    frame, rules = biased
    passages = frame.select(
        id=pl.int_range(3_000) // 10,
        passage=pl.int_range(3_000) % 10 + 1,
        label="kind",
        text="text",
    )
    corpus = passages.group_by("id", maintain_order=True).agg(pl.col("text").str.join("\n\n"))
    golds = passages.filter(pl.col("id") % 15 == 0), passages.sample(200, seed=0)
    runs = [
        freedive.fit(corpus, rules, split="paragraphs", gold=gold.drop("text")) for gold in golds
    ]
    assert [len(set(run.fitted.units)) for run in runs] == [20, 200]
    whole, single = ((run.shares()["high"] - run.shares()["low"]).sum() for run in runs)
    assert whole > single


@pytest.mark.parametrize(("value", "message"), [("-1", "0 or more"), ("many", "plain number")])
def test_a_wrong_weight_is_refused_with_its_row(biased, value, message):
    frame = biased[0].with_columns(pl.col("count").cast(pl.String))
    frame[6, "count"] = value
    with pytest.raises(InputError, match=rf"(?i)row 6.*{message}"):
        freedive.fit(frame, biased[1], weight="count")


def test_too_many_groups_leave_the_whole_corpus(biased, monkeypatch):
    monkeypatch.setattr(shares, "MAX_GROUPS", 2)
    run = freedive.fit(*biased, by="year")
    assert "of the whole corpus" in run.report["notes"][-1]
    with pytest.raises(InputError, match="at most 2 groups"):
        run.shares()


@pytest.mark.parametrize("multilabel", [False, True])
def test_sure_labels_and_their_confidence_hold_on_new_documents(biased, tmp_path, multilabel):
    frame, rules = biased
    old, new = frame[::2], frame[1::2]
    run = freedive.fit(old, rules, gold=drawn(old, 400), precision=0.8, multilabel=multilabel)
    assert run.report["sure"]["documents"] == run.labels["sure"].sum() > 500
    run.save(tmp_path)
    labels = freedive.predict(tmp_path, new)
    right = labels["label"] == new["kind"]
    assert labels.columns[1:4] == ["label", "confidence", "sure"]
    assert right.filter(labels["sure"]).mean() >= 0.8
    assert labels["confidence"].mean() == pytest.approx(right.mean(), abs=0.06)


@pytest.mark.parametrize("size", [0, 10])
def test_too_few_gold_labels_make_nothing_sure(biased, size):
    frame, rules = biased
    run = freedive.fit(frame, rules, gold=drawn(frame, size), precision=0.9)
    assert not run.labels["sure"].any()
    assert "more gold labels drawn at random" in freedive.report.as_text(run.report)
    with pytest.raises(InputError, match="between 0 and 1"):
        freedive.fit(frame, rules, precision=95)


def test_without_random_gold_no_label_claims_more_than_rules_can_show(biased):
    run = freedive.fit(*biased)
    for labels in (run.labels, freedive.predict(run, biased[0])):
        assert 0.89 < labels["confidence"].max() <= 0.9


@pytest.mark.parametrize("is_sorted", [True, False])
def test_the_top_of_a_file_is_a_random_draw_only_if_the_file_is_shuffled(topics, is_sorted):
    frame, rules = topics(1_000)
    era = pl.int_range(pl.len()) // 250 if is_sorted else pl.int_range(pl.len()) % 4
    frame = frame.sample(fraction=1, shuffle=True, seed=0).with_columns(
        text=pl.format("{} era{} style{}", "text", era, era),
        gold=pl.when(pl.int_range(pl.len()) < 120).then("kind"),
    )
    run = freedive.fit(frame, rules, gold="gold")
    assert ("one part" in (run.report["gold_not_random"] or "")) == is_sorted
    assert run.shares()["low"].has_nulls() == is_sorted
