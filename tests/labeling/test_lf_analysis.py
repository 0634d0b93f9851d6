import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from freedive.errors import InputError
from freedive.labeling import KeywordRule, LFAnalysis, LFApplier, filter_unlabeled_dataframe


@pytest.mark.filterwarnings("ignore:invalid value")
@given(st.lists(st.tuples(*[st.integers(-1, 2)] * 4), min_size=1, max_size=20))
def test_statistics_equal_their_definitions(rows):
    L, Y = np.array(rows)[:, :3], np.array(rows)[:, 3]
    voted, judged = L >= 0, (L >= 0) & (Y >= 0)[:, None]
    overlap = voted.sum(axis=1) > 1
    conflict = np.array([len(set(row) - {-1}) > 1 for row in L])
    correct = (judged & (Y[:, None] == L)).sum(axis=0)
    analysis = LFAnalysis(L)
    summary = analysis.lf_summary(Y)
    assert summary["Polarity"].tolist() == [sorted(set(column) - {-1}) for column in L.T]
    expected = [
        *((voted & np.c_[where]).mean(axis=0) for where in (Y > -2, overlap, conflict)),
        *(correct, judged.sum(axis=0) - correct, correct / judged.sum(axis=0)),
    ]
    assert_allclose(summary.iloc[:, 1:].to_numpy().T, expected)
    overall = analysis.label_coverage(), analysis.label_overlap(), analysis.label_conflict()
    assert_allclose(overall, [voted.any(axis=1).mean(), overlap.mean(), conflict.mean()])
    tables = [
        [(L[y == Y] == a).sum(axis=0) / np.sum(y == Y) for y in range(3)] for a in range(-1, 3)
    ]
    assert_allclose(analysis.lf_empirical_probs(Y, 3), np.transpose(tables, (2, 0, 1)))


def test_unknown_gold_does_not_count_and_a_silent_source_is_not_known():
    summary = LFAnalysis(np.array([[1, -1]] * 4)).lf_summary(np.array([1, 1, -1, -1]))
    assert_allclose(summary["Emp. Acc."], [1, np.nan])


def test_no_rows():
    summary = LFAnalysis(np.empty((0, 2), int)).lf_summary([])
    assert summary["Coverage"].tolist() == [0, 0]


def test_names_and_negated_votes():
    rules = [KeywordRule("x", "a", ["x"]), KeywordRule("y", "a", ["y"], negated=True)]
    analysis = LFAnalysis(LFApplier(rules, classes=["a", "b", "c"]).votes(["x y", "y", "x"]))
    summary = analysis.lf_summary(pd.Series(["a", "b", "other"], [2, 1, 0]))
    assert summary["Polarity"].to_dict() == {"x": [0], "y": [1, 2]}
    assert summary[["Correct", "Incorrect"]].to_numpy().tolist() == [[1, 1], [1, 1]]
    assert analysis.lf_empirical_probs(["a", "b", "c"], 3)[1, :, 1].tolist() == [0, 0, 0.5, 0.5]


@pytest.mark.parametrize("Y", [["ham", "spam"], [0], [0, -2], [0, 0.5]])
def test_gold_that_does_not_fit_is_refused(Y):
    with pytest.raises(InputError):
        LFAnalysis([[0], [1]]).lf_summary(Y)


@pytest.mark.parametrize("form", [np.array, list, pd.DataFrame])
@pytest.mark.parametrize(
    "X", [pd.DataFrame({"n": [0, 1, 2]}, [2, 0, 1]), pl.DataFrame({"n": [0, 1, 2]})]
)
def test_uncovered_rows_are_dropped_by_position(X, form):
    kept, y = filter_unlabeled_dataframe(X, np.eye(3), form([[0, -1], [-1, -1], [-1, 1]]))
    assert (type(kept), list(kept["n"]), y.argmax(axis=1).tolist()) == (type(X), [0, 2], [0, 2])
    with pytest.raises(InputError, match="-2"):
        filter_unlabeled_dataframe(X, np.eye(3), form([[0, -2]] * 3))
