"""Default, rare and ruleless classes get the rows that the evidence supports, and no more."""

from dataclasses import replace

import numpy as np
import pytest

from freedive.features import vectorize
from freedive.models import ConsensusModel, MultilabelModel


@pytest.mark.parametrize("hits", [0, 4])
def test_a_class_whose_rule_hardly_fires_stays_small(task, hits):
    case = task()
    votes = np.c_[case.votes, np.where(np.arange(len(case.truth)) < hits, 4, -1)]
    labels = ConsensusModel(5).fit_predict_proba(votes, case.texts).argmax(axis=1)
    assert (labels == 4).sum() <= 5 * hits


def test_a_class_whose_rule_fires_at_random_does_not_take_a_topic(task):
    case = task([3, 3, 1, 1], signal=0.35)
    stray = np.where(np.arange(len(case.truth)) % 80 == 0, 4, -1)
    labels = (
        ConsensusModel(5).fit_predict_proba(np.c_[case.votes, stray], case.texts).argmax(axis=1)
    )
    assert (labels == 4).sum() <= (stray == 4).sum()


@pytest.mark.parametrize("signal", [0.2, 0.35])
def test_a_default_class_does_not_swallow_the_others(task, signal):
    case = task(signal=signal)
    assert case.score(case.defaulted().proba()) > case.score(case.proba()) - (
        9 if signal > 0.3 else 4
    )


def test_a_large_default_class_keeps_its_rows(task):
    case = task([20, 1, 1, 1]).defaulted()
    alone = case.votes.max(axis=1).clip(0)
    assert (case.proba().argmax(axis=1) == case.truth).mean() > (alone == case.truth).mean() - 0.01


@pytest.mark.parametrize("length", [20, 300])
@pytest.mark.parametrize("topic_words", [0, 5])
def test_a_house_style_is_not_taken_for_a_class(length, topic_words):
    """300 of 2,000 documents have a new style. All 87 about health are among them."""
    random, rows = np.random.default_rng(0), np.arange(2000)
    spelt = np.array(["".join(random.choice(list("abcdefghij"), 7)) for _ in range(620)])
    style = spelt[random.integers(300, size=(2000, length)) + 300 * (rows < 300)[:, None]]
    texts = [
        " ".join([*words, *["health", *random.choice(spelt[600:], topic_words)] * int(row < 87)])
        for row, words in zip(rows, style, strict=True)
    ]
    votes = np.where(rows < 87, 1, -1)[:, None]
    labels = ConsensusModel(2, default_class=0).fit_predict_proba(votes, texts).argmax(axis=1)
    assert labels[:87].all() and labels[87:].sum() <= 5


@pytest.mark.parametrize("signal", [0, 0.05, 0.3])
@pytest.mark.parametrize("catch_all", [False, True])
def test_rare_classes_beside_a_default_or_a_catch_all_rule_do_as_well_as_voting(
    task, signal, catch_all
):
    case = task([72] + [1] * 8, rows=4000, signal=signal)
    random = np.random.default_rng(1)
    chance = np.where(case.truth[:, None] == np.arange(1, 9), 0.8, 0.0005)
    votes = np.where(random.random(chance.shape) < chance, np.arange(1, 9), -1)
    alone = votes.max(axis=1).clip(0)
    model = ConsensusModel(default_class=None if catch_all else 0)
    votes = np.c_[votes, np.where(alone, -1, 0)] if catch_all else votes
    for proba in (
        model.fit_predict_proba(votes, case.texts),
        model.predict_proba(votes, case.texts),
    ):
        assert (proba.argmax(axis=1) == case.truth).mean() > (alone == case.truth).mean() - 0.002


def test_a_catch_all_rule_does_not_hide_what_the_other_rules_miss(task):
    case = task(signal=0.3, keywords=2).defaulted()
    votes = np.c_[case.votes, np.where((case.votes < 0).all(axis=1), 0, -1)]
    assert (votes[:, -1] == 0).mean() > 0.5
    alone = np.eye(4)[votes.max(axis=1)]
    assert (
        case.score(ConsensusModel().fit_predict_proba(votes, case.texts)) > case.score(alone) + 10
    )


def test_one_keyword_shows_no_missed_rows(task):
    case = task([1, 1], signal=0.35, keywords=1).defaulted()
    assert (case.proba().argmax(axis=1) == 1).sum() <= 1.1 * (case.votes == 1).sum()


def test_classes_of_about_one_size_are_taken_as_equal_and_others_are_not(task):
    even, skewed = task(rows=600), task([10, 3, 1, 1], signal=0.35)
    assert np.ptp(even.model().fit(even.votes, even.texts).class_balance_) < 0.03
    assert skewed.model().fit(skewed.votes, skewed.texts).class_balance_[0] > 0.55


def test_copies_of_a_text_count_once(task):
    case = task()
    rows = np.r_[np.arange(len(case.truth)), np.zeros(3000, int)]
    texts = replace(case.texts, matrix=case.texts.matrix[rows])
    proba = case.model().fit_predict_proba(case.votes[rows], texts)
    np.testing.assert_allclose(proba, case.proba()[rows], atol=1e-4)


def test_several_labels_beat_the_rules_where_the_text_tells(task):
    case = task(signal=0.35)
    truth = case.truth[:, None] == np.arange(4)
    alone = (case.votes[:, :, None] == np.arange(4)).any(axis=1)
    model = MultilabelModel().fit(case.votes, case.texts)
    f1 = model.score(case.votes, 1 * truth, ["f1_micro"], texts=case.texts)["f1_micro"]
    assert f1 > 2 * (alone & truth).sum() / (alone.sum() + truth.sum()) + 0.05


def test_several_labels_follow_the_rules_where_keywords_are_all_that_marks_a_class():
    random = np.random.default_rng(0)
    words = random.zipf(1.2, (3000, 10)) % 2000
    texts = vectorize([" ".join(f"{word}w" for word in row) for row in words])
    votes = np.transpose([np.where((words == 30 + j).any(axis=1), j // 3, -1) for j in range(9)])
    said = MultilabelModel().fit_predict_proba(votes, texts) > 0.5
    assert (said != (votes[:, :, None] == np.arange(3)).any(axis=1)).sum() <= 10
