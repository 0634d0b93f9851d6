"""One metric by its name."""

from collections.abc import Mapping, Sequence
from typing import Any

from freedive.classes import ABSTAIN, Classes, encode_labels
from freedive.errors import InputError, listing
from freedive.models.confusion import Confusion
from freedive.models.metrics import METRICS, Metric, Predictions, find_metric

__all__ = ["METRICS", "Confusion", "Metric", "metric_score"]

INPUTS = ("golds", "preds", "probs")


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

    Returns
    -------
    float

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
        names = Classes(given.names or ())
        present = [x for x in labels if not isinstance(x, str) or names.find(x) is not None]
        unwanted[part] = encode_labels(present, classes=given.names)[0][0].tolist()
    return given.score(metric, unwanted, **kwargs)
