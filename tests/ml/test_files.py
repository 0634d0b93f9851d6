import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from freedive import ml, storage
from freedive.errors import InputError

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
CUSTOM = """
from pathlib import Path
from sklearn.naive_bayes import MultinomialNB
import quantgov

class Mine(MultinomialNB):
    def __setstate__(self, state):
        Path("ran").touch()
        super().__setstate__(state)

models = [quantgov.ml.CandidateModel("Mine", Mine(), {})]
"""


@pytest.mark.parametrize(
    "model",
    [
        *(candidate.model for candidate in ml.candidate_sets.classification),
        MultinomialNB(),
        SGDClassifier("log_loss"),
        CalibratedClassifierCV(LinearSVC(), cv=2),
    ],
)
@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_a_loaded_estimator_answers_as_before(model, task, fit, tasks, corpus, folder):
    estimator = fit(tasks[task], model)
    estimator.save("m")
    loaded = ml.Estimator.load("m")
    assert (loaded.task, list(loaded.pipeline.named_steps)) == (task, ["vectorizer", "model"])
    assert np.array_equal(
        loaded.predict_proba(corpus["text"]), estimator.predict_proba(corpus["text"])
    )


@pytest.mark.parametrize(
    "vectorizer",
    [
        None,
        TfidfVectorizer(ngram_range=(1, 2), stop_words="english"),
        HashingVectorizer(n_features=64),
    ],
)
def test_vectorizers_and_trainers_come_back(vectorizer, corpus, folder):
    trainers, vectorizer = ml.vectorize(corpus, vectorizer)
    trainers.save("trainers")
    ml.save_vectorizer(vectorizer, "vectorizer")
    index, vectors = ml.Trainers.load("trainers")
    assert index == trainers.index
    assert abs(vectors - ml.load_vectorizer("vectorizer").transform(corpus["text"])).max() < 1e-12


def test_a_class_of_ones_own_loads_only_when_trusted(fit, tasks, folder):
    (folder / "models.py").write_text(CUSTOM)
    fit(tasks["binary"], ml.utils.load_models("models.py")[0].model).save("m")
    with pytest.raises(InputError, match=r"--trust (\S+\.Mine)") as refusal:
        ml.Estimator.load("m", modeldefs="models.py")
    assert not (folder / "ran").exists()
    name = str(refusal.value).split("--trust ")[1].split()[0]
    with pytest.raises(InputError, match="--modeldefs"):
        ml.Estimator.load("m", trusted=[name])
    assert ml.Estimator.load("m", [name], "models.py").predict(["treaty"]).tolist() == [True]


def test_a_lambda_is_refused_when_saving(folder):
    with pytest.raises(InputError, match="lambda"):
        ml.save_vectorizer(CountVectorizer(analyzer=lambda text: [text]).fit(["a"]), "v")


def test_pickles_and_files_of_another_kind_are_refused(tasks, folder):
    (folder / "old").write_bytes(pickle.dumps([1]))
    joblib.dump(CountVectorizer(), "vectorizer")
    tasks["binary"].save("labels")
    for load, path, message in [
        (ml.Labels.load, "old", "pickle"),
        (ml.Estimator.load, "old", "pickle"),
        (ml.load_vectorizer, "vectorizer", "save_vectorizer"),
        (ml.Trainers.load, "labels", "holds 'labels'"),
    ]:
        with pytest.raises(InputError, match=message):
            load(path)


def trees(state):
    if isinstance(state, dict) and "tree" in state:
        yield state["tree"]
    elif isinstance(state, dict | list | tuple):
        for part in state.values() if isinstance(state, dict) else state:
            yield from trees(part)


@pytest.mark.parametrize(
    ("field", "value"), [("left_child", 0), ("right_child", 999), ("feature", -5), ("feature", 999)]
)
def test_a_tree_that_points_outside_itself_is_refused(field, value, fit, tasks, folder):
    fit(tasks["binary"], RandomForestClassifier(2)).save("m")
    state = storage.load("m", "estimator", dict)
    next(trees(state))["nodes"][field][0] = value
    storage.save("m", "estimator", state)
    with pytest.raises(InputError, match="damaged"):
        ml.Estimator.load("m")


def test_trainers_that_point_outside_their_matrix_are_refused(trainers, folder):
    trainers.vectors.indices[0] = 10**6
    trainers.save("trainers")
    with pytest.raises(InputError, match="damaged"):
        ml.Trainers.load("trainers")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_the_first_formats_files_open():
    index = (("food", "1"), ("tax", "2"), ("tax", "3"))
    labels = ml.Labels.load(FIXTURES / "labels.freedive")
    assert (*labels, labels.task) == (index, ("is_food",), (True, False, None), "binary")
    trainers = ml.Trainers.load(FIXTURES / "trainers.freedive")
    assert trainers.index == index
    assert trainers.vectors.toarray().tolist() == [[0, 1, 2], [1, 0, 0], [1, 1, 0]]
    vectorizer = ml.load_vectorizer(FIXTURES / "vectorizer.freedive")
    assert vectorizer.transform(["Milk and duty"]).toarray().tolist() == [[1, 0, 1]]
    for name, expected in {
        "estimator": [0.5855, 0.4011],
        "estimator-forest": [0.3333, 0.0],
    }.items():
        estimator = ml.Estimator.load(FIXTURES / f"{name}.freedive")
        assert estimator.predict_proba(["milk", "duty"])[:, 1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("column", [-1, 10**9, 1])
def test_a_vocabulary_with_a_column_out_of_place_is_refused(column, fit, tasks, folder):
    estimator = fit(tasks["multiclass"], MultinomialNB())
    vocabulary = estimator.pipeline["vectorizer"].vocabulary_
    vocabulary[min(vocabulary, key=vocabulary.get)] = column
    estimator.save("m")
    with pytest.raises(InputError, match="damaged"):
        ml.Estimator.load("m")
