"""Fit the model on the sample, and find how far its labels can be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from freedive import features
from freedive.models import Descriptions, Settings
from freedive.models.schemes import Scheme
from freedive.pipeline.cache import Cache
from freedive.report import Picked, Scored, Voted
from freedive.report.scored import same
from freedive.rules import RuleSet
from freedive.trust import Calibration, Guarantee, sampling_units
from freedive.trust.order import ONE_PART, lie_apart


@dataclass(frozen=True, eq=False)
class Learning:
    """The sample, and all else that the model learns from."""

    rules: RuleSet
    scheme: Scheme
    settings: Settings | None
    sample: Voted
    weights: np.ndarray
    vectors: "features.TextVectors"
    embeddings: np.ndarray | None
    descriptions: Descriptions | None

    def guess(
        self, rows: np.ndarray, weights: np.ndarray, answers: np.ndarray | None
    ) -> tuple[np.ndarray, bool]:
        """Fit some rows quickly. Return their probabilities, and if the answers were believed.

        The random gold labels are left out, so that their rows are asked about as any others are.
        """
        model, sample = self._model(), self.sample
        gold = sample.gold.copy()
        gold[sample.gold_random] = -1
        proba = model.guess(
            sample.votes[rows],
            self.vectors[rows],
            None if self.embeddings is None else self.embeddings[rows],
            gold=gold[rows],
            gold_random=np.zeros(len(rows), bool),
            gold_hard=sample.picked[rows] == Picked.HARD,
            weights=weights,
            descriptions=self.descriptions,
            answers=answers,
        )
        return proba, model.believed_ > 0

    def margins(self) -> np.ndarray:
        """Return each row's margin by a quick fit."""
        rows = np.arange(len(self.weights))
        return self.scheme.margin(self.guess(rows, self.weights, None)[0])

    def fit(self, answers: np.ndarray | None, split: str | None) -> tuple[Any, np.ndarray]:
        """Return the model, and the sample's probabilities without its gold labels."""
        model, sample = self._model(), self.sample
        units = drawn_units(sample, self.weights, split)
        apart = lie_apart(self.vectors.matrix, self.weights, sample.gold_random, units)
        proba = model.fit_predict_proba(
            sample.votes,
            self.vectors,
            self.embeddings,
            sample.gold if sample.is_gold.any() else None,
            gold_random=sample.gold_random & (not apart),
            gold_hard=sample.picked == Picked.HARD,
            weights=self.weights,
            descriptions=self.descriptions,
            answers=answers,
        )
        proba[sample.is_gold] = model.gold_proba_
        if apart:
            model.gold_not_random_ = ONE_PART
        return model, proba

    def calibration(self, model: Any, proba: np.ndarray) -> Calibration:
        """Fit the confidence to the random gold labels, however few they are."""
        random, scheme = self.sample.gold_random & (not model.gold_not_random_), self.scheme
        truth = scheme.choices(scheme.flags(self.sample.gold[random], proba.shape[1]).astype(float))
        choices, free = scheme.choices(proba[random]), 0 if scheme.multilabel else -1
        return Calibration.fit(choices, truth.argmax(axis=1), int(random.sum()), free)

    def _model(self) -> Any:
        return self.scheme.model(
            class_balance=self.rules.class_balance(),
            default_class=self.rules.default_class(),
            settings=self.settings,
        )


def describe(
    rules: RuleSet, encoder: "features.Encoder | None", cache: Cache
) -> Descriptions | None:
    """Join each class's sentences. Its embedding is the mean of theirs."""
    if not rules.descriptions:
        return None
    sentences = rules.described()
    texts = [" ".join(own) for own in sentences]
    if encoder is None:
        return Descriptions(texts)
    found = cache.embeddings(features.as_texts([x for own in sentences for x in own]), encoder)
    parts = np.split(found, np.cumsum(list(map(len, sentences)))[:-1])
    sums = np.array([part.sum(axis=0) for part in parts])
    return Descriptions(texts, sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-12))


def drawn_units(sample: Voted, weights: np.ndarray, split: str | None) -> np.ndarray:
    """Number the random gold rows, so that those that were drawn together share a number."""
    if not (split and sample.gold_random.any()):
        return np.arange(sample.gold_random.sum())
    documents = sample.ids[:, :-1].select(pl.struct(pl.all()).rle_id()).to_series().to_numpy()
    return sampling_units(documents, weights, sample.gold_random)


def guarantee(precision: float | None, sample: Scored, units: np.ndarray) -> Guarantee | None:
    """Find which labels are sure, if a precision is asked for."""
    if precision is None:
        return None
    drawn = sample.take(sample.gold_random)
    return Guarantee.find(precision, drawn.confidence, same(drawn.gold, drawn.guessed), units)
