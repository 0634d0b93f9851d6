"""Several metrics at once: overall, by slice, or with confidence intervals."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from freedive.classes import ABSTAIN, check_same_length
from freedive.errors import InputError, listing
from freedive.models.metrics import Predictions, find_metric
from freedive.workers.frames import take_rows


@dataclass(frozen=True)
class StandardMetric:
    """One of `METRICS`, with a scorer's settings."""

    name: str
    abstain_label: int | str | None
    classes: Sequence[str] | None
    options: Mapping[str, Any]

    def __call__(self, golds: Any, preds: Any = None, probs: Any = None) -> float:
        given = Predictions.read(golds, preds, probs, self.classes, self.abstain_label)
        return given.score_answered(self.name, given.is_multiclass, **self.options)


class Scorer:
    """Compute several metrics from one count of the confusion matrix.

    Parameters
    ----------
    metrics : list of str
        Keys of `METRICS`.
    custom_metric_funcs : dict of name to function
        Each is called as `f(golds, preds, probs)` on every row, and returns a score or a
        dictionary of named scores.
    abstain_label : int, str or None
        Rows where the gold label or the prediction is this are not scored. None scores all.
    metric_kwargs : dict of metric name to its options, optional
        For example `{"fbeta": {"beta": 2}}`. See `metric_score`.
    beta : float, optional
        Short for the example above.
    classes : list of str, optional
        The class names in the order of `probs`' columns; by default, sorted.

    Attributes
    ----------
    metrics : dict of name to function of (golds, preds, probs)

    Examples
    --------
    >>> Scorer(["accuracy", "coverage"]).score([0, 1, 1, 1], [0, 1, 1, -1])
    {'accuracy': 1.0, 'coverage': 0.75}
    """

    def __init__(
        self,
        metrics: Sequence[str] | None = None,
        custom_metric_funcs: Mapping[str, Callable[..., Any]] | None = None,
        abstain_label: int | str | None = ABSTAIN,
        *,
        metric_kwargs: Mapping[str, Mapping[str, Any]] | None = None,
        beta: float | None = None,
        classes: Sequence[str] | None = None,
    ) -> None:
        names = [metrics] if isinstance(metrics, str) else list(metrics or ())
        options = dict(metric_kwargs or {})
        if beta is not None:
            options["fbeta"] = {**options.get("fbeta", {}), "beta": beta}
        if unused := set(options) - set(names):
            raise InputError(f"There are options for {listing(unused)}, which metrics lacks.")
        self.abstain_label, self.classes = abstain_label, classes
        self.metrics: dict[str, Callable[..., Any]] = {}
        for name in names:
            find_metric(name)
            self.metrics[name] = StandardMetric(name, abstain_label, classes, options.get(name, {}))
        self.metrics.update(custom_metric_funcs or {})

    def score(self, golds: Any, preds: Any = None, probs: Any = None) -> dict[str, float]:
        """Return each metric's score: NaN, or 0 for coverage, where there is no row to score.

        Parameters
        ----------
        golds, preds : columns of class numbers or names
        probs : array of shape (rows, classes)
        """
        if golds is None or not (len(golds) or self.metrics):
            raise InputError("Cannot score without gold labels.")
        given = self._read(golds, preds, probs)
        return self._score((golds, preds, probs), given, given)

    def score_slices(
        self, S: np.recarray, golds: Any, preds: Any, probs: Any, as_dataframe: bool = False
    ) -> Any:
        """Score all rows, under "overall", and then each slice's rows.

        Parameters
        ----------
        S : record array of shape (rows,)
            A slicing applier's result. A row is in the slices whose field is positive.
        as_dataframe : bool
            Whether to return a pandas frame with a row per slice, in place of nested dicts.
        """
        check_same_length(S=S, golds=golds, preds=preds, probs=probs)
        if S.dtype.names is None or "overall" in S.dtype.names:
            raise InputError("S needs a named field for each slice, and none called 'overall'.")
        inputs, given = (golds, preds, probs), self._read(golds, preds, probs)
        scores = {"overall": self._score(inputs, given, given)}
        for name in S.dtype.names:
            rows = np.flatnonzero(S[name] > 0)
            scores[name] = found = self._score_rows(inputs, given, rows)
            if not len(rows):  # custom metrics were not called, so their keys are not known
                scores[name] = {key: found.get(key, math.nan) for key in scores["overall"]}
        if not as_dataframe:
            return scores
        import pandas as pd

        return pd.DataFrame(scores).T

    def score_intervals(
        self,
        golds: Any,
        preds: Any = None,
        probs: Any = None,
        *,
        confidence: float = 0.95,
        n_resamples: int = 1000,
        seed: int = 0,
    ) -> dict[str, tuple[float, float]]:
        """Return each metric's percentile bootstrap interval, as (low, high).

        Examples
        --------
        >>> Scorer(["accuracy"]).score_intervals([1] * 100, [1] * 80 + [0] * 20)
        {'accuracy': (0.7..., 0.8...)}
        """
        if not 0 < confidence < 1 or n_resamples < 1:
            raise InputError("confidence must lie between 0 and 1, and n_resamples be positive.")
        names = self.score(golds, preds, probs)
        if not len(golds):
            return dict.fromkeys(names, (math.nan, math.nan))
        draws = list(self._resample((golds, preds, probs), n_resamples, seed))
        table = [[draw.get(name, math.nan) for name in names] for draw in draws]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all NaN
            bounds = np.nanquantile(table, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
        return {name: tuple(pair) for name, pair in zip(names, bounds.T.tolist(), strict=True)}

    def _resample(self, inputs: tuple, n_resamples: int, seed: int) -> Iterator[dict[str, float]]:
        given, size, generator = self._read(*inputs), len(inputs[0]), np.random.default_rng(seed)
        standard = all(isinstance(metric, StandardMetric) for metric in self.metrics.values())
        for _ in range(n_resamples):
            if given and standard and given.probs is None and given.preds is not None:
                # Resampling rows is a multinomial draw over the confusion matrix's cells.
                cells = given.confusion
                counts = generator.multinomial(size, cells.counts / size)
                drawn = replace(given, golds=cells.golds, preds=cells.preds, weights=counts)
                yield self._score(inputs, given, drawn)
            else:
                yield self._score_rows(inputs, given, generator.integers(size, size=size))

    def _read(self, golds: Any, preds: Any, probs: Any) -> Predictions | None:
        """Custom metrics may take any kind of label, so only a standard one has them checked."""
        if any(isinstance(metric, StandardMetric) for metric in self.metrics.values()):
            return Predictions.read(golds, preds, probs, self.classes, self.abstain_label)
        return None

    def _score_rows(
        self, inputs: tuple, given: Predictions | None, rows: np.ndarray
    ) -> dict[str, float]:
        standard = all(isinstance(metric, StandardMetric) for metric in self.metrics.values())
        taken = (
            inputs if standard else tuple(x if x is None else take_rows(x, rows) for x in inputs)
        )
        return self._score(taken, given, given and given.take(rows))

    def _score(
        self, inputs: tuple, whole: Predictions | None, part: Predictions | None
    ) -> dict[str, float]:
        """Score a part. The whole decides the average, since the part may lack a class."""
        scores = {}
        for name, metric in self.metrics.items():
            if whole and part and isinstance(metric, StandardMetric):
                score = part.score_answered(metric.name, whole.is_multiclass, **metric.options)
            else:
                score = metric(*inputs) if len(inputs[0]) else math.nan
            scores.update(score if isinstance(score, dict) else {name: score})
        return scores
