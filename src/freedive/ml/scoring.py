"""Choose the score that suits a task, and the folds on which to measure it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics

from freedive.errors import InputError, did_you_mean, listing
from freedive.ml.targets import Target

Scorer = Callable[[Any, Any, np.ndarray], float]
PER_CLASS = {
    "f1": metrics.f1_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "jaccard": metrics.jaccard_score,
}


def choose_scorer(scoring: str | Scorer | None, target: Target) -> Scorer:
    """Return a scorer. F1 and its kin score the positive class, or else all classes equally."""
    if callable(scoring):
        return scoring
    name = scoring or "f1"
    if name not in (known := metrics.get_scorer_names()):
        raise InputError(f"scikit-learn has no score named {name!r}.{did_you_mean(name, known)}")
    base, _, average = name.partition("_")
    binary = target.task == "binary"
    options: dict[str, Any] = {"zero_division": 0, "average": average or "macro"}
    if binary and not average:
        options |= {"average": "binary", "pos_label": target.positive}
    elif target.values.ndim == 1:
        options["pos_label"] = None  # or the scorer looks for a class 1 among any two classes
    if target.task == "multiclass" and target.values.ndim == 2:
        if base not in PER_CLASS and name != "accuracy":
            raise InputError(f"Several multiclass labels take {listing(['accuracy', *PER_CLASS])}.")
        return metrics.make_scorer(_mean_over_labels, metric=PER_CLASS.get(base), options=options)
    if base in PER_CLASS:
        return metrics.make_scorer(PER_CLASS[base], **options)
    if binary and name == "average_precision":
        return metrics.make_scorer(
            metrics.average_precision_score,
            response_method=("decision_function", "predict_proba"),
            pos_label=target.positive,
        )
    several = name == "roc_auc" and len(target.classes) > 2
    return metrics.get_scorer("roc_auc_ovr" if several else name)


def deal_folds(target: Target, folds: int) -> np.ndarray:
    """Give each row a fold. The rows of each class, or set of labels, are dealt round in turn."""
    n_rows = len(target.values)
    if not 2 <= folds <= n_rows:
        raise InputError(f"folds must be from 2 to the {n_rows:,} labelled documents, not {folds}.")
    _, strata = np.unique(target.values, axis=0, return_inverse=True)
    shuffled = np.random.default_rng(0).permutation(n_rows)
    fold = np.empty(n_rows, int)
    fold[shuffled[np.argsort(strata.ravel()[shuffled], kind="stable")]] = np.arange(n_rows) % folds
    if any(len(np.unique(target.values[fold != k])) < 2 for k in range(folds)):
        raise InputError("Cross-validation needs two documents or more in each of two classes.")
    return fold


def _mean_over_labels(y: np.ndarray, predicted: np.ndarray, metric: Any, options: Any) -> float:
    if metric is None:
        return float(np.mean(y == predicted))
    return float(np.mean([metric(*pair, **options) for pair in zip(y.T, predicted.T, strict=True)]))
