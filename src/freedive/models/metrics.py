"""The standard metrics, by name."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from freedive.classes import ABSTAIN, check_same_length, encode_labels
from freedive.errors import InputError, did_you_mean, listing
from freedive.models.confusion import Confusion

AVERAGED = ("precision", "recall", "fbeta", "roc_auc")


class Metric(NamedTuple):
    """A metric's function, and which of "golds", "preds" and "probs" it takes, in order."""

    func: Callable[..., float]
    inputs: list[str] = ["golds", "preds"]  # noqa: RUF012


@dataclass(frozen=True)
class Counted:
    """A metric that follows from the confusion matrix, so that several can share one count."""

    formula: Callable[..., float]

    def __call__(self, golds: Any, preds: Any, sample_weight: Any = None, **options: Any) -> float:
        return self.formula(Confusion.count(golds, preds, sample_weight), **options)


def coverage(preds: np.ndarray, abstain_label: int = ABSTAIN, sample_weight: Any = None) -> float:
    """The share of predictions that are not abstentions, which is 0 if there are none."""
    return float(np.average(preds != abstain_label, weights=sample_weight)) if len(preds) else 0.0


def roc_auc(
    golds: np.ndarray, probs: np.ndarray, average: str | None = "auto", sample_weight: Any = None
) -> Any:
    """The area under the ROC curve: of class 1 of two, or else of each class against the rest.

    `average` is "macro" or "weighted", over the classes that occur, or None for all the areas.
    """
    from sklearn.metrics import roc_auc_score

    if not len(golds):
        return math.nan
    probs = np.stack([-probs, probs], axis=1) if probs.ndim == 1 else probs
    if probs.ndim != 2 or probs.shape[1] <= max(golds.max(), 1):
        raise InputError(f"roc_auc needs a column of probs per class, not the shape {probs.shape}.")
    if average == "auto" and probs.shape[1] > 2 > golds.max():
        raise InputError("golds is binary, and probs is not. If so meant, pass average='macro'.")
    binary = average == "binary" or (average == "auto" and probs.shape[1] == 2)
    members = golds[:, None] == np.arange(probs.shape[1])
    areas = np.full(probs.shape[1], math.nan)
    for c in [1] if binary else range(len(areas)):
        if 0 < members[:, c].sum() < len(golds):
            areas[c] = roc_auc_score(members[:, c], probs[:, c], sample_weight=sample_weight)
    if average is None:
        return areas
    weights = np.average(members, 0, sample_weight) if average == "weighted" else None
    return float(
        np.ma.filled(np.ma.average(np.ma.masked_invalid(areas), weights=weights), math.nan)
    )


METRICS = {
    "accuracy": Metric(Counted(Confusion.accuracy)),
    "coverage": Metric(coverage, ["preds"]),
    "precision": Metric(Counted(Confusion.precision)),
    "recall": Metric(Counted(Confusion.recall)),
    "f1": Metric(Counted(Confusion.f1)),
    "f1_micro": Metric(Counted(partial(Confusion.f1, average="micro"))),
    "f1_macro": Metric(Counted(partial(Confusion.f1, average="macro"))),
    "fbeta": Metric(Counted(Confusion.fbeta)),
    "matthews_corrcoef": Metric(Counted(Confusion.matthews_corrcoef)),
    "roc_auc": Metric(roc_auc, ["golds", "probs"]),
}


def find_metric(name: str) -> Metric:
    """Look a metric up, or say which exist."""
    if name not in METRICS:
        raise InputError(
            f"There is no metric {name!r}; there are {listing(METRICS)}."
            + did_you_mean(str(name), METRICS)
        )
    return METRICS[name]


@dataclass(frozen=True, eq=False)
class Predictions:
    """Checked and aligned inputs of metrics. Labels are class numbers."""

    golds: np.ndarray | None
    preds: np.ndarray | None
    probs: np.ndarray | None
    names: tuple[str, ...] | None
    abstain: int = ABSTAIN
    weights: np.ndarray | None = None
    scores_all: bool = False  # whether abstentions count as misses in `score_answered`

    @classmethod
    def read(
        cls,
        golds: Any,
        preds: Any,
        probs: Any,
        classes: Sequence[str] | None,
        abstain_label: int | str | None = ABSTAIN,
        weights: Any = None,
    ) -> "Predictions":
        columns = {"golds": golds, "preds": preds}
        given = {name: column for name, column in columns.items() if column is not None}
        codes, names = encode_labels(*given.values(), classes=classes)
        abstain = ABSTAIN if abstain_label is None else abstain_label
        if isinstance(abstain, str):
            # The name that means "no answer" must not take a class's number.
            if names is not None and abstain in names:
                dropped = names.index(abstain)
                codes = [np.where(c == dropped, ABSTAIN, c - (c > dropped)) for c in codes]
                names = names[:dropped] + names[dropped + 1 :]
            abstain = ABSTAIN
        columns.update(zip(given, codes, strict=True))
        probs = None if probs is None else np.asarray(probs)
        weights = None if weights is None else np.asarray(weights, float)
        check_same_length(**columns, probs=probs, sample_weight=weights)
        return cls(
            columns["golds"],
            columns["preds"],
            probs,
            names,
            abstain,
            weights,
            abstain_label is None,
        )

    def take(self, rows: np.ndarray) -> "Predictions":
        """Select rows."""
        golds, preds, probs = (
            x if x is None else x[rows] for x in (self.golds, self.preds, self.probs)
        )
        return replace(self, golds=golds, preds=preds, probs=probs)

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.count(
            self.golds, self.preds, self.weights, classes=self.names, abstain=self.abstain
        )

    def score(self, name: str, unwanted: Mapping[str, Sequence[Any]], **options: Any) -> float:
        """Compute a metric over the rows that have none of the `unwanted` class numbers."""
        metric = find_metric(name)
        for needed in metric.inputs:
            if getattr(self, needed) is None:
                raise InputError(f"The metric {name!r} needs {needed}, which is None.")
        if isinstance(metric.func, Counted) and "probs" not in unwanted:
            return metric.func.formula(self.confusion.without(**unwanted), **options)
        if metric.func is roc_auc and self.names and np.ndim(self.probs) == 2:  # type: ignore[arg-type]
            self._check_names_fit_probs()
        kept = np.ones(len(getattr(self, metric.inputs[0])), bool)
        for part, labels in unwanted.items():
            if getattr(self, part) is not None:
                kept &= ~np.isin(getattr(self, part), labels)
        if self.weights is not None:
            options["sample_weight"] = self.weights[kept]
        return metric.func(*(getattr(self, part)[kept] for part in metric.inputs), **options)

    def score_answered(self, name: str, multiclass: bool, **options: Any) -> float:
        """Compute a metric on the rows where none of its inputs abstains. Coverage takes all."""
        metric = find_metric(name)
        if metric.func is coverage:
            return self.score(name, {}, abstain_label=self.abstain)
        if multiclass and name in AVERAGED and "pos_label" not in options:
            options = {"average": "macro", **options}
        parts = [] if self.scores_all else set(metric.inputs) - {"probs"}
        return self.score(name, {part: [self.abstain] for part in parts}, **options)

    @property
    def is_multiclass(self) -> bool:
        if self.probs is not None and self.probs.ndim == 2 and self.probs.shape[1] > 2:
            return True
        return self.golds is not None and self.preds is not None and self.confusion.is_multiclass

    def _check_names_fit_probs(self) -> None:
        assert self.names is not None and self.probs is not None
        if len(self.names) != self.probs.shape[1] and len(self.names) > 1:
            raise InputError(
                f"probs has {self.probs.shape[1]} columns, and the classes are "
                f"{listing(self.names)}. Pass classes= to name each column."
            )
