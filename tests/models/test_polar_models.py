import numpy as np
import pytest

from freedive.errors import InputError
from freedive.models import SnorkelModel, Voter
from freedive.votes import as_votes

POLARITIES = np.array([0, 0, 0, 1, 1, 1])


def draw(rows, mu, balance):
    generator = np.random.default_rng(0)
    truth = generator.choice(len(balance), rows, p=balance)
    return (generator.random((rows, len(mu))) < mu.T[truth]).astype(int)


MU = np.array([[0.5, 0.1], [0.3, 0.05], [0.6, 0.2], [0.05, 0.5], [0.1, 0.7], [0.1, 0.3]])
L = draw(30_000, MU, [0.7, 0.3])


def fitted(matrix=L, **options):
    model = SnorkelModel(POLARITIES, class_balances=[0.7, 0.3])
    model.fit(matrix, **options)
    return model


def test_a_long_fit_recovers_mu_and_lowers_the_loss():
    model = fitted(learning_rate=0.01, num_epochs=1_000)
    assert np.abs(model.mu - MU).max() < 0.03
    assert len(model.loss_history) == 1_000
    assert model.loss_history[-1] < model.loss_history[0] / 100


def test_the_start_is_the_prior_precision_of_each_source():
    precision = np.linspace(0.3, 0.8, 6)
    model = fitted(num_epochs=0, prec_init=precision.tolist())
    own = precision * L.mean(axis=0) / np.array([0.7, 0.3])[POLARITIES]
    assert np.allclose(model.mu, np.maximum(np.eye(2)[POLARITIES] * own[:, None], 1e-6))


@pytest.mark.parametrize("ignore_abstains", [False, True])
def test_the_posterior_is_naive_bayes(ignore_abstains):
    model = fitted()
    factors = np.where(L[:50, :, None], model.mu, 1 if ignore_abstains else 1 - model.mu)
    joint = factors.prod(axis=1) * [0.7, 0.3]
    proba = model.predict_proba(L[:50], ignore_abstains)
    assert np.allclose(proba, joint / joint.sum(axis=1, keepdims=True))


def test_a_cell_is_a_vote_above_one_half():
    assert np.array_equal(fitted(np.where(L, 2, 0.5)).mu, fitted().mu)


def test_votes_in_snorkels_format_are_taken_where_they_fit_the_polarities():
    assert np.array_equal(fitted(as_votes(np.where(L, POLARITIES, -1))).mu, fitted().mu)
    with pytest.raises(InputError, match="Source 0 has votes that are not for its polarity"):
        fitted(as_votes(L))


def test_sampled_labels_follow_the_probabilities_and_the_seed():
    voter, matrix = Voter([0, 2, 2, 2]), [[1, 1, 1, 1]] * 4_000 + [[0, 0, 0, 0]]
    labels = voter.predict(matrix, strategy="probability", random_state=0)
    assert np.allclose(np.bincount(labels[:-1]) / 4_000, [0.25, 0, 0.75], atol=0.02)
    assert labels[-1] == -1
    assert np.array_equal(labels, voter.predict(matrix, "probability", random_state=0))
    with pytest.raises(InputError, match="strategy"):
        voter.predict(matrix, "mode")


@pytest.mark.parametrize("balance", [[0.9, 0.1], [0.001, 0.999], [0.2, 0.3, 0.5]])
def test_a_fitted_voter_reproduces_the_balance(balance):
    voter = Voter(POLARITIES, len(balance))
    voter.fit(L, balance)
    assert np.allclose(voter.predict_proba(L).mean(axis=0), balance)


def test_a_voter_weighs_cells_and_saves_without_a_fit(tmp_path):
    Voter(["ham", "spam", "spam"]).save(filepath=tmp_path / "voter")
    voter = Voter.load(filepath=tmp_path / "voter")
    assert voter.predict_proba([[2, 0.5, 1.5], [0, 0, 0]]).tolist() == [[0.5, 0.5], [0.5, 0.5]]


@pytest.mark.parametrize("options", [{"learning_rate": -1}, {"num_epochs": 1.5}, {"k": "high"}])
def test_bad_settings_are_named(options):
    with pytest.raises(InputError, match=f"^{next(iter(options))} must be"):
        fitted(**options)


def test_a_polarity_past_the_cardinality_is_refused():
    with pytest.raises(InputError, match="Polarity 1: 2 is not a class"):
        SnorkelModel([0, 2], cardinality=2)
