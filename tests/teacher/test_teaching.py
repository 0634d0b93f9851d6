"""What a teacher's answers do to the labels. The teacher is a function here."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import freedive
from freedive import InputError, KeywordRule, RuleSet
from freedive.classes import Classes
from freedive.models.schemes import Scheme
from freedive.teacher import Question, choose_rows


def knowing(frame, asked=None):
    truth = dict(frame["text", "kind"].rows())
    return lambda texts: ([] if asked is None else asked).extend(texts) or [truth[x] for x in texts]


def accuracy(run, frame):
    return (run.labels["label"] == frame["kind"]).mean()


def test_answers_mend_a_wrong_rule_and_name_it(lesson):
    frame, rules = lesson
    word = frame.filter(kind="bee")["text"].str.split(" ").explode().mode().min()
    rules = [*rules, KeywordRule("wrong", "ant", [word]), KeywordRule("few", "bee", ["zzz"])]
    taught = freedive.fit(frame, rules, teacher=knowing(frame), budget=300)
    assert accuracy(taught, frame) > accuracy(freedive.fit(frame, rules), frame)
    figures = {rule["name"]: rule["teacher_agreement"] for rule in taught.report["rules"]}
    assert figures["wrong"] < 0.5 < figures["ant0"]
    assert any("“wrong”" in step["title"] for step in taught.report["next_steps"])
    found = freedive.suggest(frame, rules, teacher=knowing(frame), budget=300)
    assert ("wrong", word) in [(drop.rule, drop.keyword) for drop in found.drop]
    assert "ccuracy" not in freedive.report.as_text(taught.report)


@pytest.mark.parametrize("saved", [False, True])
def test_a_function_gets_the_texts_as_they_are_written(lesson, tmp_path, saved):
    frame, rules = lesson
    tail = (
        pl.when(pl.int_range(pl.len()) % 50 == 0).then(pl.lit(" ." * 26_000)).otherwise(pl.lit(""))
    )
    frame = frame.with_columns(pl.col("text") + " isn\u2019t\r\ncafe\u0301 " + tail)
    frame.write_parquet(path := tmp_path / "corpus.parquet")
    asked = []
    run = freedive.fit(path if saved else frame, rules, teacher=knowing(frame, asked), budget=600)
    assert sorted(asked) == sorted(frame["text"])
    assert accuracy(run, frame) > 0.99


def test_descriptions_and_a_teacher_need_no_rule_and_no_encoder(lesson):
    frame, asked = lesson[0], []
    rules = RuleSet([], descriptions=dict.fromkeys(["ant", "bee", "cat"], "An animal."))
    run = freedive.fit(
        pl.concat([frame, frame]).drop("id"), rules, teacher=knowing(frame, asked), budget=90
    )
    assert run.model.encoder is None
    assert len(asked) == len(set(asked)) == run.answers.height == 90
    assert (run.labels["label"][:600] == frame["kind"]).mean() > 0.9
    assert 170 <= (run.labels["source"] == "teacher").sum() <= 180  # a copy shares its answer


@pytest.mark.parametrize("answers", [["ant", "bee", "cat"], ["cat"], [None], ["no class"]])
def test_a_teacher_who_does_not_read_changes_nothing(lesson, answers):
    random = np.random.default_rng(0)
    run = freedive.fit(
        *lesson, teacher=lambda texts: random.choice(answers, len(texts)), budget=100
    )
    assert accuracy(run, lesson[0]) >= accuracy(freedive.fit(*lesson), lesson[0]) - 0.01
    assert run.report["teacher"]["ignored"] or run.report["teacher"]["abstained"] == 100


def test_neighbours_correct_a_good_teacher(lesson):
    frame, rules = lesson
    wrong = pl.when(pl.int_range(600) % 10 == 0).then(pl.col("kind").reverse()).otherwise("kind")
    told = frame.with_columns(kind=wrong)
    run = freedive.fit(frame, rules, teacher=knowing(told), budget=600)
    assert accuracy(run, frame) > (told["kind"] == frame["kind"]).mean() + 0.02


def test_several_labels_with_gold(lesson):
    frame, rules = lesson
    one, gold = knowing(frame), frame.sample(40, seed=0).select("id", label="kind")
    options = {"multilabel": True, "gold": gold}
    run = freedive.fit(frame, rules, teacher=lambda x: [[c] for c in one(x)], budget=150, **options)
    assert accuracy(run, frame) > accuracy(freedive.fit(frame, rules, **options), frame)
    assert run.report["teacher"]["gold"]["agreement"] == 1


def test_passages_on_a_cluster(lesson):
    import dask.dataframe as dd
    from distributed import Client

    frame, rules = lesson
    joined = pd.DataFrame(
        {"id": range(200), "text": ["\n\n".join(frame["text"][i::200]) for i in range(200)]}
    )
    options = {"split": "paragraphs", "teacher": knowing(frame), "budget": 40}
    here = freedive.fit(joined, rules, **options)
    with Client(processes=False, n_workers=1, dashboard_address=None):
        there = freedive.label(dd.from_pandas(joined, 3), rules, **options).compute()
    assert here.answers.columns == ["id", "passage", "answer", "reply"]
    assert there["source"].tolist() == here.labels["source"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"teacher": lambda texts: ["ant"]}, "an answer for each"),
        ({"teacher": 3}, "model's name"),
        ({"teacher": "m", "budget": -1}, "budget"),
        ({"teacher": "m", "teacher_url": "localhost:11434"}, "must be like"),
        ({"teacher_url": "http://localhost/v1"}, "needs the name"),
    ],
)
def test_wrong_options_are_refused(lesson, options, message):
    with pytest.raises(InputError, match=message):
        freedive.fit(*lesson, **options)


@given(st.text() | st.from_regex(r'\{"answer": \[?("(a|b|c)",? ?){0,3}\]?\}'), st.booleans())
def test_any_reply_is_some_classes_or_an_abstention(said, multilabel):
    found = Question(Classes(["a", "b"]), [(), ()], None, Scheme.of(multilabel)).read(said)
    assert found is None or (set(found) <= {0, 1} and (multilabel or len(found) == 1))


@given(st.integers(1, 60), st.integers(1, 60), st.booleans())
def test_a_round_has_its_size_and_no_row_twice(rows, size, probe):
    proba = np.random.default_rng(rows).dirichlet([1, 1, 1], rows)
    chosen = choose_rows(proba, sp.csr_array(proba), Scheme.of(False), np.ones(rows), size, probe)
    assert len(set(chosen)) == len(chosen) == min(rows, size)
