"""Which documents to ask about next: the doubtful ones that are like many other doubtful ones."""

import numpy as np
import scipy.sparse as sp

from freedive.models.schemes import Scheme

RANDOM_SHARE = 0.15  # these find the classes that the model is wrongly sure about
MOST_PROBES = 16
CANDIDATES = 8  # for each row that is chosen


def choose_rows(
    proba: np.ndarray,
    vectors: sp.csr_array,
    scheme: Scheme,
    weights: np.ndarray,
    size: int,
    probe: bool,
) -> np.ndarray:
    """Return `size` rows: mostly the `most_needed`, and some at random.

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
    wanted = [*surest.tolist(), *drawn.tolist(), *most_needed(margin, vectors, size).tolist()]
    return np.array(list(dict.fromkeys(wanted))[:size], np.int64)


def most_needed(margin: np.ndarray, vectors: sp.csr_array, size: int) -> np.ndarray:
    """Return the rows whose label would teach the most, in order, given their TF-IDF vectors.

    A small margin alone favours odd texts, which teach nothing about the others. So it is weighted
    by information density (Settles and Craven 2008), and falls with a row's likeness to those that
    were chosen before it.
    """
    doubt = (1 - margin).astype(np.float32)
    density = vectors @ (vectors.T @ doubt**3) - doubt**3
    need = doubt**2 * np.sqrt(density.clip(0) + 1e-3)
    rows = np.argsort(-need, kind="stable")[: CANDIDATES * size]
    near, need, chosen = vectors[rows], need[rows], []
    for _ in range(min(size, len(rows))):
        chosen.append(best := int(need.argmax()))
        need *= np.where(need < 0, 1, (1 - near @ near[[best]].toarray()[0]).clip(0))
        need[best] = -1
    return rows[chosen]
