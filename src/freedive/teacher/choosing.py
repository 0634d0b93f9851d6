"""Which documents to ask about next: uncertainty sampling by margin (Scheffer et al. 2001)."""

import numpy as np

from freedive.models.schemes import Scheme

RANDOM_SHARE = 0.15  # these find the classes that the model is wrongly sure about
MOST_PROBES = 16


def choose_rows(
    proba: np.ndarray, scheme: Scheme, weights: np.ndarray, size: int, probe: bool
) -> np.ndarray:
    """Return `size` rows: mostly those whose two likeliest labels are closest, and some at random.

    With `probe`, up to half are each class's surest rows, which show whether a teacher can read.
    `weights` are how many documents each row stands for.
    """
    luck, margin = np.random.default_rng([0x7EAC, len(proba)]), scheme.margin(proba)
    order = np.lexsort((luck.random(len(proba)), margin))
    surest = order[:0]
    if probe:
        by_class = order[::-1][np.argsort(proba.argmax(axis=1)[order[::-1]], kind="stable")]
        classes = proba.argmax(axis=1)[by_class]
        rank = np.arange(len(order)) - classes.searchsorted(classes)
        surest = by_class[np.lexsort((-margin[by_class], rank))][: min(size // 2, MOST_PROBES)]
    drawn = np.argsort(luck.exponential(size=len(proba)) / weights)[: round(RANDOM_SHARE * size)]
    wanted = [*surest.tolist(), *drawn.tolist(), *order[:size].tolist()]
    return np.array(list(dict.fromkeys(wanted))[:size], np.int64)
