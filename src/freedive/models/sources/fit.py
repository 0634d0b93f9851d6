"""Fit the sources."""

import numpy as np

from freedive.models.sources.model import SourceModel
from freedive.votes import Votes


def fit_sources(
    votes: Votes,
    *,
    balance: np.ndarray | None = None,
    default_class: int | None = None,
    gold: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> SourceModel:
    """Learn what each vote is worth."""
    outcomes, matrix = votes.outcomes, votes.matrix
    k = outcomes.cardinality
    weights = np.ones(len(votes)) if weights is None else weights
    allowed = outcomes.classes.toarray()
    counts = votes.counts()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    if gold is not None:
        shares[gold >= 0] = np.eye(k)[gold[gold >= 0]]
    seen = matrix.T @ (shares * weights[:, None])
    if balance is None:
        balance = (weights @ shares + 1) / (weights @ shares + 1).sum()
    right = np.bincount(outcomes.source, (seen * allowed).sum(axis=1), outcomes.n_sources)
    total = np.bincount(outcomes.source, seen.sum(axis=1), outcomes.n_sources)
    precision = np.where(total > 0, right / np.maximum(total, 1e-12), np.nan)
    mass = seen.sum(axis=0) + 1
    evidence = allowed * np.log(1 + 2.3 * k) * (mass / mass.mean()) ** -0.2
    bias = 0.1 * np.log(balance)
    silent = np.log(balance)
    if default_class is not None:
        silent = np.log(0.1 * balance + 0.9 * np.eye(k)[default_class])
    copies = np.arange(outcomes.n_sources)
    return SourceModel(outcomes, evidence, bias, silent, balance, precision, copies)
