"""What holds for every label model. Votes are written in Snorkel's format and adapted."""

import copy
import pickle
import random
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.base import clone

from freedive import models, storage
from freedive.errors import InputError


@dataclass(frozen=True)
class Kind:
    """A label model, and how to hand it a matrix of classes."""

    name: str
    options: tuple = ()

    @property
    def polar(self):
        return self.name in ("SnorkelModel", "Voter")

    def adapt(self, L, classes=3):
        L = np.asarray(L)
        if not self.polar:
            return L
        return (
            (L[:, :, None] == np.arange(classes)).reshape(len(L), L.shape[1] * classes).view("i1")
        )

    def new(self, sources, classes=3):
        if self.polar:
            return getattr(models, self.name)(np.tile(range(classes), sources), classes)
        seeded = {"random_state": 0} if self.name == "RandomVoter" else {}
        return getattr(models, self.name)(classes, **seeded)

    def fit(self, model, matrix, **options):
        if self.name == "MajorityClassVoter":
            matrix = np.arange(1, model.cardinality + 1)
        model.fit(matrix, **dict(self.options), **options)
        return model

    def fitted(self, L, classes=3):
        return self.fit(self.new(np.shape(L)[1], classes), self.adapt(L, classes))

    def proba(self, L, classes=3):
        return self.fitted(L, classes).predict_proba(self.adapt(L, classes))


LEARNING = [
    Kind("ConsensusModel"),
    Kind("LabelModel"),
    Kind("LabelModel", (("n_epochs", 20),)),
    Kind("SnorkelModel"),
    Kind("Voter"),
]
VOTING = [*LEARNING, Kind("MajorityLabelVoter")]
ALL = [*VOTING, Kind("MajorityClassVoter"), Kind("RandomVoter")]
EVERY = [*ALL, Kind("MultilabelModel")]  # whose rows need not sum to one


def each(kinds):
    ids = [kind.name + "-stepwise" * bool(kind.options) for kind in kinds]
    return pytest.mark.parametrize("kind", kinds, ids=ids)


def draw(rows=400, sources=5, classes=3, coverage=0.6, precision=0.8, seed=0):
    generator = np.random.default_rng(seed)
    truth, shape = generator.integers(classes, size=(rows, 1)), (rows, sources)
    wrong = (truth + generator.integers(1, classes, shape)) % classes
    L = np.where(generator.random(shape) < precision, truth, wrong)
    return np.where(generator.random(shape) < coverage, L, -1), truth[:, 0]


def assert_distributions(proba, rows, classes):
    assert type(proba) is np.ndarray
    assert proba.shape == (rows, classes)
    assert (proba >= 0).all()
    assert np.allclose(proba.sum(axis=1), 1)


L, TRUTH = draw(precision=np.linspace(0.6, 0.9, 5))


@each(ALL)
@settings(max_examples=20)
@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-1, 2)))
def test_any_votes_give_distributions(kind, matrix):
    assert_distributions(kind.proba(matrix), len(matrix), 3)


@each(ALL)
@pytest.mark.parametrize("rows", [0, 1, 2, 3])
def test_results_have_their_shape_for_any_number_of_rows(kind, rows):
    model, matrix = kind.fitted(L), kind.adapt(L[:rows])
    assert_distributions(model.predict_proba(matrix), rows, 3)
    assert model.predict(matrix).shape == (rows,)
    assert model.predict(matrix).dtype.kind == "i"


@each([*VOTING, EVERY[-1]])
def test_the_order_of_rows_sources_and_classes_is_irrelevant(kind):
    proba = kind.proba(L)
    assert np.allclose(kind.proba(L[::-1])[::-1], proba, atol=1e-3)
    assert np.allclose(kind.proba(L[:, ::-1]), proba, atol=1e-3)
    assert np.allclose(kind.proba(np.array([2, 0, 1, -1])[L])[:, [2, 0, 1]], proba, atol=1e-3)


@each([*VOTING, EVERY[-1]])
def test_a_row_is_labelled_the_same_in_any_batch(kind):
    model = kind.fitted(L)
    whole = model.predict_proba(kind.adapt(L))
    for rows in (slice(0, 1), slice(5, 9)):
        assert np.allclose(model.predict_proba(kind.adapt(L[rows])), whole[rows])


@each(EVERY)
def test_a_refit_equals_a_fresh_fit(kind):
    model = kind.fit(kind.fitted(draw(seed=1, coverage=0.2)[0]), kind.adapt(L))
    assert np.array_equal(model.predict_proba(kind.adapt(L)), kind.proba(L))


@each(EVERY)
def test_a_failed_fit_leaves_the_model_as_it_was(kind):
    model = kind.fitted(L)
    with pytest.raises(InputError):
        model.fit(kind.adapt(L) - 3)
    assert np.array_equal(model.predict_proba(kind.adapt(L)), kind.proba(L))


@each(EVERY)
def test_the_input_and_global_random_state_are_left_alone(kind):
    torch = pytest.importorskip("torch")

    def states():
        numpy_state = np.random.get_state()  # noqa: NPY002
        return pickle.dumps((random.getstate(), numpy_state, torch.get_rng_state().numpy()))

    matrix, before = kind.adapt(L).copy(), states()
    kind.fit(kind.new(5), matrix).predict(matrix)
    assert states() == before
    assert np.array_equal(matrix, kind.adapt(L))


@each(EVERY)
def test_saving_and_copying_keep_the_predictions(kind, tmp_path):
    model, path = kind.fitted(L), tmp_path / "label_model.pkl"
    model.save(str(path))
    replaced = kind.new(1, classes=2)
    replaced.load(path)
    copies = (
        type(model).load(path),
        replaced,
        copy.deepcopy(model),
        pickle.loads(pickle.dumps(model)),
    )
    for copied in copies:
        assert np.array_equal(copied.predict_proba(kind.adapt(L)), kind.proba(L))


@each(EVERY)
def test_a_clone_has_the_arguments_and_fits_alike(kind):
    model = kind.fitted(L)
    twin = clone(model)
    assert type(twin) is type(model) and repr(twin.get_params()) == repr(model.get_params())
    assert np.array_equal(kind.fit(twin, kind.adapt(L)).predict_proba(kind.adapt(L)), kind.proba(L))


def test_set_params_changes_the_next_fit():
    model = models.ConsensusModel(3).set_params(class_balance=[1, 1, 2])
    assert model.fit(L).class_balance_.tolist() == [0.25, 0.25, 0.5]
    with pytest.raises(TypeError, match="balanse"):
        model.set_params(balanse=None)


@each(EVERY)
def test_a_pickle_another_model_and_an_altered_file_are_refused(kind, tmp_path):
    model, path = kind.fitted(L), tmp_path / "model"
    path.write_bytes(pickle.dumps(model))
    with pytest.raises(InputError, match="pickle"):
        model.load(path)
    storage.save(path, "Other", model.to_state())
    with pytest.raises(InputError, match="Other"):
        model.load(path)

    def shorten(value):
        if isinstance(value, dict):
            return {key: shorten(item) for key, item in value.items()}
        return value[:1] * 100 if isinstance(value, np.ndarray) and value.ndim else value

    storage.save(path, kind.name, shorten(model.to_state()))
    with pytest.raises(InputError):
        model.load(path)
    assert np.array_equal(model.predict_proba(kind.adapt(L)), kind.proba(L))


@each(VOTING)
def test_score_counts_the_rows_that_have_a_prediction_and_a_truth(kind):
    model, truth = kind.fitted(L), [None, *TRUTH[1:]]
    labels = model.predict(kind.adapt(L))[1:]
    scores = model.score(kind.adapt(L), truth, metrics=["accuracy"])
    assert scores == pytest.approx({"accuracy": (labels == TRUTH[1:])[labels >= 0].mean()})
    with pytest.raises(InputError, match="Y has 399 labels"):
        model.score(kind.adapt(L), TRUTH[1:])


@each(VOTING)
@pytest.mark.parametrize("sources", [100, 400])
def test_hundreds_of_sources_that_always_vote_are_fitted(kind, sources):
    matrix, truth = draw(300, sources, classes=2, coverage=1)
    proba = kind.proba(matrix, 2)
    assert_distributions(proba, 300, 2)
    assert (proba.argmax(axis=1) == truth).mean() > 0.9


@each([kind for kind in VOTING if not kind.options])
def test_many_sources_and_classes_need_little_memory(kind):
    matrix, truth = draw(1_000, 1_200, classes=56, coverage=0.03)
    matrix, model = kind.adapt(matrix, 56), kind.new(1_200, 56)
    options = {"num_epochs": 5} if kind.name == "SnorkelModel" else {}
    tracemalloc.start()
    try:
        labels = kind.fit(model, matrix, **options).predict(matrix)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 400e6
    assert (labels == truth).mean() > 0.95


@each(VOTING)
@pytest.mark.parametrize("sources", [1, 2])
def test_one_or_two_sources_are_enough(kind, sources):
    matrix, _ = draw(sources=sources, classes=2, coverage=0.5)
    labels = kind.fitted(matrix, 2).predict(kind.adapt([[0] * sources, [1] * sources], 2))
    assert labels.tolist() == [0, 1]


def test_a_source_that_never_votes_has_no_known_precision():
    matrix = np.c_[L, np.full(len(L), -1)]
    reported = (
        Kind("LabelModel").fitted(matrix).get_weights(),
        LEARNING[0].fitted(matrix).precision_,
    )
    for precision in reported:
        assert np.isnan(precision).tolist() == [False] * 5 + [True]


def test_the_seed_changes_no_label():
    for fit in (
        lambda seed: Kind("LabelModel").fit(models.LabelModel(3), L, seed=seed, n_epochs=50),
        lambda seed: LEARNING[0].fit(models.ConsensusModel(3, random_state=seed), L),
    ):
        assert np.array_equal(fit(1).predict(L), fit(2).predict(L))


@each(ALL)
def test_a_row_with_no_vote_gets_no_label_unless_votes_are_ignored(kind):
    skewed = np.where((TRUTH == 0)[:, None] | (np.arange(len(L)) % 4 == 0)[:, None], L, 0)
    (label,) = kind.fitted(skewed).predict(kind.adapt([[-1] * 5]))
    assert (label == -1) == (kind in VOTING)


@each([kind for kind in ALL if not kind.polar])
@pytest.mark.parametrize("value", [7, -2, 0.9])
def test_a_vote_that_is_no_class_is_named(kind, value):
    frame = pd.DataFrame({"first": [0, 1, 0], "second": [1, 0, value]})
    with pytest.raises(InputError, match=f"'second', row 2: {value} "):
        kind.fit(kind.new(2, 2), frame).predict(frame)


@each([kind for kind in ALL if kind.polar])
def test_a_multipolar_matrix_is_refused_with_the_converters_name(kind):
    model = kind.fitted([[0], [1]], 2)
    for call in (model.fit, model.predict, model.predict_proba):
        with pytest.raises(InputError, match=r"flippers.*Snorkel.*multipolar_to_monopolar"):
            call([[0, -1], [1, 1]])


@each([*LEARNING, EVERY[-1]])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_are_matched_by_name(kind, frame, tmp_path):
    columns = {f"rule {j}": column for j, column in enumerate(kind.adapt(L).T)}
    kind.fit(kind.new(5), frame(columns)).save(tmp_path / "model")
    model = kind.new(5).load(tmp_path / "model")
    shuffled = frame({name: columns[name] for name in np.roll(list(columns), 2).tolist()})
    assert np.allclose(model.predict_proba(shuffled), kind.proba(L))
    assert np.array_equal(model.predict(shuffled), model.predict(kind.adapt(L)))
    columns["stranger"] = columns.pop("rule 0")
    with pytest.raises(InputError, match="stranger"):
        model.predict(frame(columns))
    with pytest.raises(InputError, match="4 sources"):
        model.predict(kind.adapt(L)[:, :4])


@each([kind for kind in VOTING if not kind.polar])
def test_class_names_keep_the_numbers_of_the_fit(kind):
    named = np.array(["cat", "dog", "fox", None])[L]
    model = kind.fit(kind.new(5), named)
    assert model.predict([["fox"] * 5]).tolist() == [2]
    assert model.score(named, np.array(["cat", "dog", "fox"])[TRUTH]) == model.score(L, TRUTH)


@each(EVERY)
@pytest.mark.parametrize("form", [np.ndarray.tolist, pd.DataFrame, pl.DataFrame, sp.csr_matrix])
def test_lists_frames_and_sparse_matrices_are_accepted(kind, form):
    matrix = form(kind.adapt(L) + (form is sp.csr_matrix and not kind.polar))
    assert np.allclose(kind.fit(kind.new(5), matrix).predict_proba(matrix), kind.proba(L))


@each(EVERY)
def test_an_unknown_keyword_is_refused(kind):
    with pytest.raises(TypeError, match="learning_rte"):
        kind.fit(kind.new(5), kind.adapt(L), learning_rte=0.1)


@each([kind for kind in LEARNING if kind.name != "Voter"] + [ALL[-2], EVERY[-1]])
def test_predicting_before_a_fit_is_refused(kind):
    with pytest.raises(InputError, match="not fitted"):
        kind.new(5).predict(kind.adapt(L))


def with_balance(name, balance):
    kind, matrix = Kind(name), draw(classes=2)[0]
    matrix, model = kind.adapt(matrix, 2), kind.new(5, 2)
    if name == "ConsensusModel":
        model = kind.fit(models.ConsensusModel(2, class_balance=balance), matrix)
    elif name == "SnorkelModel":
        model = kind.fit(models.SnorkelModel(model.polarities, 2, balance), matrix)
    elif name == "MajorityClassVoter":
        model.fit(balance)
    else:
        model.fit(matrix, **{"class_balances" if kind.polar else "class_balance": balance})
    return model.predict_proba(matrix)


@pytest.mark.parametrize(
    "name", ["ConsensusModel", "LabelModel", "SnorkelModel", "Voter", "MajorityClassVoter"]
)
def test_a_class_balance_is_normalised_and_checked(name):
    expected = with_balance(name, [0.7, 0.3])
    for balance in ([7, 3], (0.7, 0.3), np.array([70, 30]), {1: 3, 0: 7}, pd.Series({1: 3, 0: 7})):
        assert np.allclose(with_balance(name, balance), expected)
    for balance in ([1, 1, 1], [1, -1], [0, 0], [1, np.nan], "even"):
        with pytest.raises(InputError, match="balance"):
            with_balance(name, balance)


@each([kind for kind in VOTING if not kind.polar])
def test_a_later_long_table_may_leave_sources_out(kind):
    def long(matrix):
        rows, sources = np.nonzero(matrix >= 0)
        return pd.DataFrame({"row": rows, "source": sources, "label": matrix[rows, sources]})

    model, later = kind.fit(kind.new(5), long(L)), np.array([[-1, 2, -1, 0, -1]])
    assert np.array_equal(model.predict_proba(long(later)), model.predict_proba(later))
