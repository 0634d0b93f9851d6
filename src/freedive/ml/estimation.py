"""Apply an estimator to a corpus."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.ml.classifier import Estimator
from freedive.ml.documents import as_corpus, batches
from freedive.ml.persistence import Trusted
from freedive.ml.results import paths, write_results
from freedive.storage import StrPath


def estimate(
    estimator: Estimator | StrPath,
    corpus: Any,
    probability: bool = False,
    precision: int = 4,
    oneclass: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Yield `(index, values)` for each document, or for each of its labels and classes.

    Parameters
    ----------
    estimator : Estimator or its file
    corpus : a driver, or anything that `open_corpus` takes
        A driver's `stream` gets the remaining arguments.
    probability : bool
        Give probabilities, rounded to `precision` places, instead of classes.
    oneclass : bool
        Give only the most probable class of a multiclass label.

    Yields
    ------
    index, values
        The values are the label's name if there are several labels, then the class if these are
        multiclass probabilities, then the prediction or the probability.

    Examples
    --------
    >>> next(estimate("estimator.freedive", "laws"))  # doctest: +SKIP
    (('2024', '101'), (True,))
    """
    if not isinstance(estimator, Estimator):
        estimator = Estimator.load(estimator)
    layout = _Layout(estimator, probability, precision, oneclass)
    for keys, texts in batches(corpus, *args, **kwargs):
        columns = layout.columns(texts)
        each = len(columns[0]) // len(keys)
        for row, values in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
            yield keys[row // each], values


def write_estimates(
    estimator: Estimator | StrPath,
    corpus: Any,
    outfile: StrPath | None = None,
    *,
    probability: bool = False,
    precision: int = 4,
    oneclass: bool = False,
    trusted: Trusted = (),
    modeldefs: StrPath | None = None,
) -> None:
    """Write what `estimate` yields as CSV.

    Parameters
    ----------
    estimator, corpus, probability, precision, oneclass : as for `estimate`
    outfile : path, optional
        By default, standard output.
    trusted, modeldefs : as for `Estimator.load`

    Examples
    --------
    >>> write_estimates("estimator.freedive", "laws", "estimates.csv")  # doctest: +SKIP
    """
    inputs = paths(estimator, modeldefs)
    if not isinstance(estimator, Estimator):
        estimator = Estimator.load(estimator, trusted, modeldefs)
    layout = _Layout(estimator, probability, precision, oneclass)

    def compute(texts: pl.Series) -> list[pl.Series]:
        columns = layout.columns(texts)
        return [pl.Series(c.astype(str) if c.dtype.kind in "bO" else c) for c in columns]

    write_results(as_corpus(corpus), layout.names(), compute, outfile, inputs=inputs)


class _Layout:
    """The columns of the results, which depend on the task and on what is asked."""

    def __init__(
        self, estimator: Estimator, probability: bool, precision: int, oneclass: bool
    ) -> None:
        if probability and not hasattr(estimator, "predict_proba"):
            raise InputError("This estimator's model gives no probabilities. Ask for its classes.")
        self.estimator, self.labels = estimator, as_tuple(estimator.label_names)
        self.probability, self.precision, self.oneclass = probability, precision, oneclass

    def names(self) -> list[str]:
        several = self.estimator.multilabel
        if not self.probability:
            return ["label", "prediction"] if several else [self.labels[0]]
        if self.estimator.multiclass:
            return ["label", "class", "probability"] if several else ["class", "probability"]
        return ["label", "probability"] if several else [f"{self.labels[0]}_prob"]

    def columns(self, texts: Any) -> list[np.ndarray]:
        # Each label has a block: an array of shape (texts, its rows per text) for each column.
        if self.probability:
            proba, classes = self.estimator.predict_proba(texts), self.estimator.classes_
            pairs = (
                zip(proba, classes, strict=True)
                if self.estimator.multilabel
                else [(proba, classes)]
            )
            blocks = [self._probabilities(*pair) for pair in pairs]
        else:
            predicted = self.estimator.predict(texts).reshape(len(texts), -1)
            blocks = [[column[:, None]] for column in predicted.T]
        if self.estimator.multilabel:
            for name, block in zip(self.labels, blocks, strict=True):
                block.insert(0, np.full(block[0].shape, name, dtype=object))
        return [np.hstack(parts).ravel() for parts in zip(*blocks, strict=True)]

    def _probabilities(self, proba: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
        proba = np.asarray(proba, dtype=float)
        if not self.estimator.multiclass:
            positive = proba[:, classes == self.estimator.positive_class_]
            return [positive.sum(axis=1, keepdims=True).round(self.precision)]
        if self.oneclass:
            top = proba.argmax(axis=1, keepdims=True)
            return [classes[top], proba.max(axis=1, keepdims=True).round(self.precision)]
        return [np.broadcast_to(classes, proba.shape), proba.round(self.precision)]
