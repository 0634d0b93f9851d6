import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import freedive
from freedive import InputError, KeywordRule, labeling_function
from freedive.pipeline import sampling
from freedive.storage import cache


@pytest.fixture(scope="module")
def big(topics):
    return topics(60_000, (0.7, 0.29, 0.01))


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 2_000)


@pytest.mark.usefixtures("small_sample")
def test_a_sorted_corpus_is_labelled_from_a_bounded_sample(big, tmp_path):
    frame, rules = big
    frame = frame.with_columns(
        gold=pl.when(pl.int_range(pl.len()) % 9_000 == 0).then("kind"),
        text=pl.when(pl.col("id") == "59999").then(pl.lit("rare")).otherwise("text"),
    )
    calls = []
    counted = labeling_function(name="counted")(lambda x: calls.append(x.id))
    rules = [*rules, KeywordRule("rare", "cat", ["rare"]), counted]
    run = freedive.fit(frame, rules, gold="gold", truth="kind")
    sample = run.fitted.sample
    assert len(sample.texts) < 3_000
    assert "rare" in sample.texts
    assert (sample.gold >= 0).sum() == 7
    shares = np.bincount(sample.truth, run.fitted.weights) / frame.height
    assert shares == pytest.approx([0.7, 0.29, 0.01], abs=0.04)
    run.save(tmp_path)
    written = pl.read_csv(tmp_path / "labels.csv", infer_schema=False)
    assert written["id"].equals(frame["id"])
    assert written["label"].equals(run.labels["label"])
    assert (written["label"] == frame["kind"]).mean() > 0.85
    assert run.report["documents"] == frame.height
    assert len(calls) == frame.height


def test_an_error_counts_rows_from_the_start_of_the_corpus(big):
    @labeling_function()
    def fragile(x):
        return 1 / 0 if x.id == "55000" else None

    with pytest.raises(InputError, match=r"fragile.*55,?00[01].*ZeroDivisionError"):
        freedive.label(big[0], [fragile])


def test_the_cache_changes_no_result_and_is_rebuilt(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / f"{name}.html").write_text(f"<p>A cheap watch for {name}. " * 50)
    rules = freedive.RuleSet([freedive.KeywordRule("watch", "spam", ["for a"])], default="ham")
    pages = sorted(tmp_path.glob("*.html"))
    fresh = freedive.label(pages, rules, cache=False)
    folder = Path(os.environ["FREEDIVE_CACHE"])
    assert not list(folder.iterdir())
    freedive.label(pages, rules)
    entry, _ = folder.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:20] + bytes(20) + whole[40:])
    assert_frame_equal(freedive.label(pages, rules), fresh, check_exact=True)
    assert entry.read_bytes() == whole
    monkeypatch.setattr(cache, "MAX_BYTES", len(whole) * 1.5)
    cache.trim_cache()
    assert len(list(folder.iterdir())) == 1


def test_a_cache_that_cannot_be_written_only_costs_time(write, monkeypatch):
    monkeypatch.setenv("FREEDIVE_CACHE", str(write("a-file", "")))
    pages = [write("a.html", "<p>cheap watch"), write("b.html", "<p>old watch")]
    rules = freedive.RuleSet([freedive.KeywordRule("cheap", "spam", ["cheap"])], default="ham")
    assert freedive.label(pages, rules)["label"].to_list() == ["spam", "ham"]
