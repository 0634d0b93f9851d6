"""A trained estimator: from texts to classes."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from freedive import storage
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.ml.labels import Labels
from freedive.ml.persistence import Reader, Trusted, encode
from freedive.ml.steps import adapt, fit_weighted, last_step, unadapt
from freedive.ml.targets import decide_task
from freedive.ml.trainers import as_rows, check_learnable
from freedive.ml.vectorizing import transform
from freedive.storage import State, StrPath


class Estimator(ClassifierMixin, BaseEstimator):
    """A pipeline that labels texts. It is also a plain scikit-learn classifier.

    Parameters
    ----------
    label_names : str or sequence of str
    pipeline : sklearn.pipeline.Pipeline
        The steps `vectorizer` and `model`, fitted or not.
    positive : optional
        The class to look for, which makes any two classes a binary task.

    Attributes
    ----------
    task : {"binary", "multiclass", "multilabel"}
    multilabel : bool
        Whether there are several labels.
    multiclass : bool
        Whether the task is multiclass.
    classes_ : array, or a list with an array for each of several labels

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> steps = [("vectorizer", CountVectorizer()), ("model", MultinomialNB())]
    >>> estimator = Estimator("topic", Pipeline(steps))
    >>> estimator.fit(["milk and eggs", "tax and duty"], ["food", "tax"]).predict(["eggs"])
    array(['food'], dtype='<U4')
    """

    # What the labels said, which the classes that the model happened to see may not show.
    _decided: tuple[str, Any] | None = None

    def __init__(self, label_names: Any, pipeline: Any, *, positive: Any = None) -> None:
        self.label_names = label_names
        self.pipeline = pipeline
        self.positive = positive

    def __iter__(self) -> Iterator[Any]:
        """Unpack as the other structures do."""
        return iter((self.label_names, self.pipeline))

    @property
    def multilabel(self) -> bool:
        return len(as_tuple(self.label_names)) > 1

    @property
    def multiclass(self) -> bool:
        return self.task == "multiclass"

    @property
    def task(self) -> str:
        return self._meaning()[0]

    @property
    def positive_class_(self) -> Any:
        return self._meaning()[1]

    @property
    def classes_(self) -> Any:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This Estimator's pipeline is not fitted yet.")
        classes = last_step(self.pipeline).classes_
        if self.multilabel and self._has_one_column_a_label():
            return [np.arange(2) for _ in self.label_names]
        return classes

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> Self:
        """Replace `pipeline` with a copy fitted to texts and their labels, in the same order.

        `y` is anything that `Labels` takes, such as a label model's probabilities.
        """
        texts = as_rows(X)
        if isinstance(y, Labels):
            raise InputError("Labels are joined on their index: use freedive.ml.train for them.")
        options = {"positive": self.positive, "weights": sample_weight}
        target = Labels(range(texts.shape[0]), self.label_names, y, **options).target
        check_learnable(target)
        model = adapt(clone(self.pipeline), target.values)
        self.pipeline = fit_weighted(model, texts[target.labelled], target.values, target.weights)
        self._decided = target.task, target.positive
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Return the classes, of shape (texts,), or (texts, labels) for several labels."""
        predicted = self._call("predict", X)
        predicted = predicted.toarray() if hasattr(predicted, "toarray") else np.asarray(predicted)
        if not self.multilabel:
            return predicted.ravel()
        return predicted.astype(int) if predicted.dtype.kind == "f" else predicted

    @available_if(lambda self: hasattr(self.pipeline, "predict_proba"))
    def predict_proba(self, X: Iterable[str]) -> Any:
        """Return an array of shape (texts, classes), or for several labels a list of them."""
        proba = self._call("predict_proba", X)
        if self.multilabel and self._has_one_column_a_label():
            return [np.column_stack([1 - column, column]) for column in proba.T]
        return proba

    @available_if(lambda self: hasattr(self.pipeline, "decision_function"))
    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """Return the model's margins."""
        return self._call("decision_function", X)

    def save(self, path: StrPath) -> None:
        """Write the estimator, without pickle."""
        state = {"label_names": as_tuple(self.label_names), "meaning": self._meaning()}
        storage.save(path, "estimator", state | {"pipeline": encode(self.pipeline)})

    @classmethod
    def load(cls, path: StrPath, trusted: Trusted = (), modeldefs: StrPath | None = None) -> Self:
        """Read what `save` wrote.

        Parameters
        ----------
        trusted : classes, functions or their full names
            What may be loaded although it is not known to be safe. Loading runs its code.
        modeldefs : path, optional
            The Python file that defines those, or that lies beside the modules that do.
        """

        def build(state: State) -> Any:
            pipeline = Reader(path, trusted, modeldefs).read(state["pipeline"])
            task, positive = state["meaning"]
            self = cls(tuple(map(str, state["label_names"])), pipeline, positive=positive)
            self._decided = task, positive
            if self.predict(["A trial."]).size != len(self.label_names):
                raise ValueError("the model does not have one output for each label")
            return self

        return storage.load(path, "estimator", build)

    def __sklearn_clone__(self) -> Self:
        """Return an unfitted copy whose `pipeline` has the parameters that it had before `fit`."""
        pipeline = clone(self.pipeline)
        pipeline = unadapt(pipeline) if self._decided else pipeline
        return type(self)(self.label_names, pipeline, positive=self.positive)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(last_step(self.pipeline), "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _meaning(self) -> tuple[str, Any]:
        if self._decided:
            return self._decided
        classes = np.unique(np.hstack(self.classes_)).tolist()
        return decide_task(classes, len(as_tuple(self.label_names)), self.positive)

    def _has_one_column_a_label(self) -> bool:
        """Tell whether the model answers as `OneVsRestClassifier` and `ClassifierChain` do."""
        last = last_step(self.pipeline)
        return not isinstance(last.classes_, list) or hasattr(last, "order_")

    def _call(self, method: str, texts: Iterable[str]) -> Any:
        if isinstance(texts, str):
            raise InputError("Give a list of texts, not one text.")
        if type(self.pipeline) is not Pipeline or len(self.pipeline) == 1:
            return getattr(self.pipeline, method)(list(texts))
        return getattr(self.pipeline[1:], method)(transform(self.pipeline[0], texts))
