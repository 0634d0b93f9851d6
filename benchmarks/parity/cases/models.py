"""labeling.model."""

import numpy as np
from probe import case, error_of

A = np.array
RANDOM = np.random.default_rng(0)
SMALL = A([[0, 0, -1], [-1, 0, 1], [1, 1, -1], [1, 1, 0], [-1, -1, -1]])


def draw(rows, balance, precision, coverage):
    classes, shape = len(balance), (rows, len(precision))
    truth = RANDOM.choice(classes, (rows, 1), p=balance)
    wrong = (truth + RANDOM.integers(1, classes, shape)) % classes
    said = np.where(RANDOM.random(shape) < precision, truth, wrong)
    return np.where(RANDOM.random(shape) < coverage, said, -1), truth[:, 0]


BALANCE = [0.5, 0.3, 0.2]
L, TRUTH = draw(50_000, BALANCE, np.linspace(0.6, 0.9, 8), 0.7)
CROWD, _ = draw(200, [0.5, 0.5], np.full(300, 0.8), 1)


def fitted(lib, votes, cardinality=2, **options):
    model = lib.labeling.model.LabelModel(cardinality, verbose=False)
    assert model.fit(votes, progress_bar=False, **options) is None
    return model


@case
def baselines(lib):
    models = lib.labeling.model
    majority, by_class = models.MajorityLabelVoter(3), models.MajorityClassVoter(cardinality=3)
    by_class.fit(balance=A([0.4, 0.2, 0.4]))
    votes, metrics = L[:300], ["accuracy", "coverage", "f1_micro"]
    drawn = models.RandomVoter(3).predict_proba(votes)
    return [
        [voter.predict(votes, True, policy) for policy in ("abstain", "random")]
        for voter in (majority, by_class)
    ], [majority.score(votes, TRUTH[:300], metrics), drawn.shape, drawn.sum(axis=1)]


@case(tolerance=0.02)
def independent_sources(lib):
    """Where the model's assumption holds, both fits reach the same parameters."""
    model = fitted(lib, L, 3, class_balance=BALANCE, n_epochs=1_000, seed=1)
    table, weights = model.get_conditional_probs(), model.get_weights()
    return table, weights, model.score(L[:5_000], TRUTH[:5_000]), model.predict_proba(L[:10])


@case
def settings_and_files(lib):
    schedule = {"warmup_percentage": 0.2, "step_config": {"gamma": 0.5}}
    model = fitted(lib, SMALL, Y_dev=A([0, 1]), optimizer="adam", lr_scheduler_config=schedule)
    fitted(lib, SMALL).save("label_model.pkl")
    loaded = lib.labeling.model.LabelModel(verbose=False)
    loaded.load("label_model.pkl")
    config = model.train_config._replace(seed=0)
    found = model.warmup_steps, model.p, model.coverage, model.config, model.n, model.m
    return config, found, loaded.predict(SMALL[[0, 2]])


@case
def errors(lib):
    mistakes = [
        {"optimizer": "newton"},
        {"lr_scheduler": "cosine"},
        {"lr_scheduler_config": {"warmup_steps": 1}},
        {"prec_init": "high"},
        {"prec_init": A([0.7, 0.7])},
        {"class_balance": [0.0, 1.0]},
        {"class_balance": [1.0]},
        {"Y_dev": A([0, 0])},
    ]
    return [error_of(fitted, lib, SMALL, **mistake) for mistake in mistakes], [
        error_of(fitted, lib, SMALL + 1),
        error_of(lib.labeling.model.LabelModel, device="cuda:99"),
    ]


@case(tolerance=0.02)
def few_rows(lib):
    return fitted(lib, SMALL, seed=0).predict_proba(SMALL)


@case(differs="with another `seed`")
def seed(lib):
    return np.array_equal(*(fitted(lib, SMALL, seed=n).predict_proba(SMALL) for n in (1, 2)))


@case(differs="Hundreds of sources on a row")
def many_sources(lib):
    return error_of(fitted, lib, CROWD)


@case(differs="One or two sources")
def two_sources(lib):
    return error_of(fitted, lib, SMALL[:, :2])


@case(differs="A source that never votes")
def silent_source(lib):
    return np.isnan(fitted(lib, np.c_[SMALL, [-1] * 5]).get_weights())


@case(differs="A row with no vote")
def silent_row(lib):
    return fitted(lib, SMALL, class_balance=[0.7, 0.3]).predict(SMALL[-1:])


@case(differs="A vote of -2 or 0.9")
def bad_vote(lib):
    return error_of(lib.labeling.model.MajorityLabelVoter().predict, A([[0, -2, 1]]))


@case(differs="An unknown keyword")
def unknown_keyword(lib):
    return error_of(fitted, lib, SMALL, epochs=5)
