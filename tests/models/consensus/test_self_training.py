"""Each part of self-training earns its place, and the result is about as sure as it is right."""

import numpy as np
import pytest

from freedive import InputError
from freedive.models import ConsensusModel, Settings
from freedive.votes import Outcomes, Votes, as_votes

CASES = {
    "one keyword": {"keywords": 1, "signal": 0.25},
    "long texts": {"length": 100, "signal": 0.05},
    "skewed": {"shares": [10, 3, 1, 1]},
    "16 classes": {"shares": [1] * 16, "signal": 0.3},
}


@pytest.mark.parametrize(
    ("name", "off", "gain"),
    [
        ("one keyword", {"rounds": 1}, 5),
        ("long texts", {"focus": 1e-6}, 3),
        ("skewed", {"smoothing": 0.01}, 5),
        ("one keyword", {"lone_vote": 0.999}, 0.5),
    ],
)
def test_switching_a_part_off_costs_points(task, name, off, gain):
    case = task(**CASES[name])
    assert case.score(case.proba()) > case.score(case.proba(**off)) + gain


@pytest.mark.parametrize(("name", "least"), [*zip(CASES, [88, 83, 70, 85], strict=True)])
def test_the_labels_are_good_and_the_confidence_is_near_the_accuracy(task, name, least):
    case = task(**CASES[name])
    proba = case.proba()
    assert case.score(proba) > least
    right = (proba.argmax(axis=1) == case.truth).mean()
    assert right - 0.15 < proba.max(axis=1).mean() < right + 0.05


def test_a_default_class_is_as_sure_as_it_is_right(task):
    case = task([20, 1, 1, 1]).defaulted()
    proba = case.proba()
    right = (proba.argmax(axis=1) == case.truth).mean()
    assert proba.max(axis=1).mean() == pytest.approx(right, abs=0.12)


def test_a_text_that_only_repeats_its_teacher_adds_no_certainty():
    """One source votes on every row. It is 60% right, and its mistakes follow the text."""
    random = np.random.default_rng(0)
    said = random.integers(20, size=3000)
    texts = [" ".join(f"{c}x{i}" for i in random.integers(30, size=8)) for c in said]
    confidence = ConsensusModel().fit_predict_proba(said[:, None], texts).max(axis=1)
    assert confidence.mean() < 0.9 and np.median(confidence) < 0.99


def test_a_keyword_does_not_count_again_as_a_word():
    """Two rules conflict on a row, and the text holds nothing but their keywords."""
    texts = [f"{word} {row % 50}x{row // 50}" for row, word in enumerate(["red", "blue"] * 500)]
    votes = np.tile([[0, -1], [-1, 1]], (500, 1))
    model = ConsensusModel().fit(votes, texts)
    parts = model.explain(votes[:1], texts[:1])
    assert np.ptp(parts.text) < 6 * np.ptp(parts.votes)


def test_a_word_of_a_class_name_counts_for_the_class():
    texts = ["win now", "win today", "see now", "see today", "prize draw", "prize list"] * 3
    votes = as_votes([[0, -1]] * 2 + [[-1, 1]] * 2 + [[-1, -1]] * 2)
    votes = Votes.concatenate([votes] * 3)
    for names in (("prize", "chat"), ("chat", "prize")):
        outcomes = Outcomes(np.arange(2), np.arange(2), np.zeros(2, bool), 2, 2, None, names)
        named = Votes(votes.indptr, votes.indices, outcomes)
        assert ConsensusModel().fit_predict_proba(named, texts)[4, names.index("prize")] > 0.7


@pytest.mark.parametrize("odd", [{"precision": 1}, {"rounds": 2.5}, {"growth": 0}, {"focus": -1}])
def test_a_setting_out_of_range_is_named(odd):
    with pytest.raises(InputError, match=next(iter(odd))):
        Settings(**odd)
