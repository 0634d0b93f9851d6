"""Fit votes and texts together."""

from dataclasses import replace

import numpy as np

from freedive.features import TextVectors
from freedive.models.consensus.scorer import Reader
from freedive.models.sources import SourceModel, fit_sources
from freedive.votes import Votes


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def fit_consensus(
    votes: Votes,
    texts: TextVectors | None,
    features: np.ndarray | None,
    *,
    balance: np.ndarray | None,
    default_class: int | None,
    gold: np.ndarray,
    gold_random: np.ndarray,
    weights: np.ndarray,
) -> tuple[SourceModel, Reader, np.ndarray]:
    """Return the scorer's two parts, and each row's probabilities without its own gold label."""
    sources = fit_sources(
        votes, balance=balance, default_class=default_class, gold=gold, weights=weights
    )
    blocks = [] if texts is None else [texts.matrix @ texts.basis]
    vectors = np.hstack(blocks + ([] if features is None else [features]))
    mean = vectors.mean(axis=0)
    vectors = vectors - mean
    inverse = np.linalg.inv(vectors.T @ vectors + 3 * np.eye(len(mean)))
    leverage = ((vectors @ inverse) * vectors).sum(axis=1, keepdims=True)
    evidence = sources.log_proba(votes)
    target = softmax(evidence)
    for _ in range(3):
        target[gold >= 0] = np.eye(target.shape[1])[gold[gold >= 0]]
        target -= target.mean(axis=0)
        slopes = inverse @ (vectors.T @ target)
        held_out = (vectors @ slopes - leverage * target) / (1 - leverage)
        proba = softmax(evidence + 10 * held_out)
        target = softmax(2 * (evidence + 10 * held_out))
    shift = 10 * mean @ slopes
    sources = replace(sources, bias=sources.bias - shift, silent=sources.silent - shift)
    split = 0 if texts is None else texts.basis.shape[1]
    reader = Reader(
        None if texts is None else texts.space,
        None if texts is None else (texts.basis @ (10 * slopes[:split])).astype(np.float32),
        None if features is None else 10 * slopes[split:],
    )
    return sources, reader, proba
