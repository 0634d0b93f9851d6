"""Inputs on which other label models lose to a majority vote, or misreport their sources."""

import numpy as np
import pytest

from freedive.models import ConsensusModel

SEEDS = range(3)


@pytest.mark.parametrize("rows", [2_000, 20_000])
@pytest.mark.parametrize("seed", SEEDS)
def test_skewed_classes_are_found(draw, rows, seed):
    data = draw(rows, [0.9, 0.1], seed)
    L = data.rules([0, 1] * 3, 0.5, 0.05)
    covered = (L >= 0).any(axis=1)
    model = ConsensusModel().fit(L)
    assert data.accuracy(model.predict_proba(L), covered) > data.majority(L, covered) + 0.01
    assert model.class_balance_[0] == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("fidelity", [1, 0.98, 0.95, 0.9])
@pytest.mark.parametrize(("copies", "classes", "coverage"), [(4, 2, 1), (4, 4, 0.7), (40, 2, 1)])
@pytest.mark.parametrize("seed", SEEDS)
def test_copies_of_a_poor_source_count_once(draw, fidelity, copies, classes, coverage, seed):
    data = draw(3000, [1 / classes] * classes, seed)
    alone = data.workers([0.85, 0.85, 0.85, 0.6], coverage)
    L = np.column_stack([alone, *(data.noisy(alone[:, 3], fidelity) for _ in range(copies))])
    model = ConsensusModel().fit(L)
    without = data.accuracy(ConsensusModel().fit_predict_proba(alone))
    assert data.accuracy(model.predict_proba(L)) > without - 0.01
    assert model.copies_.tolist() == [0, 1, 2] + [3] * (copies + 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_loose_copies_of_a_source_that_is_absent_count_once(draw, seed):
    data = draw(3000, [0.5, 0.5], seed)
    *good, poor = data.workers([0.85, 0.85, 0.85, 0.6]).T
    model = ConsensusModel().fit(np.transpose(good + [data.noisy(poor, 0.9) for _ in range(5)]))
    assert model.copies_.tolist() == [0, 1, 2] + [3] * 5


def test_a_repeated_source_changes_nothing(case):
    _, L = case
    repeated = np.c_[L, L[:, :1], L[:, :1]]
    expected = ConsensusModel().fit_predict_proba(L)
    np.testing.assert_allclose(ConsensusModel().fit_predict_proba(repeated), expected, atol=0.02)


def test_a_rule_with_one_more_keyword_is_a_near_copy(draw):
    data = draw(3000, [0.5, 0.5])
    L = data.rules([0, 1, 0, 1], 0.3, 0.05)
    wider = np.where(data.chance(0.01), 1, L[:, 1])
    assert ConsensusModel().fit(np.c_[L, wider]).copies_.tolist() == [0, 1, 2, 3, 1]


@pytest.mark.parametrize("accuracies", [[0.97] * 3 + [0.6] * 3, [0.98] * 4 + [0.6], [0.92] * 5])
def test_good_sources_are_not_taken_for_copies(draw, accuracies):
    L = draw(3000, [0.5, 0.5]).workers(accuracies)
    assert ConsensusModel().fit(L).copies_.tolist() == list(range(len(accuracies)))


@pytest.mark.parametrize("balance", [[0.5, 0.5], [0.7, 0.3], [0.4, 0.3, 0.3]])
@pytest.mark.parametrize("seed", SEEDS)
def test_precisions_of_sparse_sources_are_recovered(draw, balance, seed):
    accuracies = np.linspace(0.95, 0.6, 5)
    precision = (
        ConsensusModel().fit(draw(50_000, balance, seed).workers(accuracies, 0.1)).precision_
    )
    assert (np.diff(precision) < 0).all()
    np.testing.assert_allclose(precision, accuracies, atol=0.06)


@pytest.mark.parametrize("accuracies", [[0.95, 0.6, 0.6, 0.6, 0.6], [0.95, 0.65, 0.65]])
def test_one_expert_outweighs_several_poor_sources(draw, accuracies):
    data = draw(5000, [0.5, 0.5])
    assert data.accuracy(ConsensusModel().fit_predict_proba(data.workers(accuracies))) > 0.93


def test_silence_of_rules_for_one_class_means_the_default(draw):
    data = draw(5000, [0.8, 0.2])
    L = data.rules([1] * 4, 0.6, 0.02)
    proba = ConsensusModel(2, default_class=0).fit_predict_proba(L)
    assert proba[(L < 0).all(axis=1), 0].min() > 0.9
    assert data.accuracy(proba) > 0.93


def test_a_single_rule_and_a_default_label_every_row(draw):
    L = draw(500, [0.8, 0.2]).rules([1], 0.6, 0.02)
    assert (ConsensusModel(2, default_class=0).fit(L).predict(L) == (L[:, 0] == 1)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_catch_all_rule_beside_rare_classes_does_no_harm(draw, seed):
    data = draw(5000, [0.9] + [0.0125] * 8, seed)
    L = data.rules(np.arange(1, 9), 0.6, 0.002)
    L = np.c_[L, np.where((L < 0).all(axis=1), 0, -1)]
    assert data.accuracy(ConsensusModel().fit_predict_proba(L)) > data.majority(L) - 0.002


@pytest.mark.parametrize("k", [4, 10, 60])
def test_rules_that_share_keywords_do_as_well_as_voting(draw, k):
    data = draw(1500, [1 / k] * k)
    classes = np.arange(k)
    shared = data.chance(0.5)[:, None] & (data.truth[:, None] // 2 == classes // 2)
    L = np.where(shared, classes, data.rules(classes, 0.5, 0.001))
    model, covered = ConsensusModel().fit(L), (L >= 0).any(axis=1)
    assert data.accuracy(model.predict_proba(L), covered) > data.majority(L, covered) - 0.02
    lone = np.where(np.eye(k), classes, -1)
    assert (model.predict(lone) == classes).all()


def test_a_single_source_is_believed_but_not_blindly(draw):
    L = draw(3000, [0.5, 0.5]).workers([0.7])
    model = ConsensusModel().fit(L)
    assert (model.predict(L) == L[:, 0]).all()
    assert model.precision_[0] < 0.9


def test_a_lone_vote_of_a_rare_precise_rule_wins_for_any_seed(draw):
    data = draw(5000, [0.8, 0.2])
    L = np.c_[data.rules([0, 0, 0], 0.6, 0.3), data.rules([1], 0.08, 0.001)]
    fits = [ConsensusModel(random_state=seed).fit(L) for seed in SEEDS]
    first, *others = [fit.predict_proba([[-1, -1, -1, 1]]) for fit in fits]
    assert first[0, 1] > 0.5
    assert all((other == first).all() for other in others)


def test_the_model_is_as_good_as_voting_and_roughly_calibrated(case):
    data, L = case
    covered = (L >= 0).any(axis=1)
    proba = ConsensusModel().fit_predict_proba(L)
    accuracy = data.accuracy(proba, covered)
    assert accuracy > data.majority(L, covered) - 0.015
    assert proba[covered].max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


def test_workers_who_always_give_one_answer_are_ignored(draw):
    data = draw(3000, [0.5, 0.5])
    honest = data.workers(np.linspace(0.7, 0.9, 60), 0.08)
    L = np.c_[honest, data.rules([1] * 4, 0.5, 0.5)]
    without = data.accuracy(ConsensusModel().fit_predict_proba(honest))
    assert data.accuracy(ConsensusModel().fit_predict_proba(L)) > without - 0.01


def test_rules_beside_a_crowd_label_the_rows_that_no_worker_saw(draw):
    data = draw(6000, [0.7, 0.3])
    crowd, rules = data.workers([0.8] * 60, 0.08), data.rules([0, 1], 0.5, 0.03)
    crowd[1500:] = -1
    unseen = (crowd < 0).all(axis=1) & (rules >= 0).any(axis=1)
    proba = ConsensusModel().fit_predict_proba(np.c_[crowd, rules])
    assert data.accuracy(proba, unseen) > data.majority(rules, unseen) - 0.01


def test_rules_that_fire_together_do_not_outvote_a_better_one(draw):
    """Three rules for one class share a cause of their own, which EM takes for the class."""
    data = draw(6000, [0.5, 0.5])
    shared = data.chance(0.3)[:, None] & (data.random.random((6000, 3)) < 0.6)
    L = np.c_[np.where(shared, 0, data.rules([0] * 3, 0.15, 0.01)), data.rules([1] * 3, 0.4, 0.02)]
    weights = np.ptp(ConsensusModel().fit(L).sources_.evidence, axis=1)
    assert weights[:3].max() < 1.3 * weights[3:].min()


def test_a_worker_with_two_answers_is_not_taken_for_perfect(draw):
    data = draw(2000, [0.5, 0.5])
    L = np.c_[data.workers([0.9] * 3), np.full(2000, -1)]
    lucky = [np.flatnonzero((L[:, :3] == c).all(axis=1))[0] for c in (0, 1)]
    L[lucky, 3] = 0, 1
    assert ConsensusModel().fit(L).predict([[0, 0, -1, 1]]) == 0


def test_workers_who_share_mistakes_are_still_told_apart_but_not_fully_believed(draw):
    """A fifth of the rows mislead everyone, so the workers are not independent."""
    data = draw(5000, [0.5, 0.5])
    seen = data.noisy(data.truth, 0.8)
    alike = data.noisy(seen, 0.75)
    L = np.transpose([data.noisy(seen, a) for a in (0.97, 0.8, 0.8, 0.55)] + [alike])
    L = np.c_[L, data.noisy(alike, 0.75)]
    evidence = ConsensusModel().fit(L).sources_
    weights = evidence.outcomes.per_source(np.ptp(evidence.evidence, axis=1))
    assert 2 < weights[0] / weights[3] < 6
