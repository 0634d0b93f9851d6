import io
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import Pipeline

from freedive import ml
from freedive.errors import InputError
from freedive.ml.candidates import configure
from freedive.ml.config import format_config, get_model
from freedive.ml.scoring import deal_folds

BAYES = [ml.CandidateModel("Bayes", MultinomialNB(), {"alpha": np.array([0.1, 1])})]


def test_the_results_and_the_suggestion(trainers, tasks):
    results, suggestion = io.StringIO(), io.StringIO()
    ml.evaluate(BAYES, trainers, tasks["binary"], 2, "f1", results, suggestion)
    assert results.getvalue().splitlines()[0] == (
        "model,mean_test_score,std_test_score,mean_fit_time,std_fit_time,mean_score_time,"
        "std_score_time,param_alpha,split0_test_score,split1_test_score,params"
    )
    assert pd.read_csv(io.StringIO(results.getvalue()))["mean_test_score"].tolist() == [1, 1]
    assert suggestion.getvalue() == "[Model]\nname = Bayes\n\n[Parameters]\nalpha = 0.1\n\n"


def test_shared_steps_and_growing_forests_score_as_a_plain_search_does():
    rng = np.random.default_rng(0)
    X = sp.csr_matrix(rng.poisson(1, (90, 12)))
    labels = ml.Labels(range(90), "x", (X[:, 0].toarray().ravel() + rng.normal(size=90) > 1))
    grid = {
        "tfidf__use_idf": [True, False],
        "rf__max_depth": [2, None],
        "rf__n_estimators": [2, 5, 3],
    }
    forest = ml.candidate_sets.classification[0]._replace(parameters=grid)
    ours = ml.evaluate([forest], ml.Trainers(range(90), X), labels, 3)
    folds = PredefinedSplit(deal_folds(labels.target, 3))
    plain = GridSearchCV(configure(forest, {}), grid, scoring="f1", cv=folds).fit(X, labels.labels)
    assert ours["mean_test_score"].to_numpy() == pytest.approx(plain.cv_results_["mean_test_score"])


def test_folds_are_stratified_and_the_same_every_time():
    target = ml.Labels(range(50), "x", [1] * 5 + [0] * 45).target
    assert sorted(deal_folds(target, 5)[:5]) == [0, 1, 2, 3, 4]
    assert (deal_folds(target, 5) == deal_folds(target, 5)).all()


def test_held_out_rows_bring_no_terms_of_their_own():
    class Peeker(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.classes_ = np.unique(y)
            return self

        def predict(self, X):
            return (X.getnnz(axis=1) > 0).astype(int)

    trainers, labels = ml.Trainers(range(8), sp.eye(8)), ml.Labels(range(8), "x", [0, 1] * 4)
    results = ml.evaluate([ml.CandidateModel("p", Peeker(), {})], trainers, labels, 2, "recall")
    assert results["mean_test_score"].tolist() == [0]


@pytest.mark.parametrize("scoring", ["f1", "accuracy", "f1_micro", "precision", "roc_auc"])
def test_the_score_suits_the_task(scoring, corpus, trainers, tasks):
    numbers = ml.Labels(corpus["id"], "topic", corpus["topic"].rank("dense"))
    words = ml.Labels(corpus["id"], "u", np.where(corpus["urgent"], "on", "off"), positive="off")
    for labels in (numbers, words, tasks["multiclass"], tasks["multilabel"]):
        assert ml.evaluate(BAYES, trainers, labels, 3, scoring)["mean_test_score"].max() > 0.8


@pytest.mark.parametrize("task", ["multilabel", "both"])
def test_both_starter_sets_take_several_labels(task, trainers, tasks):
    for forest, logit in (
        ml.candidate_sets.classification,
        ml.candidate_sets.multilabel_classification,
    ):
        models = [forest._replace(parameters={"rf__n_estimators": [10]}), logit]
        results = ml.evaluate(models, trainers, tasks[task], 2)
        assert results.groupby("model")["mean_test_score"].max().min() > 0.9


def test_a_setting_that_fails_is_reported_and_the_others_go_on(trainers, tasks, caplog):
    models = [ml.CandidateModel("Bayes", MultinomialNB(), {"alpha": [-1, 1]})]
    results = ml.evaluate(models, trainers, tasks["binary"])
    assert results["mean_test_score"].isna().tolist() == [True, False]
    assert "'alpha': -1" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
        ({"folds": 1}, "folds must be"),
        ({"modeldefs": [BAYES[0]._replace(parameters={"alpa": [1]})]}, "Did you mean 'alpha'"),
        ({"modeldefs": [BAYES[0]._replace(parameters={"alpha": [-1]})]}, "No candidate"),
        ({"modeldefs": BAYES * 2}, "several candidates named 'Bayes'"),
        ({"suggestion_file": "results"}, "cannot both"),
    ],
)
def test_a_mistake_leaves_the_outputs_alone(change, message, trainers, tasks, folder):
    (folder / "results").write_text("earlier")
    given = {"modeldefs": BAYES, "trainers": trainers, "labels": tasks["binary"]}
    with pytest.raises(InputError, match=message):
        ml.evaluate(**given | {"results_file": "results", "suggestion_file": "cfg"} | change)
    assert [(file.name, file.read_text()) for file in folder.iterdir()] == [("results", "earlier")]


@pytest.mark.parametrize(
    "value",
    [None, False, 3, 1e-4, float("inf"), "balanced", "7", "None", "5% ; a", (1, 2), {"a": 2}],
)
def test_a_config_value_keeps_its_type(value):
    config = io.StringIO(format_config("L", {"class_weight": value}))
    found = get_model([ml.CandidateModel("L", LogisticRegression(), {})], config).class_weight
    assert (found, type(found)) == (value, type(value))


def test_a_whole_step_can_win(trainers, tasks):
    pipeline = Pipeline((("tfidf", TfidfTransformer()), ("last", MultinomialNB())))
    models = [ml.CandidateModel("P", pipeline, {"last": [BernoulliNB(alpha=2)]})]
    ml.evaluate(models, trainers, tasks["binary"], suggestion_file=(config := io.StringIO()))
    assert repr(get_model(models, io.StringIO(config.getvalue()))[-1]) == "BernoulliNB(alpha=2)"


def test_quantgovs_config_is_read_and_a_broken_one_explained(folder):
    starters, config = ml.candidate_sets.classification, folder / "model.cfg"
    config.write_text("[Model]\nname = Random Forests\n[Parameters]\nrf__n_estimators = 25.0")
    assert get_model(starters, config)["rf"].n_estimators == 25
    for text, message in [("", r"\[Model\]"), ("[Model]\nname = x", "'Random Forests'")]:
        config.write_text(text)
        with pytest.raises(InputError, match=message):
            get_model(starters, config)


def test_model_files_of_one_name_load_afresh(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "models.py").write_text(
            "import quantgov.ml.candidate_sets\n"
            f"models = [quantgov.ml.candidate_sets.classification[0]._replace(name={name!r})]"
        )
    assert [ml.utils.load_models(tmp_path / n / "models.py")[0].name for n in "ab"] == ["a", "b"]


def test_evaluating_keeps_the_warning_filters_and_warns_once(trainers, tasks, recwarn):
    def score(model, X, y):
        warnings.resetwarnings()  # as two threads in scikit-learn can
        warnings.warn("odd", stacklevel=1)
        return model.score(X, y)

    forest = ml.candidate_sets.classification[0]._replace(parameters={"rf__n_estimators": [2, 5]})
    before = warnings.filters[:]
    ml.evaluate([forest], trainers, tasks["binary"], 2, score)
    assert warnings.filters == before
    assert [str(found.message) for found in recwarn] == ["odd"]
