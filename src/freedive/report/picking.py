"""Which documents a person should label next."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from freedive.report.scored import SEED, Fit, Scored

SIZE = 200
RANDOM = False, True, False, False, True  # which documents are drawn at random, over and over


@dataclass(frozen=True, eq=False)
class Review:
    """Rows of the sample to label, in order. Any first part of the list is a good shorter list.

    Attributes
    ----------
    rows : int array
    random : bool array like `rows`
    drawn : int array
        The random rows in the order of their draw. It includes gold rows that were picked as hard
        before: a random sample that left those out would look too easy.
    """

    rows: np.ndarray
    random: np.ndarray
    drawn: np.ndarray


def pick(fit: Fit, size: int = SIZE) -> Review:
    """Mix documents drawn at random with those whose label would teach the most."""
    sample = fit.sample
    order = draw_order(sample.ids, fit.weights)
    order = order[~sample.gold_random[order]]
    unseen = order[~sample.is_gold[order]]
    random = np.resize(RANDOM, min(size, len(unseen)))
    n_random = int(random.sum())
    rows = np.empty(len(random), np.int64)
    rows[random] = unseen[:n_random]
    rows[~random] = _hard(sample, unseen[n_random:], len(rows) - n_random)
    reach = np.flatnonzero(order == unseen[n_random - 1])[0] + 1 if n_random else 0
    return Review(rows, random, order[:reach])


def draw_order(ids: pl.DataFrame, weights: np.ndarray) -> np.ndarray:
    """Order rows so that any first part is a uniform draw from the corpus, each id once.

    The order follows from the ids alone, so a later round goes on with the same draw. A row that
    stands for more documents comes sooner, in proportion (Efraimidis and Spirakis, 2006).
    """
    hashes = ids.hash_rows(seed=0)
    rows = hashes.is_first_distinct().arg_true().to_numpy().astype(np.int64)
    keys = hashes.to_numpy()[rows] / weights[rows]
    return rows[keys.argsort()]


def _hard(sample: Scored, rows: np.ndarray, size: int) -> np.ndarray:
    """Draw rows in proportion to their Gini impurity.

    The most uncertain rows are much alike, and often odd. A draw spreads over every doubtful kind
    of document, and most over the kinds that many documents share.
    """
    proba = sample.proba[rows]
    impurity = np.einsum("ij,ij->i", proba, 1 - proba)
    keys = np.random.default_rng(SEED).exponential(size=len(rows)) / (impurity + 1e-3)
    return rows[keys.argsort()[:size]]
