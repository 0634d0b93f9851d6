import copy
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import freedive
from freedive.errors import InputError
from freedive.ml import Labels
from freedive.ml.index import join


@pytest.mark.parametrize(
    ("names", "values", "task", "positive"),
    [
        (["a"], (True, False), "binary", True),
        ("bare", [0, 1], "binary", 1),
        (["a"], np.array([[1], [0]]), "binary", 1),
        (["a"], ["0", "1"], "binary", "1"),
        (["a"], ["True", "False"], "binary", "True"),
        (["a"], pd.DataFrame({"a": [1, 0]}), "binary", 1),
        (["a"], [0.9, 0.2], "binary", 1),
        (["a"], [1, 2], "multiclass", None),
        (["a"], ["yes", "no"], "multiclass", None),
        (["a"], np.array([[0.1, 0.2, 0.7], [0.8, 0.1, 0.1]]), "multiclass", None),
        (["a", "b"], np.array([[1, 0], [1, 1]]), "multilabel", 1),
        (["a", "b"], pl.DataFrame({"a": [True, False], "b": [True, True]}), "multilabel", 1),
        (["a", "b"], [[0.9, 0.8], [0.1, 0.7]], "multilabel", 1),
        (["a", "b"], [["x", "p"], ["y", "q"]], "multiclass", None),
    ],
)
def test_the_task_is_decided_at_once_and_kept(names, values, task, positive, tmp_path):
    labels = Labels([("d", "1"), ("d", "2")], names, values)
    labels.save(tmp_path / "labels")
    for same in (labels, Labels.load(tmp_path / "labels"), copy.deepcopy(labels)):
        assert (same.task, same.positive) == (task, positive)
        assert same.index == (("d", "1"), ("d", "2"))
        assert np.array_equal(same.labels, np.asarray(values))


@pytest.mark.parametrize("gap", [None, -1, np.nan, pd.NA, ""])
def test_a_gap_is_unlabelled_and_not_a_class(gap, tmp_path):
    Labels("abc", "x", [1, gap, 0]).save(tmp_path / "labels")
    labels = Labels.load(tmp_path / "labels")
    assert (labels.task, labels.classes) == ("binary", (0, 1))
    assert labels.target.labelled.tolist() == [True, False, True]


def test_minus_one_and_the_positive_class_can_be_stated():
    assert Labels("abc", "x", [-1, 0, 1], classes=[-1, 0, 1]).target.labelled.all()
    labels = Labels("ab", "x", [1, 2], positive=2)
    assert (labels.task, labels._replace(label_names="y").positive) == ("binary", 2)


def test_a_frames_columns_follow_their_names():
    labels = Labels("ab", ["b", "a"], pd.DataFrame({"a": [1, 1], "b": [0, 1]}, index=[7, 3]))
    assert labels.labels.tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("names", "values", "message"),
    [
        (["a", "b"], np.ones((2, 3), int), "3 columns, but label_names has 2"),
        (["a"], [1, 0, 1], "3 labels for 2 index keys"),
        (["a"], [], "0 labels for 2 index keys"),
        (["a", "b"], [[1, 0], [1]], "equal length"),
        (["a"], [1.5, 20.25], "Regression"),
        (["a"], [[0.9, 0.9], [0.1, 0.1]], "sum to 1"),
        (["a", "a"], [[1, 0], [0, 1]], "distinct"),
        (["a", "c"], pd.DataFrame({"a": [1, 0], "b": [0, 1]}), "the columns"),
    ],
)
def test_labels_that_make_no_sense_are_explained(names, values, message):
    with pytest.raises(InputError, match=message):
        Labels("ab", names, values)


def test_it_is_a_named_tuple_under_both_spellings():
    index, names, values = freedive.estimator.Labels(index=["a"], label_names=["n"], labels=(True,))
    assert (index, names, values) == (("a",), ("n",), (True,))


@given(st.permutations(range(8)))
def test_the_join_ignores_order_and_the_keys_types(order):
    positions = join([(str(n),) for n in range(8)], [[n] for n in order], partial=False)
    assert [order[at] for at in positions] == list(range(8))


def test_keys_of_any_type_join_after_saving(tmp_path):
    index = [(date(2020, 1, 2), np.int64(3)), (date(2021, 1, 2), np.int64(4))]
    Labels(index, "x", [0, 1]).save(tmp_path / "labels")
    assert join(index[::-1], Labels.load(tmp_path / "labels").index, False).tolist() == [1, 0]


def test_a_table_of_labels_keeps_ids_corrections_and_gaps(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "id,label,confidence,source,rules,p_ham,p_spam\n"
        "0032,ham,0.9,rules,r,0.9,0.1\n'=1,spam,0.8,text,,0.8,0.2\nc,,0.5,text,,0.5,0.5\n"
    )
    labels = Labels.from_csv(tmp_path / "labels.csv", positive="spam")
    assert labels.index == (("0032",), ("=1",), ("c",))
    assert (labels.task, labels.target.values.tolist()) == ("binary", ["ham", "spam"])
    assert labels.target.weights.tolist() == [0.9, 1]


def test_a_table_of_several_labels(tmp_path):
    (tmp_path / "labels.csv").write_text("id,label,p_a,p_b\nx,a|b,0.9,0.7\ny,,0.1,0.1\n")
    labels = Labels.from_csv(tmp_path / "labels.csv")
    assert (labels.task, labels.label_names) == ("multilabel", ("a", "b"))
    assert labels.labels.tolist() == [[1, 1], [0, 0]]
