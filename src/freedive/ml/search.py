"""Score a candidate's grid on one fold, fitting nothing twice."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from freedive.ml.candidates import CandidateModel, configure
from freedive.ml.scoring import Scorer
from freedive.ml.steps import adapt, fit_weighted, last_step
from freedive.ml.targets import Target

FORESTS = (RandomForestClassifier, ExtraTreesClassifier)


class Trial(NamedTuple):
    """The result of one setting on one fold. A setting that fails has the score NaN."""

    score: float
    fit_time: float
    score_time: float
    error: Exception | None = None


class Fold:
    """The rows to fit on and the rows to score on, with the work that settings can share."""

    def __init__(self, X: Any, target: Target, held_out: np.ndarray, scorer: Scorer) -> None:
        self.X, self.X_test = X[~held_out], X[held_out]
        if sp.issparse(X):
            # A vocabulary fitted on this fold would lack the terms that only held-out rows have.
            self.X_test.data[self.X.getnnz(axis=0)[self.X_test.indices] == 0] = 0
            self.X_test.eliminate_zeros()
        self.y, self.y_test = target.values[~held_out], target.values[held_out]
        self.weights = None if target.weights is None else target.weights[~held_out]
        self.scorer = scorer
        self._head: tuple[Any, Any, Any, float] | None = None
        self._forest: tuple[Any, Any, float] | None = None

    def attempt(self, candidate: CandidateModel, setting: dict[str, Any]) -> Trial:
        """Fit and score one setting. Its times include the work that it shares with others."""
        model = configure(candidate, setting)
        try:
            model, X, X_test, head_time = self._prepare(adapt(model, self.y), setting)
            model, fit_time = self._fit(model, X, setting)
            start = time.perf_counter()
            score = float(self.scorer(model, X_test, self.y_test))
        except Exception as error:  # a user's model may raise anything, and the others go on
            return Trial(np.nan, np.nan, np.nan, error)
        return Trial(score, head_time + fit_time, time.perf_counter() - start)

    def _prepare(self, model: Any, setting: dict[str, Any]) -> tuple[Any, Any, Any, float]:
        """Run the steps before the classifier, unless the last setting had the same ones."""
        if type(model) is not Pipeline or len(model) == 1:
            return model, self.X.copy(), self.X_test.copy(), 0.0
        name, classifier = model.steps[-1]
        key = {k: id(value) for k, value in setting.items() if k.split("__")[0] != name}
        if self._head is None or self._head[0] != key:
            self._forest = None
            start, head = time.perf_counter(), model[:-1]
            X = head.fit_transform(self.X.copy(), self.y)
            self._head = key, X, head.transform(self.X_test.copy()), time.perf_counter() - start
        return classifier, *self._head[1:]

    def _fit(self, model: Any, X: Any, setting: dict[str, Any]) -> tuple[Any, float]:
        """Fit a classifier. A seeded forest that grows equals one that starts at the full size."""
        grows = type(model) in FORESTS and model.class_weight is None
        key = {k: id(value) for k, value in setting.items() if not k.endswith("n_estimators")}
        spent = 0.0
        if grows and self._forest and self._forest[0] == key:
            _, forest, earlier = self._forest
            if forest.n_estimators < model.n_estimators:
                model = forest.set_params(warm_start=True, n_estimators=model.n_estimators)
                spent = earlier
        start = time.perf_counter()
        fit_weighted(model, X, self.y, self.weights)
        spent += time.perf_counter() - start
        self._forest = (key, model, spent) if grows else None
        return model, spent


def runs_in_threads(model: Any) -> bool:
    """Tell whether a classifier is known to release the GIL and to share no random state."""
    last = last_step(model)
    last = last if type(last) in FORESTS else getattr(last, "estimator", last)
    return type(last) in FORESTS or (
        type(last) is LogisticRegression and last.solver != "liblinear"
    )


@contextmanager
def steady_warnings() -> Iterator[None]:
    """Keep the process's warning filters, and give each warning once, at the end.

    scikit-learn empties and refills the filters for each tree. Two threads can leave them empty,
    and it then warns for every tree that `delayed` was misused.
    """
    with warnings.catch_warnings(record=True) as caught:
        yield
    for text, found in {str(found.message): found for found in caught}.items():
        if "sklearn.utils.parallel.delayed" not in text:
            warnings.warn_explicit(found.message, found.category, found.filename, found.lineno)
