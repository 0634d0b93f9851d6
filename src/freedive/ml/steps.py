"""Two pipeline steps, and how to fit any model to any task."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter, validate_data


class PerLabelClassifier(MultiOutputClassifier):
    """One classifier for each label. A label that never varies in training is a constant."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit a copy of `estimator` to each column of `y`."""
        if np.ndim(y) != 2:
            raise ValueError("this model is for several labels, and there is only one")
        self.estimators_ = []
        for column in np.transpose(y):
            model = clone(self.estimator) if (column != column[0]).any() else DummyClassifier()
            self.estimators_.append(fit_weighted(model, X, column, sample_weight))
        self.classes_ = [model.classes_ for model in self.estimators_]
        return self


class TellingTerms(SelectorMixin, BaseEstimator):
    """Keep the `k` terms that say most about the classes, by chi-squared.

    The classes take turns to choose, so a rare one keeps its terms too. A forest grown on these
    finds good splits at once, where it would otherwise draw from thousands of useless terms.
    """

    def __init__(self, k: int = 250) -> None:
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the columns of a non-negative matrix."""
        X = sp.csr_matrix(validate_data(self, X, accept_sparse="csr"))
        totals = np.ravel(X.sum(axis=0))
        turns = np.full(X.shape[1], X.shape[1])
        for column in np.reshape(y, (X.shape[0], -1)).T:
            for value in np.unique(column):
                rows = column == value
                expected = totals * rows.mean()
                excess = (np.ravel(X[rows].sum(axis=0)) - expected) / np.sqrt(expected + 1e-12)
                best = np.argsort(-excess, kind="stable")[: self.k]
                turns[best] = np.minimum(turns[best], np.arange(len(best)))
        self.support_ = np.zeros(X.shape[1], bool)
        self.support_[np.argsort(turns, kind="stable")[: self.k]] = True
        return self

    def _get_support_mask(self) -> np.ndarray:
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def last_step(model: Any) -> Any:
    """Return the classifier at the end of a pipeline, or the model itself."""
    return last_step(model.steps[-1][1]) if isinstance(model, Pipeline) else model


def adapt(model: Any, y: np.ndarray) -> Any:
    """Make an unfitted model able to learn `y`. One that takes one label learns each in turn."""
    if y.ndim == 1 or get_tags(last_step(model)).target_tags.multi_output:
        return model
    if not isinstance(model, Pipeline):
        return PerLabelClassifier(model)
    name, last = model.steps[-1]
    model.steps = [*model.steps[:-1], (name, adapt(last, y))]
    return model


def unadapt(model: Any) -> Any:
    """Undo `adapt` on an unfitted model."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        model.steps = [*model.steps[:-1], (name, unadapt(last))]
    return model.estimator if type(model) is PerLabelClassifier else model


def fit_weighted(model: Any, X: Any, y: np.ndarray, weights: np.ndarray | None) -> Any:
    """Fit a model, with the weights if its classifier takes weights."""
    path, last = "", model
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        path += f"{name}__"
    takers = [last, last.estimator] if type(last) is MultiOutputClassifier else [last]
    if weights is not None and all(has_fit_parameter(taker, "sample_weight") for taker in takers):
        model.fit(X, y, **{f"{path}sample_weight": weights})
    else:
        model.fit(X, y)
    return model
