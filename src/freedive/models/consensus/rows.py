"""The rows that a fit reads, in which the copies of a text count once."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from freedive import features as text_features
from freedive.models.consensus.learners import FeatureLearner, Learner, TermLearner
from freedive.models.settings import Settings
from freedive.votes import Votes, patterns


@dataclass(frozen=True, eq=False)
class Rows:
    """The distinct rows of the input, and the learners that read them.

    Attributes
    ----------
    kept : int array, or a slice of all
        The input's rows that stand for themselves and their copies.
    places : int array, or a slice of all
        Each of the input's rows' place among those.
    counts : array of shape (kept rows,), or None where all are 1
        Their weights, with a mean of 1.
    learners : list of Learner
        One for the texts, then one for the features, as far as these are given.
    space : TextSpace, or None if there are no texts
    """

    kept: np.ndarray | slice
    places: np.ndarray | slice
    counts: np.ndarray | None
    learners: list[Learner]
    space: "text_features.TextSpace | None"

    @classmethod
    def of(
        cls,
        votes: Votes,
        texts: "text_features.TextVectors | None",
        features: np.ndarray | None,
        gold: np.ndarray | None,
        weights: np.ndarray | None,
        settings: Settings,
    ) -> Self:
        """Merge the rows that have the same terms, features, votes and gold label."""
        kept: np.ndarray | slice = slice(None)
        places = kept
        terms = None if texts is None else _distinct(texts.matrix)
        dense = None if features is None else _distinct(features)
        if texts is not None and terms is not None and terms[0].shape[0] < len(votes):
            # Texts with no term in common with any other have equal vectors, but are no copies.
            blank = np.where(np.diff(texts.matrix.indptr) == 0, np.arange(len(votes)), -1)
            keys = [terms[1], blank, patterns(votes)[2], *([] if dense is None else [dense[1]])]
            kept, places = _merged(
                [*keys, *([] if gold is None else gold.reshape(len(gold), -1).T)]
            )
            if weights is not None:
                weights = np.bincount(places, weights) / np.bincount(places)
        counts = None if weights is None else weights / weights.mean()
        learners: list[Learner] = []
        if terms is not None:
            group = terms[1][kept]
            learners.append(TermLearner(terms[0], group, _or_ones(counts, group), settings))
        if dense is not None:
            group = dense[1][kept]
            learners.append(FeatureLearner(dense[0], group, _or_ones(counts, group)))
        return cls(kept, places, counts, learners, None if texts is None else texts.space)


def _distinct(vectors: Any) -> tuple[Any, np.ndarray]:
    """Return the distinct vectors, and each row's place among them."""
    probe = np.random.default_rng(0).random(vectors.shape[1])
    # Unlike BLAS, these give equal rows equal sums wherever they lie.
    sums = vectors @ probe if sp.issparse(vectors) else np.einsum("ij,j->i", vectors, probe)
    first, places = _merged([sums])
    return vectors if len(first) == len(places) else vectors[first], places


def _merged(keys: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the first row with each combination of keys, in order, and each row's place."""
    joined, *others = keys
    for key in others:
        joined = np.unique(joined, return_inverse=True)[1] * (np.ptp(key).item() + 1) + key
    _, first, places = np.unique(joined, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[places]


def _or_ones(counts: np.ndarray | None, like: np.ndarray) -> np.ndarray:
    return np.ones(len(like)) if counts is None else counts
