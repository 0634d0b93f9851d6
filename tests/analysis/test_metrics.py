import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from freedive.analysis import Confusion, metric_score
from freedive.analysis.metrics import METRICS, Metric
from freedive.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rows(*columns):
    lists = st.lists(st.tuples(*columns), min_size=1, max_size=30)
    return lists.map(lambda found: [np.array(column) for column in zip(*found, strict=True)])


@given(rows(st.integers(0, 1), st.integers(0, 1), st.integers(1, 4)))
def test_binary_metrics_equal_scikit_learns(columns):
    golds, preds, weights = columns
    for name, options in [
        ("accuracy", {}),
        ("precision", {}),
        ("recall", {"pos_label": 0}),
        ("f1", {}),
        ("fbeta", {"beta": 0.5}),
    ]:
        expected = getattr(metrics, f"{name}_score")(golds, preds, sample_weight=weights, **options)
        found = metric_score(golds, preds, metric=name, sample_weight=weights, **options)
        assert found == pytest.approx(expected)


@given(
    rows(st.sampled_from([0, 1, 2, 10**12]), st.sampled_from([-1, 0, 1, 2, 7])),
    st.sampled_from(["macro", "micro", "weighted", None]),
)
def test_averages_equal_scikit_learns_over_the_real_classes(columns, average):
    golds, preds = columns
    labels = sorted({*golds, *preds} - {-1})
    for name in ("precision", "recall", "f1"):
        expected = getattr(metrics, f"{name}_score")(golds, preds, average=average, labels=labels)
        assert metric_score(golds, preds, metric=name, average=average) == pytest.approx(expected)
    expected = metrics.matthews_corrcoef(golds, preds)
    assert metric_score(golds, preds, metric="matthews_corrcoef") == pytest.approx(expected)


@given(rows(st.integers(0, 1), st.sampled_from([0, 0.3, 0.5, 1]), st.integers(1, 4)))
def test_auc_with_ties_equals_scikit_learns(columns):
    golds, scores, weights = columns
    assume(len(set(golds)) == 2)
    for probs in (scores, np.c_[1 - scores, scores]):
        for weight in (None, weights):
            found = metric_score(golds, probs=probs, metric="roc_auc", sample_weight=weight)
            assert found == pytest.approx(
                metrics.roc_auc_score(golds, scores, sample_weight=weight)
            )


def test_three_classes_get_the_macro_average():
    random = np.random.default_rng(0)
    (golds, preds), probs = random.integers(3, size=(2, 99)), random.dirichlet([1, 1, 1], 99)
    found = [metric_score(golds, preds, probs, name) for name in ("precision", "recall", "roc_auc")]
    assert found == pytest.approx(
        [
            metrics.precision_score(golds, preds, average="macro"),
            metrics.recall_score(golds, preds, average="macro"),
            metrics.roc_auc_score(golds, probs, multi_class="ovr"),
        ]
    )
    with pytest.raises(InputError, match="f1_macro"):
        metric_score(golds, preds, metric="f1")


def test_pos_label_scores_one_class_whatever_the_others():
    assert metric_score([0, 2, 2], [0, 2, 0], metric="recall", pos_label=2) == 0.5
    assert metric_score([0, 1, 2], [0, 2, 2], metric="precision", pos_label=2) == 0.5


def test_an_abstention_is_no_class():
    assert metric_score([0, 0, 1, 1], [0, -1, 1, -1], metric="f1_macro") == pytest.approx(2 / 3)


def test_unknown_gold_is_not_scored():
    assert metric_score([1, -1, None], [1, 1, 0]) == 1
    assert metric_score([1, -1], [1, 1], filter_dict={"golds": []}) == 0.5


@pytest.mark.parametrize("golds", [[], [-1, -1]])
@pytest.mark.parametrize("name", sorted(set(METRICS) - {"coverage"}))
def test_nothing_to_score_is_nan(golds, name):
    options = {"beta": 2} if name == "fbeta" else {}
    assert math.isnan(metric_score(golds, golds, np.ones((len(golds), 2)), name, **options))


def test_class_names():
    golds, preds = ["ham", "spam", "spam"], ["spam", "spam", "spam"]
    assert metric_score(golds, preds, metric="recall") == 1
    assert metric_score(golds, preds, metric="recall", pos_label="ham") == 0
    assert metric_score(golds, [0, 0, 0], metric="recall", classes=["spam", "ham"]) == 0
    assert metric_score(golds, preds, filter_dict={"golds": ["ham", "absent"]}) == 1
    with pytest.raises(InputError, match="classes="):
        metric_score(["spam"], ["spam"], metric="recall")
    with pytest.raises(InputError, match="classes="):
        metric_score(golds, probs=np.eye(3), metric="roc_auc", average="macro")


def test_many_classes_need_no_square_table():
    labels = np.arange(200_000)
    assert Confusion.count(labels, labels).f1("macro") == 1


def test_a_metric_can_be_registered(monkeypatch):
    monkeypatch.setitem(METRICS, "rows", Metric(len, ["golds"]))
    assert metric_score([0, 1, -1], metric="rows") == 2
