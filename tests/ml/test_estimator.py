import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from freedive import ml
from freedive.corpus import CorpusDriver, Document
from freedive.errors import InputError
from freedive.ml.vectorizing import transform

NEW = pl.DataFrame({"id": ["007"], "text": ["urgent urgent urgent treaty embassy border envoy"]})


def test_labels_in_another_order_train_the_same_model(fit, tasks, corpus):
    labels = tasks["multiclass"]
    backwards = ml.Labels(labels.index[::-1], labels.label_names, labels.labels[::-1])
    assert fit(backwards).predict(corpus["text"]).tolist() == corpus["topic"].to_list()


def test_missing_extra_and_duplicate_keys_are_named(fit, corpus):
    ids, values = corpus["id"].to_list(), corpus["topic"].to_list()
    for index, message in [
        (ids[:-1], r"missing.*'0059'.*--partial"),
        ([*ids[:-1], "59"], r"no document.*'59'.*missing.*'0059'"),
        ([*ids[:-1], "0003"], r"duplicate.*'0003'"),
    ]:
        with pytest.raises(InputError, match=message):
            fit(ml.Labels(index, "topic", values[: len(index)]))
    some = fit(ml.Labels(ids[:30], "topic", values[:30]), partial=True)
    assert some.score(corpus["text"], values) == 1


def test_abstentions_are_left_out_and_one_class_is_refused(fit, corpus):
    values = np.where(np.arange(60) < 10, -1, corpus["urgent"])
    assert fit(ml.Labels(corpus["id"], "u", values)).classes_.tolist() == [0, 1]
    with pytest.raises(InputError, match="make -1 a class"):
        fit(ml.Labels(corpus["id"], "u", [-1, 1] * 30))


@pytest.mark.parametrize("model", [MultinomialNB(), KNeighborsClassifier(), LinearSVC()])
def test_probabilities_train_any_candidate(model, fit, corpus):
    proba = 0.1 + 0.7 * np.eye(3)[np.arange(60) % 3]
    proba[:6] = 1 / 3
    labels = ml.Labels.from_probabilities(corpus["id"], proba, ["food", "tax", "world"])
    assert fit(labels, model).score(corpus["text"], corpus["topic"]) > 0.9


def test_a_sure_label_outweighs_a_doubtful_one():
    trainers, vectorizer = ml.vectorize(pl.DataFrame({"id": ["a", "b"], "text": ["same"] * 2}))
    labels = ml.Labels("ab", "x", [0.99, 0.45])
    estimator = ml.train(make_pipeline(LogisticRegression()), vectorizer, trainers, labels)
    assert estimator.predict_proba(["same"])[0, 1] == pytest.approx(0.99 / 1.54, abs=0.01)


@pytest.mark.parametrize(
    ("task", "options", "expected"),
    [
        ("binary", {}, "id,is_world 007,True"),
        ("binary", {"probability": True}, "id,is_world_prob 007,1.0"),
        ("multiclass", {}, "id,topic 007,world"),
        (
            "multiclass",
            {"probability": True},
            "id,class,probability 007,food,0.0 007,tax,0.0 007,world,1.0",
        ),
        (
            "multiclass",
            {"probability": True, "oneclass": True},
            "id,class,probability 007,world,1.0",
        ),
        ("multilabel", {}, "id,label,prediction 007,is_world,1 007,urgent,1"),
        (
            "multilabel",
            {"probability": True},
            "id,label,probability 007,is_world,1.0 007,urgent,1.0",
        ),
        ("both", {}, "id,label,prediction 007,topic,world 007,speed,fast"),
        (
            "both",
            {"probability": True},
            "id,label,class,probability 007,topic,food,0.0 007,topic,tax,0.0 007,topic,world,1.0 "
            "007,speed,fast,1.0 007,speed,slow,0.0",
        ),
    ],
)
def test_each_layout(task, options, expected, fit, tasks, folder):
    fit(tasks[task]).save("m.qge")
    ml.write_estimates("m.qge", NEW, "out.csv", precision=0, **options)
    assert (folder / "out.csv").read_bytes().decode().split("\r\n") == [*expected.split(), ""]
    rows = ml.estimate("m.qge", NEW, precision=0, **options)
    assert [",".join(map(str, (*index, *values))) for index, values in rows] == expected.split()[1:]


@pytest.mark.parametrize(
    "model",
    [
        ml.candidate_sets.multilabel_classification[0].model,
        ml.candidate_sets.multilabel_classification[1].model,
        OneVsRestClassifier(MultinomialNB()),
        MultiOutputClassifier(MultinomialNB()),
        ClassifierChain(MultinomialNB()),
    ],
)
def test_every_shape_of_multilabel_probabilities(model, fit, tasks, corpus):
    labels = tasks["multilabel"]
    by_hand = Pipeline([("vectorizer", CountVectorizer()), ("model", clone(model))])
    by_hand.fit(corpus["text"], labels.labels)
    for estimator in (fit(labels, model), ml.Estimator(labels.label_names, by_hand)):
        rows = [values for _, values in ml.estimate(estimator, corpus, True)]
        assert [name for name, _ in rows] == ["is_world", "urgent"] * 60
        assert np.mean([p > 0.5 for _, p in rows] == labels.labels.ravel()) > 0.9
        assert (estimator.multilabel, estimator.multiclass) == (True, False)


def test_a_label_that_never_occurs_has_probability_zero(fit, corpus):
    labels = ml.Labels(corpus["id"], ["urgent", "never"], [(u, False) for u in corpus["urgent"]])
    assert list(ml.estimate(fit(labels), NEW, True))[1] == (("007",), ("never", 0))


def test_estimate_streams_and_passes_arguments_to_the_driver(fit, tasks):
    class Endless(CorpusDriver):
        def stream(self, word):
            return (Document((number,), word) for number in range(10**12))

    rows = ml.estimate(fit(tasks["multiclass"]), Endless("n"), False, 4, False, word="milk")
    assert [next(rows), next(rows)] == [((0,), ("food",)), ((1,), ("food",))]


def test_a_model_without_probabilities_says_so(fit, tasks, folder):
    with pytest.raises(InputError, match="no probabilities"):
        ml.write_estimates(fit(tasks["binary"], LinearSVC()), NEW, "out.csv", probability=True)
    assert not list(folder.iterdir())


def test_it_is_a_scikit_learn_classifier(fit, tasks, corpus):
    texts, urgent = corpus["text"].to_list(), corpus["urgent"].to_numpy()
    assert cross_val_score(fit(tasks["binary"]), texts, urgent, scoring="roc_auc").min() == 1


def test_the_vectorizer_must_be_the_trainers_own(trainers, tasks):
    for vectorizer, message in [
        (CountVectorizer(), "fitted"),
        (CountVectorizer().fit(["ab"]), "same run"),
    ]:
        with pytest.raises(InputError, match=message):
            ml.train(MultinomialNB(), vectorizer, trainers, tasks["binary"])


def test_a_candidate_may_vectorize_for_itself(corpus, tasks, folder):
    ml.Trainers(corpus["id"], corpus["text"].to_list()).save("trainers")
    model = make_pipeline(TfidfVectorizer(), MultinomialNB())
    ml.train(model, None, "trainers", tasks["multiclass"]).save("m")
    assert list(ml.estimate("m", NEW)) == [(("007",), ("world",))]


TEXTS = st.lists(st.text("ab_Z 1²é\u0301İΣς中'-\n", max_size=20), min_size=1, max_size=5)


@given(TEXTS, TEXTS)
def test_the_quick_counts_equal_scikit_learns(texts, others):
    texts = [*texts, "at least"]
    trainers, ours = ml.vectorize(pl.DataFrame({"id": range(len(texts)), "text": texts}))
    plain = CountVectorizer()
    assert (trainers.vectors != plain.fit_transform(texts)).nnz == 0
    assert ours.vocabulary_ == plain.vocabulary_
    assert (transform(ours, others) != ours.transform(others)).nnz == 0


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_a_clone_of_a_fitted_estimator_takes_the_same_parameters(task, tasks, corpus):
    steps = Pipeline([("vectorizer", CountVectorizer()), ("model", LogisticRegression())])
    labels = tasks[task]
    fitted = ml.Estimator(labels.label_names, steps).fit(corpus["text"], labels.labels)
    again = clone(fitted).set_params(pipeline__model__C=2).fit(corpus["text"], labels.labels)
    assert clone(again).get_params()["pipeline__model__C"] == 2
    assert np.array_equal(again.predict(corpus["text"]), fitted.predict(corpus["text"]))
