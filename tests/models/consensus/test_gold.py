"""True labels help however they were picked, and only a random draw gives a score."""

from dataclasses import replace

import numpy as np
import pytest

from freedive.models import ConsensusModel
from freedive.models.consensus import draw, folds

SEEDS = range(3)


def drawn(among, count, seed=0):
    return np.random.default_rng(seed).permutation(np.flatnonzero(among))[:count]


def fitted(case, rows, **options):
    model = case.model()
    return model, model.fit_predict_proba(case.votes, case.texts, gold=case.gold(rows), **options)


@pytest.fixture(scope="module", params=["even", "skewed", "default", "votes alone"])
def case(task, request):
    made = task([4, 2, 1, 1] if request.param == "skewed" else [1] * 4)
    if request.param == "votes alone":
        return replace(made, texts=None)
    return made.defaulted() if request.param == "default" else made


@pytest.mark.parametrize("marked", [False, True])
def test_corrections_make_the_labels_better(case, marked):
    before = case.proba()
    rows = drawn(before.argmax(axis=1) != case.truth, 30)
    model, after = fitted(case, rows, gold_random=np.zeros(len(before), bool) if marked else None)
    assert case.score(after) > case.score(before)
    assert model.gold_not_random_ == (None if marked else draw.CORRECTIONS)


def test_labels_of_one_class_leave_the_balance(case):
    plain = case.model()
    before = plain.fit_predict_proba(case.votes, case.texts)
    model, after = fitted(case, drawn(case.truth == 2, 20))
    assert model.gold_not_random_ == draw.ONE_CLASS
    np.testing.assert_allclose(model.class_balance_, plain.class_balance_, atol=0.03)
    assert case.score(after) > case.score(before) - 1


def test_the_top_of_a_sorted_file_is_no_random_draw(task):
    case = task()
    model, after = fitted(case, [*drawn(case.truth == 0, 90), *drawn(case.truth == 1, 10)])
    assert model.gold_not_random_ == draw.UNLIKE
    assert case.score(after) > case.score(case.proba()) - 1


def test_ten_random_labels_do_no_harm(case):
    after = [case.score(fitted(case, drawn(case.truth >= 0, 10, seed))[1]) for seed in SEEDS]
    assert np.mean(after) > case.score(case.proba()) - 0.5


def test_two_hundred_random_labels_help_the_other_rows_and_find_the_balance(task):
    case = task([10, 3, 1, 1])
    model, after = fitted(case, range(200))
    others = replace(case, truth=case.truth[200:])
    assert others.score(after[200:]) > others.score(case.proba()[200:]) + 4
    assert model.class_balance_[0] == pytest.approx(2 / 3, abs=0.07)


@pytest.mark.parametrize("count", [3, 30, 300, 2400])
def test_a_random_draw_is_taken_as_one(case, count):
    assert fitted(case, drawn(case.truth >= 0, count))[0].gold_not_random_ is None


def test_random_labels_bring_in_the_classes_that_have_no_rule(task):
    case = task([1] * 6, signal=0.3)
    case = replace(case, votes=case.votes[:, :6])
    model, after = fitted(case, range(200))
    assert model.gold_not_random_ is None
    assert case.score(after) > 75


@pytest.mark.parametrize("others", [folds.MAX_OTHERS, 1500])
def test_the_gold_rows_score_as_the_other_rows_do(task, others, monkeypatch):
    monkeypatch.setattr(folds, "MAX_OTHERS", others)
    case, gaps = task(signal=0.1), []
    for seed in SEEDS:
        rows = np.sort(drawn(case.truth >= 0, 300, seed))
        model, proba = fitted(case, rows)
        said = (model.gold_proba_.argmax(axis=1) == case.truth[rows]).mean()
        gaps.append(said - np.delete(proba.argmax(axis=1) == case.truth, rows).mean())
    assert -0.07 < np.mean(gaps) < 0.025


def test_a_few_gold_labels_move_the_weights_little_and_many_a_lot():
    truth = np.arange(3000) % 2
    votes = np.c_[np.where(truth, 1, -1), np.where(truth, -1, 0), np.full(3000, -1)]
    votes[:1000] = np.where(truth[:1000, None], [-1, -1, 0], votes[:1000])  # a wrong rule, alone

    def belief(count):
        gold = np.where(np.arange(3000) < count, truth, -1)
        model = ConsensusModel().fit(votes, gold=gold, gold_random=gold < -1, gold_hard=gold >= 0)
        return model.predict_proba([[-1, -1, 0]])[0, 0]

    assert belief(0) - belief(4) < 0.02
    assert belief(200) < 0.5


def test_gold_corrects_a_word_that_the_rules_teach_wrongly():
    texts = ["refund now"] * 2 + ["parcel lost"] * 2 + ["parcel refund"]
    texts = [f"{text} {row % 40}x{row // 40}" for row, text in enumerate(texts * 200)]
    votes, truth = np.tile([[0], [0], [1], [1], [1]], (200, 1)), np.tile([0, 0, 1, 1, 0], 200)
    model = ConsensusModel().fit(votes, texts, gold=np.where(np.arange(1000) < 100, truth, -1))
    assert model.predict([[1], [1]], ["parcel refund", "parcel lost"]).tolist() == [0, 1]
