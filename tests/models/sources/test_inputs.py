"""What gold, a balance, weights, confidences and unusual votes do to a fit."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from freedive.models import ConsensusModel
from freedive.models.sources import SourceModel
from freedive.votes import as_votes


def negating(L, cardinality, sources):
    """Read these sources' votes as "not this class"."""
    votes = as_votes(L, cardinality)
    negated = np.isin(votes.outcomes.source, sources)
    return replace(votes, outcomes=replace(votes.outcomes, negated=negated))


def test_the_order_of_rows_sources_and_classes_is_irrelevant(case):
    data, L = case
    random = np.random.default_rng(0)
    rows, sources = random.permutation(len(L)), random.permutation(L.shape[1])
    renamed, gold = np.array([2, 0, 1, -1]), np.where(np.arange(len(L)) < 50, data.truth, -1)
    for known in (np.full(len(L), -1), gold):
        expected = ConsensusModel().fit_predict_proba(L, gold=known)
        found = ConsensusModel().fit_predict_proba(
            renamed[L[rows][:, sources]], gold=renamed[known[rows]]
        )
        np.testing.assert_allclose(found[:, renamed[:3]], expected[rows], atol=1e-4)


def test_weights_undo_an_uneven_sample_in_any_units(draw):
    data = draw(20_000, [0.8, 0.2])
    L = data.workers([0.85] * 5, 0.8)
    chance = np.where((L == 0).sum(axis=1) > 2, 0.1, 1)
    kept = data.chance(chance)
    model = ConsensusModel().fit(L[kept], weights=1 / chance[kept])
    assert model.class_balance_[0] == pytest.approx(0.8, abs=0.02)
    scaled = ConsensusModel().fit(L[kept], weights=1000 / chance[kept])
    np.testing.assert_allclose(scaled.predict_proba(L), model.predict_proba(L), atol=1e-5)


def test_the_baseline_and_the_contributions_add_up_to_the_logits(case):
    _, L = case
    votes = as_votes(L, confidence=np.random.default_rng(0).uniform(0.2, 1, L.shape))
    model = ConsensusModel().fit(votes).sources_
    logits = model.baseline(votes)
    np.add.at(logits, votes.rows, model.contributions(votes))
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    np.testing.assert_allclose(model.log_proba(votes), logits, atol=1e-6)
    np.testing.assert_allclose(model.proba(votes), np.exp(logits), atol=1e-6)


def test_gold_changes_how_far_sources_are_trusted(draw):
    data = draw(2000, [0.5, 0.5])
    L = data.workers([0.95, 0.6])
    gold = np.where(np.arange(2000) < 200, data.truth, -1)
    model = ConsensusModel().fit(L, gold=gold)
    np.testing.assert_allclose(model.precision_, [0.95, 0.6], atol=0.07)
    assert data.accuracy(model.predict_proba(L)) > 0.93
    gold[:200] = data.random.permutation(gold[:200])
    assert ConsensusModel().fit(L, gold=gold).precision_.max() < 0.65


def test_gold_on_every_row_gives_the_true_precisions(case):
    data, L = case
    truth = (data.truth[:, None] == L).sum(axis=0) / (L >= 0).sum(axis=0)
    np.testing.assert_allclose(ConsensusModel().fit(L, gold=data.truth).precision_, truth, 1e-6)


def test_gold_that_was_picked_for_its_class_does_not_set_the_balance(draw):
    data = draw(10_000, [0.8, 0.2])
    votes, gold = as_votes(data.workers([0.8] * 5, 0.5)), np.full(10_000, -1)
    for label, count in enumerate([30, 270]):
        gold[np.flatnonzero(data.truth == label)[:count]] = label
    for said in (np.zeros(10_000, bool), None):
        model = ConsensusModel().fit(votes, gold=gold, gold_random=said)
        assert model.class_balance_[1] == pytest.approx(0.2, abs=0.04)
        assert (model.gold_not_random_ is None) == (said is not None)


def test_a_given_balance_is_kept_and_moves_the_probabilities(case):
    _, L = case
    free = ConsensusModel().fit_predict_proba(L).mean(axis=0)
    model = ConsensusModel(class_balance=[1, 1, 8]).fit(L)
    np.testing.assert_allclose(model.class_balance_, [0.1, 0.1, 0.8])
    assert model.predict_proba(L).mean(axis=0)[2] > free[2] + 0.1


def test_a_given_balance_settles_a_conflict_between_equals():
    L = [[0, -1]] * 20 + [[-1, 1]] * 20 + [[0, 1]] * 5
    for balance in ([7, 3], [3, 7]):
        assert ConsensusModel(class_balance=balance).fit(L).predict([[0, 1]]) == np.argmax(balance)


def test_votes_against_classes_leave_the_other(draw):
    data = draw(3000, [0.4, 0.3, 0.3])
    votes = negating(data.rules([0, 1, 2] * 3, 0.03, 0.6), 3, range(9))
    model = ConsensusModel().fit(votes)
    assert data.accuracy(model.predict_proba(votes)) > 0.9
    assert model.precision_.min() > 0.9


def test_votes_against_a_class_help_any_other_sources(case):
    data, L = case
    against = np.where(data.truth[:, None] != [0, 1], [0, 1], -1)
    against = np.where(np.random.default_rng(0).random(against.shape) < 0.5, against, -1)
    votes = negating(np.c_[against, L], 3, [0, 1])
    without = data.accuracy(ConsensusModel().fit_predict_proba(L))
    assert data.accuracy(ConsensusModel().fit_predict_proba(votes)) > without + 0.02


def test_with_two_classes_a_vote_against_one_is_a_vote_for_the_other(draw):
    L = draw(1000, [0.6, 0.4]).rules([0, 1] * 3, 0.4, 0.1)
    flipped = np.c_[np.where(L[:, 0] == 0, 1, -1), L[:, 1:]]
    np.testing.assert_allclose(
        ConsensusModel().fit_predict_proba(negating(flipped, 2, [0])),
        ConsensusModel().fit_predict_proba(L),
    )


def test_confident_votes_count_for_more(case):
    data, L = case
    confidence = np.where(data.truth[:, None] == L, 1, 0.3)
    plain = data.accuracy(ConsensusModel().fit_predict_proba(L))
    votes = as_votes(L, confidence=confidence)
    assert data.accuracy(ConsensusModel().fit_predict_proba(votes)) > plain + 0.01


def test_votes_that_the_fit_never_saw_count_for_their_class(case):
    _, L = case
    L = np.c_[L, np.full(len(L), -1)]
    L[L[:, 0] == 2, 0] = -1
    model = ConsensusModel().fit(L)
    new = np.full((3, L.shape[1]), -1)
    new[0, 0] = new[1, -1] = 2
    proba = model.predict_proba(new)
    assert (proba[:2, 2] > proba[2, 2] + 0.1).all()
    assert np.isnan(model.precision_).tolist() == [False] * (L.shape[1] - 1) + [True]


def test_a_sampled_fit_still_knows_a_rare_source(draw):
    data = draw(400_000, [0.6, 0.4])
    L = np.c_[data.workers([0.9, 0.8, 0.7, 0.6], 0.8), data.workers([0.95, 0.55], 0.001)]
    model = ConsensusModel().fit(L)
    np.testing.assert_allclose(model.precision_[:4], [0.9, 0.8, 0.7, 0.6], atol=0.01)
    np.testing.assert_allclose(model.precision_[4:], [0.95, 0.55], atol=0.05)
    np.testing.assert_allclose(model.class_balance_, [0.6, 0.4], atol=0.01)


@pytest.mark.parametrize(("sources", "classes"), [(100, 2), (400, 3), (1200, 56)])
def test_many_sources_that_always_vote_need_little_memory(draw, sources, classes):
    data = draw(1000, [1 / classes] * classes)
    L = data.workers([0.8] * sources)
    tracemalloc.start()
    model = ConsensusModel().fit(L)
    labels, peak = model.predict(L), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400e6
    assert (labels == data.truth).all()
    np.testing.assert_allclose(model.precision_, 0.8, atol=0.06)


@pytest.mark.filterwarnings("error")
@given(
    arrays(np.int8, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=st.integers(-1, 2)),
    st.sampled_from([None, np.array([0.5, 0.5, 1e-9]), np.array([0.98, 0.01, 0.01])]),
    st.sampled_from([None, 0]),
    st.sampled_from([1e-3, 1, 100, 1e9]),
    st.booleans(),
    st.booleans(),
)
def test_any_input_gives_a_finite_model(L, balance, default, weight, gold, negated):
    votes = negating(L, 3, [0] * negated)
    known = np.arange(len(L)) % 4 - 1 if gold else None
    fitted = ConsensusModel(class_balance=balance, default_class=default)
    model = fitted.fit(votes, gold=known, weights=np.full(len(L), weight, float)).sources_
    np.testing.assert_allclose(model.proba(votes).sum(axis=1), 1)
    np.testing.assert_allclose(model.balance.sum(), 1)
    assert (np.isnan(model.precision) == (L < 0).all(axis=0)).all()
    assert not ((model.precision < 0) | (model.precision > 1)).any()


@pytest.mark.parametrize("name", ["evidence", "bias", "silent", "balance", "precision", "copies"])
def test_an_altered_state_is_refused(name):
    state = ConsensusModel().fit([[0, 1], [1, 1]]).sources_.to_state()
    assert SourceModel.from_state(state).outcomes.n_sources == 2
    with pytest.raises(ValueError):
        SourceModel.from_state(state | {name: state[name][1:]})
