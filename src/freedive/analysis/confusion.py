"""The confusion matrix, and every metric that follows from its counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from freedive.analysis.grouping import TABLE_SIZE, number_values
from freedive.errors import InputError, listing
from freedive.utils.labels import ABSTAIN, check_same_length, encode_labels

AVERAGES = ("binary", "macro", "micro", "weighted", None)


@dataclass(frozen=True, eq=False)
class Confusion:
    """How many rows have each pair of gold label and prediction.

    An abstention is a miss for the row's own class. It is never a class itself.

    Attributes
    ----------
    golds, preds, counts : arrays of shape (pairs,)
        The pairs that occur, as class numbers, and their rows' number or total weight.
    names : tuple of str, or None where the labels were numbers
    abstain : int
        The label that is no class.

    Examples
    --------
    >>> confusion = Confusion.count([0, 0, 1, 1], [0, -1, 1, 0])
    >>> confusion.accuracy(), confusion.recall(average=None)
    (0.5, array([0.5, 0.5]))
    >>> confusion.matrix(2)
    array([[1, 0, 1],
           [1, 1, 0]])
    """

    golds: np.ndarray
    preds: np.ndarray
    counts: np.ndarray
    names: tuple[str, ...] | None = None
    abstain: int = ABSTAIN

    @classmethod
    def count(
        cls,
        golds: Any,
        preds: Any,
        sample_weight: Any = None,
        *,
        classes: Sequence[str] | None = None,
        abstain: int = ABSTAIN,
    ) -> Self:
        """Count two columns of class numbers or names, in one pass."""
        (golds, preds), names = encode_labels(golds, preds, classes=classes)
        check_same_length(golds=golds, preds=preds, sample_weight=sample_weight)
        (gold_values, key), (pred_values, place) = number_values(golds), number_values(preds)
        key = key * len(pred_values)
        key += place
        pairs = None
        if len(gold_values) * len(pred_values) > TABLE_SIZE:
            pairs, key = np.unique(key, return_inverse=True)
        counts = np.bincount(key, sample_weight)
        seen = np.flatnonzero(counts)
        gold, pred = np.divmod(seen if pairs is None else pairs[seen], max(len(pred_values), 1))
        return cls(gold_values[gold], pred_values[pred], counts[seen], names, abstain)

    def without(self, golds: Sequence[int] = (), preds: Sequence[int] = ()) -> Self:
        """Leave out the rows that have one of these gold labels or one of these predictions."""
        kept = np.ones(len(self.counts), bool)
        for column, labels in ((self.golds, golds), (self.preds, preds)):
            for label in labels:
                kept &= column != label
        return replace(
            self, golds=self.golds[kept], preds=self.preds[kept], counts=self.counts[kept]
        )

    def matrix(self, cardinality: int) -> np.ndarray:
        """Return counts with a row per gold class, and a column per class, then for abstentions."""
        known = self.without(golds=[self.abstain])
        matrix = np.zeros((cardinality, cardinality + 1), self.counts.dtype)
        matrix[known.golds, np.where(known.preds == self.abstain, -1, known.preds)] = known.counts
        return matrix

    @cached_property
    def _margins(self) -> tuple[list[int], np.ndarray]:
        """The labels that occur, and for each its hits, its gold rows and its predictions."""
        labels = np.array(sorted({*self.golds.tolist(), *self.preds.tolist()}), np.int64)
        gold, pred = labels.searchsorted(self.golds), labels.searchsorted(self.preds)
        sums = (gold, self.counts * (gold == pred)), (gold, self.counts), (pred, self.counts)
        return labels.tolist(), np.array(
            [np.bincount(at, by, len(labels)) for at, by in sums], float
        )

    @property
    def classes(self) -> list[int]:
        """The classes that occur on either side, ascending."""
        return [label for label in self._margins[0] if label != self.abstain]

    @property
    def is_multiclass(self) -> bool:
        """Whether there are more than two classes, or a class number that implies more."""
        classes = self.classes
        return len(self.names or classes) > 2 or (1 not in classes and max(classes, default=0) > 1)

    def coverage(self) -> float:
        """The share of rows with a prediction, which is 0 if there are no rows."""
        answered = self.counts[self.preds != self.abstain].sum()
        return float(answered / self.counts.sum()) if answered else 0.0

    def accuracy(self, normalize: bool = True) -> float:
        """The share of rows predicted rightly, or their number if not `normalize`."""
        hits, rows = self.counts[self.golds == self.preds].sum(), self.counts.sum()
        return float(hits / (rows if normalize else 1)) if rows else math.nan

    def precision(self, **options: Any) -> Any:
        """The share of a class's predictions that are right. The options are `fbeta`'s."""
        return self.fbeta(beta=0, **options)

    def recall(self, **options: Any) -> Any:
        """The share of a class's rows that are found. The options are `fbeta`'s."""
        return self.fbeta(beta=math.inf, **options)

    def f1(self, average: str | None = "binary", **options: Any) -> Any:
        """The harmonic mean of precision and recall. More than two classes need an `average`."""
        return self.fbeta(beta=1, average=average, **options)

    def fbeta(
        self,
        *,
        beta: float,
        average: str | None = "auto",
        pos_label: int | str | None = None,
        labels: Sequence[int | str] | None = None,
        zero_division: float | str = 0.0,
    ) -> Any:
        """The harmonic mean of precision and recall, with recall `beta` times as important.

        Parameters
        ----------
        average : {"auto", "binary", "macro", "micro", "weighted", None}
            "binary" scores one class, and None gives an array with a score per class.
            "auto" is "binary" for two classes or a given `pos_label`, and else "macro".
        pos_label : int or str, optional
            The class that "binary" scores against the rest; by default, class 1 of two.
        labels : list, optional
            The classes to score, if not all that occur.
        zero_division : float
            A class's score where its denominator is 0. NaN leaves the class out of an average.
        """
        if average == "auto":
            average = "macro" if pos_label is None and self.is_multiclass else "binary"
        if average not in AVERAGES:
            raise InputError(f"average is {average!r}, not one of {listing(AVERAGES)}.")
        if beta < 0:
            raise InputError(f"beta is {beta}, and cannot be negative.")
        if average == "binary":
            if pos_label is None and self.is_multiclass:
                raise InputError(
                    "A binary score needs two classes, and these labels are multiclass. "
                    "Use f1_macro or f1_micro, or pass average='macro'."
                )
            labels = [1 if pos_label is None else pos_label]
        sums = self._sums(self.classes if labels is None else labels)
        if average == "micro":
            sums = sums.sum(axis=1, keepdims=True)
        hits, rows, predictions = sums
        share = 1 / (1 + beta**2)
        denominator = share * predictions + (1 - share) * rows
        scores = np.full(len(hits), 0.0 if zero_division == "warn" else zero_division, float)
        np.divide(hits, denominator, out=scores, where=denominator > 0)
        if not len(self.counts):
            scores[:] = math.nan
        if average is None:
            return scores
        return mean_score(scores, rows if average == "weighted" else np.ones(len(scores)))

    def matthews_corrcoef(self) -> float:
        """The correlation of predictions with gold labels, which is 0 if either is constant."""
        if not len(self.counts):
            return math.nan
        hits, rows, predictions = self._margins[1]
        total = rows.sum()
        spread = (total**2 - predictions @ predictions) * (total**2 - rows @ rows)
        return float((hits.sum() * total - rows @ predictions) / spread**0.5) if spread > 0 else 0.0

    def _sums(self, wanted: Sequence[int | str]) -> np.ndarray:
        labels, margins = self._margins
        if any(isinstance(label, str) for label in wanted):
            wanted = encode_labels(list(wanted), classes=self.names or ())[0][0].tolist()
        elif self.names is not None and max(wanted, default=0) >= len(self.names):  # type: ignore[operator]
            raise InputError(
                f"The labels name only {listing(self.names)}. "
                "Pass classes=, or pos_label= for the class to score."
            )
        place: dict[Any, int] = {label: position for position, label in enumerate(labels)}
        padded = np.concatenate([margins, np.zeros((3, 1))], axis=1)
        return padded[:, [place.get(label, -1) for label in wanted]]


def mean_score(scores: np.ndarray, weights: np.ndarray) -> float:
    """Average the scores that are not NaN."""
    known = ~np.isnan(scores)
    total = weights[known].sum()
    return float(scores[known] @ weights[known] / total) if total else math.nan
