"""`ConsensusModel` on drawn corpora whose true labels and class shares are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from freedive import InputError
from freedive.features import vectorize
from freedive.models import ConsensusModel


def corpus(shares=(1, 1, 1), rows=2000, signal=0.15, recall=0.35, noise=0.1, seed=1):
    """Return the votes of two rules a class, texts with a share of class words, and the truth."""
    rng, k = np.random.default_rng(seed), len(shares)
    truth = rng.choice(k, rows, p=np.divide(shares, sum(shares)))
    common, own = rng.zipf(1.3, (rows, 20)) % 1000, rng.integers(30, size=(rows, 20))
    words = np.where(rng.random(own.shape) < signal, 1000 + 30 * truth[:, None] + own, common)
    labels = np.repeat(np.arange(k), 2)
    chance = np.where(truth[:, None] == labels, recall, noise / (k - 1))
    votes = np.where(rng.random(chance.shape) < chance, labels, -1)
    return votes, [" ".join(f"w{word}" for word in row) for row in words], truth


def accuracy(proba, truth):
    return (proba.argmax(axis=1) == truth).mean()


def majority(votes, truth):
    counts = np.column_stack([(votes == c).sum(axis=1) for c in range(truth.max() + 1)])
    top = counts == counts.max(axis=1, keepdims=True)
    return (top[np.arange(len(truth)), truth] / top.sum(axis=1)).mean()


def gold_on(rows, truth):
    return np.where(np.isin(np.arange(len(truth)), rows), truth, -1)


@pytest.mark.parametrize(
    ("shares", "rows", "least"),
    [
        ([1, 1, 1], 2000, 0.9),
        ([36, 1, 1, 1, 1], 3000, 0.93),
        ([1] * 50, 4000, 0.85),
        ([1, 2], 200, 0.75),
    ],
    ids=["even", "one class has 90%", "50 classes", "200 rows"],
)
def test_the_text_labels_rows_that_the_rules_miss(shares, rows, least):
    votes, texts, truth = corpus(shares, rows)
    model = ConsensusModel()
    found = accuracy(model.fit_predict_proba(votes, texts), truth)
    assert found > max(least, majority(votes, truth) + 0.05)
    assert abs(model.class_balance_.max() - max(shares) / sum(shares)) < 0.18


def test_a_text_that_says_nothing_does_no_harm():
    votes, texts, truth = corpus(signal=0)
    proba = ConsensusModel().fit_predict_proba(votes, texts)
    assert accuracy(proba, truth) > majority(votes, truth) - 0.03
    assert proba[(votes < 0).all(axis=1)].max(axis=1).mean() < 0.5


def test_features_work_alone_and_in_any_units():
    votes, _, truth = corpus()
    features = np.eye(3)[truth] + np.random.default_rng(2).normal(0, 0.4, (len(truth), 3))
    proba = ConsensusModel().fit_predict_proba(votes, features=features)
    assert accuracy(proba, truth) > 0.9
    moved = np.c_[features * [1e6, 1, 1e-6] + [0, 1e3, 0]]
    model = ConsensusModel().fit(votes, features=moved)
    np.testing.assert_allclose(model.predict_proba(votes, features=moved), proba, atol=0.02)


@pytest.mark.parametrize("with_gold", [False, True])
def test_a_saved_model_labels_new_rows_and_explains_them(with_gold, tmp_path):
    votes, texts, truth = corpus()
    gold = gold_on(range(100), truth) if with_gold else None
    model = ConsensusModel().fit(votes, texts, gold=gold)
    model.save(tmp_path / "model")
    votes, texts, truth = corpus(seed=2)
    proba = ConsensusModel.load(tmp_path / "model").predict_proba(votes, texts)
    assert accuracy(proba, truth) > 0.9
    np.testing.assert_array_equal(proba, model.predict_proba(votes, texts))
    parts = model.explain(votes, texts)
    np.testing.assert_allclose(softmax(parts.logits, axis=1), proba, atol=1e-5)
    assert np.array_equal([parts.row, parts.source], np.nonzero(votes >= 0))


def test_the_order_of_the_rows_is_irrelevant():
    votes, texts, _ = corpus()
    backward = ConsensusModel().fit_predict_proba(votes[::-1], texts[::-1])[::-1]
    np.testing.assert_allclose(
        ConsensusModel().fit_predict_proba(votes, texts), backward, atol=0.01
    )


def test_rules_for_one_class_work_with_a_default():
    votes, texts, truth = corpus([4, 1], noise=0.01)
    proba = ConsensusModel(2, default_class=0).fit_predict_proba(votes[:, 2:], texts)
    assert accuracy(proba, truth) > 0.92


def test_a_precise_rule_for_a_rare_class_outweighs_a_weak_text():
    votes, texts, truth = corpus([30, 1], 4000, signal=0.01, noise=0.001)
    proba = ConsensusModel(2, default_class=0).fit_predict_proba(votes[:, 2:], texts)
    fired = (votes[:, 2:] >= 0).any(axis=1)
    assert accuracy(proba[fired], truth[fired]) > 0.85 and accuracy(proba, truth) > 0.98


def test_gold_overrules_a_wrong_rule_and_is_scored_unseen():
    votes, texts, truth = corpus(signal=0.03)
    votes[:, 0] = np.where((truth == 1) & (np.arange(len(truth)) % 3 > 0), 0, -1)
    model, gold = ConsensusModel(), gold_on(range(150), truth)
    before = accuracy(model.fit_predict_proba(votes, texts)[150:], truth[150:])
    proba = model.fit_predict_proba(votes, texts, gold=gold)
    after = accuracy(proba[150:], truth[150:])
    assert after > before + 0.05 and model.precision_[0] < 0.2
    assert (proba[np.arange(150), truth[:150]] == 1).all()
    assert abs(accuracy(model.gold_proba_, truth[:150]) - after) < 0.1


def test_gold_that_was_chosen_for_its_class_leaves_the_balance():
    votes, texts, truth = corpus([1, 1], signal=0.05)
    gold = gold_on([*range(40), *np.flatnonzero(truth == 1)[-100:]], truth)
    model = ConsensusModel().fit(votes, texts, gold=gold, gold_random=np.arange(len(gold)) < 40)
    assert abs(model.class_balance_[1] - 0.5) < 0.1


def test_hard_gold_corrects_the_balance():
    votes, texts, truth = corpus([6, 1], signal=0.02, noise=0.3)
    plain = ConsensusModel()
    doubt = plain.fit_predict_proba(votes, texts).min(axis=1)
    gold = gold_on(np.argsort(-doubt)[:800:8], truth)
    model = ConsensusModel().fit(
        votes, texts, gold=gold, gold_random=gold < -1, gold_hard=gold >= 0
    )
    assert abs(model.class_balance_[1] - 1 / 7) < abs(plain.class_balance_[1] - 1 / 7) / 2


def test_a_stated_balance_helps_where_the_rules_are_skewed():
    votes, texts, truth = corpus([6, 1], signal=0.02, noise=0.3)
    guessed = ConsensusModel().fit_predict_proba(votes, texts)
    stated = ConsensusModel(class_balance=[6, 1]).fit_predict_proba(votes, texts)
    assert accuracy(stated, truth) > accuracy(guessed, truth) + 0.03


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"texts": ["a"]}, "texts has 1 rows, and the votes have 3"),
        ({"texts": ["a", 7, "b"]}, "row 1 is 7"),
        ({"features": [[0], [np.inf], [1]]}, "inf in row 1"),
        ({"gold": [0, 5, -1]}, "5"),
        ({"weights": [1, 0, 1]}, "0 in row 1"),
        ({"gold_hard": [1, 2, 0]}, "2 in row 1"),
    ],
)
def test_bad_input_is_named_and_leaves_the_model(given, message):
    votes, texts = [[0, -1], [-1, 1], [0, 1]], ["a b", "b c", "a c"]
    model = ConsensusModel().fit(votes, texts)
    before = model.predict_proba(votes, texts)
    with pytest.raises(InputError, match=message):
        model.fit(votes, **given)
    np.testing.assert_array_equal(model.predict_proba(votes, texts), before)


def test_predicting_needs_what_the_fit_had():
    votes, texts, _ = corpus(rows=50)
    model = ConsensusModel().fit(votes, texts)
    with pytest.raises(InputError, match="needs texts="):
        model.predict_proba(votes)
    with pytest.raises(InputError, match="another text space"):
        model.predict_proba(votes[:9], vectorize(texts[:9]))


ROW = st.tuples(
    st.lists(st.integers(-1, 2), min_size=3, max_size=3),
    st.text("ab é猫!", max_size=8),
    st.integers(-1, 2),
    st.floats(-9, 9),
)


@settings(max_examples=150)
@given(st.lists(ROW, min_size=1, max_size=12), st.booleans(), st.booleans())
def test_any_input_gives_distributions(rows, with_gold, with_features):
    votes, texts, gold, feature = map(list, zip(*rows, strict=True))
    features = np.c_[feature] if with_features else None
    model = ConsensusModel(3)
    fitted = model.fit_predict_proba(votes, texts, features, gold if with_gold else None)
    for proba in (fitted, model.predict_proba(votes, texts, features)):
        np.testing.assert_allclose(proba.sum(axis=1), 1, atol=1e-5)


def test_features_leave_small_classes_small():
    votes, _, truth = corpus([16, 16, 1, 1], recall=0.1, noise=0.005)
    rng = np.random.default_rng(0)
    features = 0.6 * rng.normal(size=(4, 30))[truth] + rng.normal(size=(len(truth), 30))
    labels = ConsensusModel().fit_predict_proba(votes, features=features).argmax(axis=1)
    assert (labels >= 2).mean() < 1.5 * (truth >= 2).mean()
