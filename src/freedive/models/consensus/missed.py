"""How many of the rows with no vote the rules missed, and how many belong to the default class.

This is learning from positive and unlabelled rows (Elkan and Noto 2008): a class's hits are known
to be its own, and its misses hide among the default's rows. Arrays have the class first.
"""

import numpy as np

from freedive.models.sources.sample import TINY

BINS = 1024  # of a score, in place of sorting the rows by it
NO_ROWS = 0.01  # stands for none, which has no logarithm


def look_alikes(proba: np.ndarray, hits: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """Count the rows that are no hits, yet read like hits. Also say how well hits stand out.

    `proba` comes from the text without the rules' keywords. For each class, it ranks the rows, and
    the list is cut where it correlates best with the hits (Lee and Liu 2003). Where the rules find
    all of a class, they fill the list, however many other rows share their style.

    Returns
    -------
    rows : float
        The rest of the lists. One broad keyword can make a class's list far too long, so this
        follows the median class.
    separation : float
        The share of the hits that the text can find, from 0 to 1: Youden's J of the median class.
    """
    rests, separations = np.transpose(
        [_cut(*pair, counts) for pair in zip(proba, hits, strict=True)]
    )
    scale = np.sqrt(hits @ counts)
    rows = scale.sum() * np.exp(np.median(np.log((rests + NO_ROWS) / scale)))
    return float(rows), float(np.median(separations))


def _cut(proba: np.ndarray, hits: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    proba = proba.astype(float)
    against = np.log(1 - proba + 1e-7) - np.log(proba + 1e-30)
    bins = ((against - against.min()) * ((BINS - 1) / (np.ptp(against) + TINY))).astype(np.intp)
    listed = np.bincount(bins, counts, BINS).cumsum()
    found = np.bincount(bins, counts * hits, BINS).cumsum()
    by_chance = listed / listed[-1]
    excess = found / found[-1] - by_chance
    best, widest = (excess / np.sqrt(listed)).argmax(), excess.argmax()
    return listed[best] - found[best], max(excess[widest], 0) / (1 - by_chance[widest] + TINY)
