import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from freedive.errors import InputError
from freedive.labeling.model import LabelModel, MajorityClassVoter, MajorityLabelVoter, RandomVoter
from freedive.models.moments.training import _rates, train_config
from freedive.synthetic.synthetic_data import generate_simple_label_matrix
from freedive.votes import Outcomes, Votes, as_votes

_, TRUTH, L = generate_simple_label_matrix(10_000, 8, 2, seed=0)


def fitted(matrix=L, cardinality=2, **options):
    model = LabelModel(cardinality)
    model.fit(matrix, **options)
    return model


@pytest.mark.parametrize("cardinality", [2, 3])
@pytest.mark.parametrize(
    "options", [{}, {"n_epochs": 200}, {"lr": 1e8}, {"optimizer": "adam"}, {"optimizer": "adamax"}]
)
def test_known_conditional_probabilities_are_recovered(cardinality, options):
    table, _, matrix = generate_simple_label_matrix(20_000, 8, cardinality, seed=1)
    found = fitted(matrix, cardinality, **options).get_conditional_probs()
    assert np.abs(found - table).mean() < 0.01


def test_weights_are_the_precisions_of_sources_that_seldom_overlap():
    generator, precision = np.random.default_rng(0), np.linspace(0.95, 0.6, 5)
    truth = generator.integers(2, size=(200_000, 1))
    matrix = np.where(generator.random((200_000, 5)) < precision, truth, 1 - truth)
    matrix[generator.random(matrix.shape) > 0.1] = -1
    assert np.allclose(fitted(matrix).get_weights(), precision, atol=0.04)


@pytest.mark.parametrize("options", [{}, {"n_epochs": 2_000, "lr": 0.1}, {"mu_eps": 0.05}])
def test_each_column_of_the_table_is_a_distribution(options):
    matrix = np.random.default_rng(0).choice(3, (200, 4), p=[0.8, 0.15, 0.05])
    matrix[:, 0], matrix[:, 1] = 1, -1
    table = fitted(matrix, 3, **options).get_conditional_probs()
    assert table.shape == (4, 4, 3)
    assert table.min() >= 0
    assert np.allclose(table.sum(axis=1), 1)
    assert table[:, 1:].min() == pytest.approx(options.get("mu_eps", 0))


def test_probabilities_follow_from_the_table_by_bayes_rule():
    model = fitted(class_balance=[0.6, 0.4])
    factors = model.get_conditional_probs()[np.arange(8), L[:50] + 1]
    joint = np.where(L[:50, :, None] < 0, 1, factors).prod(axis=1) * [0.6, 0.4]
    assert np.allclose(model.predict_proba(L[:50]), joint / joint.sum(axis=1, keepdims=True))
    assert np.array_equal(model.mu[3], model.get_conditional_probs()[1, 2])


@pytest.mark.parametrize("options", [{}, {"n_epochs": 100}])
@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[0, -1], [-1, 1], [-1, 1]], [0, 1, 1]),
        ([[1, -1], [1, 1], [1, 1]], [1, 1, 1]),
        ([[0, 1], [1, 0], [-1, -1]], [-1, -1, -1]),
    ],
)
def test_with_nothing_to_learn_the_votes_decide(matrix, expected, options):
    assert fitted(matrix, **options).predict(matrix).tolist() == expected


def test_a_vote_for_the_common_class_does_not_count_against_it():
    model = fitted([[0, -1]] + [[-1, 1]] + [[-1, -1]] * 20, class_balance=[0.9, 0.1])
    assert model.predict_proba([[0, -1]])[0, 0] > 0.9


def test_copies_of_nested_rules_do_not_overturn_their_own_class():
    kinds = np.repeat(
        [[0, 0, -1], [0, -1, -1], [-1, -1, 1], [-1, -1, -1]], [300, 900, 100, 8700], 0
    )
    matrix = np.repeat(kinds, [6, 6, 1], axis=1)
    model = fitted(matrix, class_balance=[0.98, 0.02])
    assert model.predict(matrix[[0, 300, 1200]]).tolist() == [0, 0, 1]
    assert model.predict_proba(matrix[:1])[0, 0] > 0.95


@settings(max_examples=60)
@given(
    arrays(np.int8, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(-1, 2)),
    st.sampled_from([None, [98, 1, 1], [1, 30, 70]]),
    st.sampled_from([{}, {"n_epochs": 20}, {"prec_init": 0.3}]),
)
def test_unanimous_votes_stand(matrix, balance, options):
    model = fitted(np.tile(matrix, (20, 1)), 3, class_balance=balance, **options)
    for label in range(3):
        agreed = np.where(matrix >= 0, label, -1)
        assert np.array_equal(model.predict(agreed), agreed.max(axis=1))


def workers(accuracies, coverage, rare):
    random = np.random.default_rng(0)
    truth = 1 * (random.random((10_000, 1)) < rare)
    said = np.where(random.random((10_000, len(accuracies))) < accuracies, truth, 1 - truth)
    return np.where(random.random(said.shape) < coverage, said, -1), truth[:, 0]


@pytest.mark.parametrize(
    ("accuracies", "coverage"),
    [([0.85, 0.92, 0.86, 0.96], 1), ([0.85, 0.92, 0.86, 0.96], 0.7), ([0.8] * 40, 0.1)],
)
def test_a_rare_class_is_found_as_well_as_by_voting_and_its_true_share_helps(accuracies, coverage):
    matrix, truth = workers(accuracies, coverage, rare=0.1)
    voting, plain, told = (
        model.score(matrix, truth, ["f1"], tie_break_policy="random")["f1"]
        for model in (MajorityLabelVoter(), fitted(matrix), fitted(matrix, class_balance=[9, 1]))
    )
    assert voting < plain < told


def test_a_broad_rule_that_says_nothing_loses_its_conflicts():
    random = np.random.default_rng(0)
    truth, long = random.integers(2, size=(2, 3000, 1))
    labels = np.array([1, 1, 1, 0, 0, 0])
    chance = np.where(truth == labels, 0.25, 0.02) * (0.4 + 1.2 * long)  # so they are dependent
    chance[:, -1] = 0.4
    model = fitted(np.where(random.random(chance.shape) < chance, labels, -1), n_epochs=500)
    assert model.get_weights()[-1] < 0.6 < 0.8 < model.get_weights()[:3].min()
    assert model.predict([[1, -1, -1, -1, -1, 0]]) == 1


def test_a_vote_that_the_fit_never_saw_has_its_prior_precision():
    model = fitted([[0, -1], [1, -1]], prec_init=[0.7, 0.9])
    assert np.allclose(model.predict_proba([[-1, 1]]), [[0.1, 0.9]])


def test_negated_votes_and_confidences_count():
    outcomes = Outcomes(np.arange(2), np.arange(2), np.ones(2, bool), 2, 3)
    votes = Votes.from_pairs(np.array([0, 0]), np.array([0, 1]), 4, outcomes)
    assert fitted(votes, 3).predict(votes).tolist() == [2, -1, -1, -1]
    unsure = as_votes(L[:100], confidence=np.full((100, 8), 0.5))
    full, half = (np.diff(np.log(fitted().predict_proba(v))) for v in (L[:100], unsure))
    assert np.allclose(half, full / 2)


def test_dev_labels_give_the_balance_unless_it_is_stated():
    assert fitted(Y_dev=[0, 0, 0, 1, -1]).p.tolist() == [0.75, 0.25]
    assert fitted(Y_dev=[0, 0, 0, 1], class_balance=[1, 1]).p.tolist() == [0.5, 0.5]


def test_l2_holds_each_source_at_its_prior_precision():
    frame = pd.DataFrame(L[:, :3], columns=["a", "b", "c"])
    model = fitted(frame, l2=1e3, prec_init={"c": 0.9, "a": 0.6, "b": 0.8})
    assert np.allclose(model.get_weights(), [0.6, 0.8, 0.9], atol=0.02)


@pytest.mark.parametrize(
    ("name", "config", "expected"),
    [
        ("constant", {"warmup_steps": 2, "warmup_unit": "epochs"}, [0, 0.5, 1, 1]),
        ("linear", {"warmup_percentage": 0.5}, [0, 0.5, 1, 0.5]),
        ("exponential", {"exponential_config": {"gamma": 0.5}, "min_lr": 0.2}, [1, 0.5, 0.25, 0.2]),
        ("step", {"step_config": {"step_size": 2}}, [1, 1, 0.9, 0.9]),
    ],
)
def test_schedules(name, config, expected):
    settings = {"n_epochs": 4, "lr": 1, "lr_scheduler": name, "lr_scheduler_config": config}
    assert _rates(train_config(settings, 2)).tolist() == expected


def test_losses_are_logged_only_when_verbose(caplog):
    caplog.set_level(logging.INFO, "freedive")
    LabelModel(verbose=False).fit(L, n_epochs=10)
    LabelModel().fit(L, n_epochs=10, log_freq=4)
    assert [message[:7] for message in caplog.messages] == ["Epoch 0", "Epoch 4", "Epoch 8"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n_epoch": 5}, TypeError, "Did you mean 'n_epochs'"),
        ({"prec_init": "high"}, TypeError, "prec_init"),
        ({"prec_init": [0.7, 0.7]}, InputError, "prec_init must have shape 8"),
        ({"prec_init": 70}, InputError, "Source 0: prec_init is a probability"),
        ({"optimizer": "newton"}, InputError, "'newton'"),
        ({"lr_scheduler": "cosine"}, InputError, "'cosine'"),
        ({"lr_scheduler_config": {"warmup_steps": 2}}, InputError, "warmup_unit"),
        ({"lr": float("nan")}, InputError, "lr must be"),
        ({"n_epochs": 2.5}, InputError, "n_epochs must be"),
        ({"mu_eps": 0.5}, InputError, "mu_eps must be"),
        ({"Y_dev": [0, 0]}, InputError, "no row of class 1"),
        ({"Y_dev": [0, 1, 2]}, InputError, "Y_dev, row 2: 2 is not a class"),
        ({"class_balance": [0, 1]}, InputError, "0 for class 0"),
        ({"matrix": L[:0]}, InputError, "no rows"),
    ],
)
def test_bad_arguments_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        fitted(**options)


def test_a_tie_policy_other_than_abstain_labels_every_row():
    voter, matrix = MajorityLabelVoter(3), [[0, 1], [-1, -1], [2, 2]] * 20
    labels, proba = voter.predict(matrix, return_probs=True)
    assert labels[:3].tolist() == [-1, -1, 2]
    assert np.allclose(proba[:3], [[0.5, 0.5, 0], [1 / 3] * 3, [0, 0, 1]])
    assert set(voter.predict(matrix, tie_break_policy="random")[::3]) == {0, 1}
    with pytest.raises(InputError, match="tie_break_policy"):
        voter.predict(matrix, tie_break_policy="first")


@pytest.mark.parametrize("cardinality", [2, 5, 40])
def test_majority_vote_matches_a_plain_count(cardinality):
    matrix = np.random.default_rng(0).integers(-1, cardinality, (30_000, 20))
    counts = np.stack([(matrix == label).sum(axis=1) for label in range(cardinality)], axis=1)
    best = counts == counts.max(axis=1, keepdims=True)
    labels, proba = MajorityLabelVoter(cardinality).predict(matrix, return_probs=True)
    assert np.array_equal(proba, best / best.sum(axis=1, keepdims=True))
    assert np.array_equal(labels, np.where(best.sum(axis=1) == 1, best.argmax(axis=1), -1))


def test_tied_majority_classes_share_the_probability():
    voter = MajorityClassVoter(3)
    voter.fit(balance=np.array([0.5, 0, 0.5]))
    assert voter.predict_proba([[1]]).tolist() == [[0.5, 0, 0.5]]


def test_the_random_voter_draws_afresh_unless_seeded():
    assert not np.array_equal(RandomVoter().predict_proba(L), RandomVoter().predict_proba(L))
    assert RandomVoter(random_state=0).score(L, TRUTH)["accuracy"] == pytest.approx(0.5, abs=0.03)
