"""The confusion matrix. scikit-learn scores its few cells, weighted by their counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from freedive.classes import ABSTAIN, check_same_length, encode_labels
from freedive.errors import InputError, listing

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
        """Count two columns of class numbers or names."""
        (golds, preds), names = encode_labels(golds, preds, classes=classes)
        check_same_length(golds=golds, preds=preds, sample_weight=sample_weight)
        rows = pl.DataFrame(
            {
                "gold": golds,
                "pred": preds,
                "count": np.ones(len(golds), int)
                if sample_weight is None
                else np.asarray(sample_weight),
            }
        )
        cells = (
            rows.group_by("gold", "pred").sum().filter(pl.col("count") != 0).sort("gold", "pred")
        )
        golds, preds, counts = (column.to_numpy() for column in cells)
        return cls(golds, preds, counts, names, abstain)

    def without(self, golds: Sequence[int] = (), preds: Sequence[int] = ()) -> Self:
        """Leave out the rows that have one of these gold labels or one of these predictions."""
        return self.weighted(
            self.counts * ~(np.isin(self.golds, golds) | np.isin(self.preds, preds))
        )

    def weighted(self, counts: np.ndarray) -> Self:
        """Give the pairs other counts, and drop those that get none."""
        kept = counts != 0
        return replace(self, golds=self.golds[kept], preds=self.preds[kept], counts=counts[kept])

    def matrix(self, cardinality: int) -> np.ndarray:
        """Return counts with a row per gold class, and a column per class, then for abstentions."""
        known = self.without(golds=[self.abstain])
        matrix = np.zeros((cardinality, cardinality + 1), self.counts.dtype)
        matrix[known.golds, np.where(known.preds == self.abstain, -1, known.preds)] = known.counts
        return matrix

    @property
    def classes(self) -> list[int]:
        """The classes that occur on either side, ascending."""
        return sorted({*self.golds.tolist(), *self.preds.tolist()} - {self.abstain})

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
        from sklearn.metrics import fbeta_score

        if average == "auto":
            average = "macro" if pos_label is None and self.is_multiclass else "binary"
        if average not in AVERAGES:
            raise InputError(f"average is {average!r}, not one of {listing(AVERAGES)}.")
        if average == "binary":
            if pos_label is None and self.is_multiclass:
                raise InputError(
                    "A binary score needs two classes, and these labels are multiclass. "
                    "Use f1_macro or f1_micro, or pass average='macro'."
                )
            average, labels = "macro", [1 if pos_label is None else pos_label]
        scored = self.classes if labels is None else self._numbers(labels)
        if not (len(self.counts) and scored):
            return math.nan if average else np.full(len(scored), math.nan)
        options = {"labels": scored, "average": average, "zero_division": zero_division}
        return fbeta_score(self.golds, self.preds, beta=beta, sample_weight=self.counts, **options)

    def matthews_corrcoef(self) -> float:
        """The correlation of predictions with gold labels, which is 0 if either is constant."""
        from sklearn.metrics import matthews_corrcoef

        if not len(self.counts):
            return math.nan
        return float(matthews_corrcoef(self.golds, self.preds, sample_weight=self.counts * 1.0))

    def _numbers(self, labels: Sequence[int | str]) -> list[int]:
        numbers = encode_labels(list(labels), classes=self.names or ())[0][0].tolist()
        if self.names is not None and max(numbers, default=0) >= len(self.names):
            raise InputError(
                f"The labels name only {listing(self.names)}. "
                "Pass classes=, or pos_label= for the class to score."
            )
        return numbers
