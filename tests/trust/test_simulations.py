"""In 500 seeded draws, the intervals and the guarantee hold as often as they say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from freedive.trust import Calibration, Draw, Guarantee, Sums, estimate_shares, sampling_units

DRAWS, ROWS = 500, 20_000
MODELS = {  # the probability that a row with the class gets, and that one without it gets
    "good": (0.8, 0.02),
    "misses half": (0.45, 0.0),
    "too eager": (0.95, 0.2),
    "blind": (0.0, 0.0),
    "sure and wrong": (0.1, 0.6),
}


def population(random, share, model, documents=ROWS):
    """Return the truth and the probabilities. The rows of a document are nearly all alike."""
    unit = np.arange(ROWS) * documents // ROWS
    own = np.where(random.random(ROWS) < 0.9, unit, random.integers(documents, size=ROWS))
    truth = (random.random(documents) < share)[own]
    said = random.random(documents)[own] < np.where(truth, *MODELS[model])
    return truth, np.where(said, random.uniform(0.7, 1, ROWS), random.uniform(0, 0.01, ROWS)), unit


def coverage(truth, proba, weights, draws):
    sums = Sums(
        ROWS, weights.sum(), weights @ weights, np.r_[weights @ proba], np.r_[weights @ proba**2]
    )
    real, held = np.average(truth, weights=weights), 0
    for rows, units in draws:
        _, low, high = estimate_shares(
            sums, Draw(weights[rows], (truth - proba)[rows, None], units)
        )
        held += low[0] <= real <= high[0]
    return held / DRAWS


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("share", [0.01, 0.05, 0.3])
@pytest.mark.parametrize(
    ("size", "spread"), [(200, 0), (1_000, 0), (15, 0), (3, 0), (200, 1.0), (30, 1.0)]
)
def test_intervals_hold_for_rare_classes_small_groups_and_weights(model, share, size, spread):
    random = np.random.default_rng(1)
    truth, proba, _ = population(random, share, model)
    draws = ((random.choice(ROWS, size, replace=False), np.arange(size)) for _ in range(DRAWS))
    assert coverage(truth, proba, random.lognormal(0, spread, ROWS), draws) >= 0.93


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("share", [0.05, 0.3])
@pytest.mark.parametrize(("whole", "documents"), [(True, 2_000), (False, 2_000), (False, 50)])
def test_intervals_hold_on_passages_however_they_are_drawn(model, share, whole, documents):
    random = np.random.default_rng(2)
    truth, proba, unit = population(random, share, model, documents)

    def draw():
        picked = np.zeros(documents if whole else ROWS, bool)
        picked[random.choice(len(picked), 30 if whole else 300, replace=False)] = True
        drawn = picked[unit] if whole else picked
        return np.flatnonzero(drawn), sampling_units(unit, np.ones(ROWS), drawn)

    assert coverage(truth, proba, np.ones(ROWS), (draw() for _ in range(DRAWS))) >= 0.93


@pytest.mark.parametrize("size", [30, 200, 1_000])
@pytest.mark.parametrize("together", [1, 10])
@pytest.mark.parametrize(("worst", "best"), [(0.89, 0.89), (0.5, 1), (0.8, 0.97), (1, 0.7)])
def test_the_guarantee_fails_at_most_one_time_in_ten(size, together, worst, best):
    random = np.random.default_rng(3)
    confidence = random.random(ROWS)
    right = random.random(ROWS) < worst + (best - worst) * confidence
    failed = 0
    for _ in range(DRAWS):
        rows = random.choice(ROWS, size, replace=False).repeat(together)
        found = Guarantee.find(0.9, confidence[rows], right[rows], np.arange(size).repeat(together))
        failed += found.threshold is not None and right[found.marks(confidence)].mean() < 0.9
    assert failed / DRAWS <= 0.1


def test_good_labels_are_sure_and_too_few_say_how_many_more():
    def find(size):
        return Guarantee.find(0.95, np.linspace(1, 0.5, size), np.ones(size, bool), np.arange(size))

    assert (find(45).threshold, find(44).threshold) == (0.5, None)
    assert find(30 + find(30).more).threshold == 0.5
    assert find(0).more == 50
    assert (
        Guarantee.find(0.95, np.linspace(1, 0, 200), np.arange(200) % 2 == 0, np.arange(200)).more
        is None
    )


@given(st.integers(2, 6), st.floats(0.2, 4), st.floats(-4, 4))
def test_calibration_keeps_the_label_the_order_and_the_sum(k, slope, shift):
    proba = np.random.default_rng(k).dirichlet([0.5] * k, 50)
    after = Calibration(slope, shift).apply(proba)
    np.testing.assert_allclose(after.sum(axis=1), 1, atol=1e-6)
    rows, best = np.arange(50), proba.argmax(axis=1)
    assert (after[rows, best] >= after.max(axis=1) - 1e-9).all()
    assert (np.diff(after.max(axis=1)[proba.max(axis=1).argsort()]) >= -1e-9).all()


def test_calibration_finds_how_often_sure_labels_are_right():
    random = np.random.default_rng(0)
    proba = np.tile([0.95, 0.05], (1_000, 1))
    found = Calibration.fit(proba, 1 * (random.random(1_000) > 0.72), 1_000)
    assert found.apply(proba)[0, 0] == pytest.approx(0.72, abs=0.03)
