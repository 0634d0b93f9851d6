"""The trade between the labels' precision and the share of them that is kept."""

import numpy as np

from freedive.classes import is_known
from freedive.report.scored import Fit, same
from freedive.report.scores import interval
from freedive.report.wording import Figures, plain, ratio

POINTS = 20
FEWEST = 10  # checked documents, for a point


def sure_figures(sure: int, documents: int, fit: Fit) -> Figures | None:
    """Describe the guarantee, if a precision was asked for."""
    if (found := fit.guarantee) is None:
        return None
    return {
        "precision": found.precision,
        "threshold": found.threshold and plain(found.threshold),
        "documents": sure,
        "share": ratio(sure, documents),
        "more_gold": found.more,
    }


def trade_off(fit: Fit) -> list[Figures]:
    """For ever lower confidences: the share of the labels kept, and of those that are right."""
    sample = fit.sample
    has_truth = is_known(sample.truth)
    labels, checked = (
        (sample.truth, has_truth) if has_truth.any() else (sample.gold, sample.gold_random)
    )
    if checked.sum() < FEWEST:
        return []
    confidence, right = sample.confidence[checked], same(labels, sample.guessed)[checked]
    return [
        {
            "threshold": plain(level),
            "kept": plain(np.average(sample.confidence >= level, weights=fit.weights)),
            "documents": int(kept.sum()),
            "precision": ratio(right[kept].sum(), kept.sum()),
            "interval": interval(right[kept].sum(), kept.sum()),
        }
        for level in np.unique(np.quantile(confidence, np.arange(POINTS) / POINTS, method="lower"))[
            ::-1
        ]
        if (kept := confidence >= level).sum() >= FEWEST
    ]
