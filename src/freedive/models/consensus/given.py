"""The arguments of a fit, checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from freedive import features as text_features
from freedive.classes import is_known
from freedive.errors import InputError
from freedive.models.checks import check_rows
from freedive.models.consensus.descriptions import Descriptions
from freedive.models.consensus.inputs import check_features, check_mask, check_texts, check_weights
from freedive.models.consensus.rows import Rows
from freedive.models.settings import Settings
from freedive.votes import Votes, as_votes


@dataclass(frozen=True, eq=False)
class Given:
    """What `ConsensusEstimator.fit` takes. `gold` and `answers` are None unless some are known.

    `random` and `hard` say which gold rows were picked so.
    """

    votes: Votes
    texts: "text_features.TextVectors | None"
    features: np.ndarray | None
    gold: np.ndarray | None
    answers: np.ndarray | None
    random: np.ndarray
    hard: np.ndarray
    weights: np.ndarray | None
    descriptions: Descriptions | None

    @classmethod
    def of(
        cls, cardinality: int | None, check_labels: Callable, arguments: Mapping[str, Any]
    ) -> Self:
        votes = check_rows(as_votes(arguments["L"], cardinality))
        n_rows, outcomes = len(votes), votes.outcomes
        texts = check_texts(arguments["texts"], n_rows)
        features = check_features(arguments["features"], n_rows)

        def labels(name: str) -> np.ndarray | None:
            if arguments.get(name) is None:
                return None
            found = check_labels(arguments[name], outcomes, n_rows)
            return found if found.max() >= 0 else None

        gold, answers = labels("gold"), labels("answers")
        random, hard = (
            check_mask(n, arguments.get(n), n_rows) for n in ("gold_random", "gold_hard")
        )
        is_gold = np.zeros(n_rows, bool) if gold is None else is_known(gold)
        random = is_gold & (True if random is None else random)
        hard = is_gold & ~random & (False if hard is None else hard)
        weights = check_weights(arguments.get("weights"), n_rows)
        if described := arguments.get("descriptions"):
            if len(described.texts) != outcomes.cardinality:
                raise InputError(
                    f"descriptions needs a text for each of {outcomes.cardinality} classes."
                )
            own = check_features(described.features, outcomes.cardinality)
            if own is not None and (features is None or own.shape[1] != features.shape[1]):
                raise InputError("The descriptions' features must have the columns of features.")
        if texts is not None and not isinstance(texts, text_features.TextVectors):
            texts = text_features.vectorize(texts)
        return cls(votes, texts, features, gold, answers, random, hard, weights, described)

    @property
    def known(self) -> np.ndarray:
        """Whether each row has a gold label or an answer."""
        return np.zeros(len(self.votes), bool) | np.any([is_known(x) for x in self._labels], axis=0)

    def take(self, rows: np.ndarray) -> Self:
        """Keep some of the rows."""
        names = "votes", "texts", "features", "gold", "answers", "random", "hard", "weights"
        parts = {name: getattr(self, name) for name in names}
        return replace(self, **{n: part[rows] for n, part in parts.items() if part is not None})

    def rows(self, settings: Settings) -> Rows:
        labels = np.column_stack(self._labels) if self._labels else None
        return Rows.of(self.votes, self.texts, self.features, labels, self.weights, settings)

    @property
    def _labels(self) -> list[np.ndarray]:
        return [labels for labels in (self.gold, self.answers) if labels is not None]
