import math
import pickle

import numpy as np
import pandas as pd
import pytest

from freedive.analysis import Scorer
from freedive.errors import InputError

GOLDS, PROBS = [0, 0, 1, 1], np.array([[0.9, 0.1], [0.3, 0.7], [0.4, 0.6], [0.2, 0.8]])


def slices(**members):
    return np.rec.fromarrays(list(members.values()), names=list(members))


def test_only_rows_where_neither_side_abstains_are_scored():
    golds, preds = [1, -1, 0, 1], [1, 1, -1, 0]
    scorer = pickle.loads(pickle.dumps(Scorer(["accuracy", "coverage"])))
    assert scorer.score(golds, preds) == {"accuracy": 0.5, "coverage": 0.75}
    assert Scorer(["accuracy"], abstain_label=None).score(golds, preds) == {"accuracy": 0.25}


@pytest.mark.parametrize("preds", [None, [0, 1, 1, 1], [0, -1, 1, 1], [-1] * 4])
def test_auc_depends_on_the_probabilities_alone(preds):
    assert Scorer(["roc_auc"]).score(GOLDS, preds, PROBS) == {"roc_auc": 0.75}


@pytest.mark.parametrize(("golds", "preds"), [(GOLDS, [-1] * 4), ([], [])])
def test_nothing_to_score(golds, preds):
    scorer = Scorer(["accuracy", "f1", "coverage"])
    expected = {"accuracy": math.nan, "f1": math.nan, "coverage": 0}
    assert scorer.score(golds, preds) == pytest.approx(expected, nan_ok=True)
    assert np.isnan(scorer.score_intervals(golds, preds, n_resamples=5)["f1"]).all()


@pytest.mark.parametrize("options", [{"beta": 2}, {"metric_kwargs": {"fbeta": {"beta": 2}}}])
def test_beta_can_be_given(options):
    assert Scorer(["fbeta"], **options).score(GOLDS, [1] * 4)["fbeta"] == pytest.approx(5 / 6)


def test_another_label_can_mean_abstention():
    scorer = Scorer(["coverage", "f1_macro"], abstain_label=0)
    assert scorer.score([1, -1, 1, 1], [1, -1, 0, 0]) == {"coverage": 0.5, "f1_macro": 1}
    scorer = Scorer(["coverage", "recall"], abstain_label="none")
    assert scorer.score(["ham", "spam"], ["none", "spam"]) == {"coverage": 0.5, "recall": 1}


def test_slices_select_by_position_and_may_be_empty():
    golds = pd.Series(GOLDS, [3, 2, 1, 0])
    scorer = Scorer(["accuracy"], {"sizes": lambda g, p, q: {"positives": sum(g)}})
    S = slices(first=[1, 1, -1, 0], empty=[0] * 4)
    found = scorer.score_slices(S, golds, [0, 0, 0, 1], None, as_dataframe=True)
    assert found.index.tolist() == ["overall", "first", "empty"]
    assert found.columns.tolist() == ["accuracy", "positives"]
    np.testing.assert_equal(found.to_numpy(), [[0.75, 2], [1, 0], [math.nan, math.nan]])


def test_a_slice_that_lacks_a_class_keeps_the_overall_average():
    found = Scorer(["recall"]).score_slices(slices(two=[1, 1, 0]), [0, 1, 2], [1, 1, 2], None)
    assert found["two"] == {"recall": 0.5}


def test_a_slice_cannot_hide_the_overall_score():
    with pytest.raises(InputError, match="overall"):
        Scorer(["accuracy"]).score_slices(slices(overall=[1] * 4), GOLDS, GOLDS, PROBS)


@pytest.mark.parametrize("custom", [None, {"rows": lambda g, p, q: len(g)}])
def test_intervals_match_the_normal_approximation_and_repeat(custom):
    golds, preds = np.ones(400), np.arange(400) < 320
    scorer = Scorer(["accuracy"], custom)
    found = scorer.score_intervals(golds, preds)
    assert found["accuracy"] == pytest.approx((0.8 - 0.039, 0.8 + 0.039), abs=0.006)
    assert found == scorer.score_intervals(golds, preds)
