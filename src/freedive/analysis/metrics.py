"""The standard metrics, by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from freedive.analysis.confusion import Confusion
from freedive.analysis.ranking import roc_auc
from freedive.errors import InputError, did_you_mean, listing
from freedive.utils.core import filter_labels
from freedive.utils.labels import ABSTAIN, check_same_length, encode_labels

INPUTS = ("golds", "preds", "probs")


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


def coverage(preds: np.ndarray, abstain_label: int = ABSTAIN) -> float:
    """The share of predictions that are not abstentions, which is 0 if there are none."""
    return float(np.count_nonzero(preds != abstain_label) / max(len(preds), 1))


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
        return cls(columns["golds"], columns["preds"], probs, names, abstain, weights)

    def take(self, rows: np.ndarray, probs: bool) -> "Predictions":
        """Select rows. Without `probs`, the probabilities are not copied."""
        parts = self.golds, self.preds, self.probs if probs else None
        golds, preds, kept = (None if part is None else part.take(rows, axis=0) for part in parts)
        return Predictions(golds, preds, kept, self.names, self.abstain)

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
        used = {part: getattr(self, part) for part in (*metric.inputs, *unwanted)}
        kept = filter_labels({**used, "weights": self.weights}, unwanted)
        if self.weights is not None:
            options["sample_weight"] = kept["weights"]
        return metric.func(*(kept[part] for part in metric.inputs), **options)

    def _check_names_fit_probs(self) -> None:
        assert self.names is not None and self.probs is not None
        if len(self.names) != self.probs.shape[1] and len(self.names) > 1:
            raise InputError(
                f"probs has {self.probs.shape[1]} columns, and the classes are "
                f"{listing(self.names)}. Pass classes= to name each column."
            )


def metric_score(
    golds: Any = None,
    preds: Any = None,
    probs: Any = None,
    metric: str = "accuracy",
    filter_dict: Mapping[str, Sequence[Any]] | None = None,
    *,
    classes: Sequence[str] | None = None,
    **kwargs: Any,
) -> float:
    """Compute one metric. It is NaN, or 0 for coverage, where there is no row to score.

    Parameters
    ----------
    golds, preds : columns of class numbers or names
        A prediction of -1 or None is a miss. A gold label of -1 or None is unknown, and its row
        is left out, unless `filter_dict` has an entry for "golds".
    probs : array of shape (rows, classes)
    metric : str
        A key of `METRICS`. For more than two classes, precision, recall, fbeta and roc_auc are
        the unweighted mean over classes.
    filter_dict : dict of "golds" or "preds" to labels
        Rows with one of these labels are left out.
    classes : list of str, optional
        The class names in the order of `probs`' columns; by default, sorted. Of two classes,
        the second is the positive one.
    **kwargs
        Options of the metric: `beta`, `average`, `pos_label`, `labels`, `zero_division` and
        `sample_weight`.

    Examples
    --------
    >>> metric_score(["ham", "spam", "spam"], ["ham", "spam", None], metric="recall")
    0.5
    """
    needs_golds = "golds" in find_metric(metric).inputs
    unwanted = {"golds": [ABSTAIN]} if needs_golds else {}
    given = Predictions.read(
        golds, preds, probs, classes, weights=kwargs.pop("sample_weight", None)
    )
    for part, labels in (filter_dict or {}).items():
        if part not in INPUTS:
            raise InputError(f"filter_dict has the key {part!r}, not one of {listing(INPUTS)}.")
        present = [x for x in labels if not isinstance(x, str) or x in (given.names or ())]
        unwanted[part] = encode_labels(present, classes=given.names)[0][0].tolist()
    return given.score(metric, unwanted, **kwargs)
