"""An independent yes or no for each class."""

from typing import Any, Self

import numpy as np

from freedive.features import TextVectors, vectorize
from freedive.models.consensus import ConsensusModel
from freedive.storage import State
from freedive.votes import Outcomes, Votes


class MultilabelModel:
    """One two-class `ConsensusModel` per class, fitted on the votes about that class.

    A vote for a class says yes, a "not X" vote says no, and with no evidence the answer is no.

    Parameters
    ----------
    class_balance : array of shape (classes,), optional
        The share of the rows that has each class. If any exceeds 1 they are scaled to sum to 1.
    default_class : int, optional
        A class that is as likely as it is that no other class applies, unless it has rules.

    Attributes
    ----------
    models_ : list of ConsensusModel
    precision_, class_balance_, copies_, gold_proba_, outcomes_ : as for `ConsensusModel`
    """

    def __init__(
        self, *, class_balance: np.ndarray | None = None, default_class: int | None = None
    ) -> None:
        self.class_balance, self.default_class = class_balance, default_class

    def fit_predict_proba(
        self,
        votes: Votes,
        texts: Any,
        features: np.ndarray | None = None,
        gold: np.ndarray | None = None,
        **options: Any,
    ) -> np.ndarray:
        """Fit, and return each class's probability, of shape (rows, classes).

        `gold` has that shape too: ones and zeros, or a row of -1.
        """
        texts = texts if isinstance(texts, TextVectors) else vectorize(texts)
        shares = self.class_balance
        if shares is not None and shares.max() >= 1:
            shares = shares / shares.sum()
        models, columns = [], []
        for c in range(votes.outcomes.cardinality):
            balance = None if shares is None else [1 - shares[c], shares[c]]
            model = ConsensusModel(2, class_balance=balance, default_class=0)
            known = None if gold is None else gold[:, c]
            proba = model.fit_predict_proba(about(votes, c), texts, features, known, **options)
            models.append(model)
            columns.append(proba[:, 1])
        self.models_, self.outcomes_ = models, votes.outcomes
        self.gold_proba_ = self._stack([model.gold_proba_[:, 1] for model in models])
        return self._stack(columns)

    def predict_proba(self, votes: Votes, texts: Any, features: Any = None) -> np.ndarray:
        """Return each class's probability, of shape (rows, classes)."""
        vectors = self.models_[0].vectors(texts)
        return self._stack(
            [
                model.predict_proba(about(votes, c), vectors, features)[:, 1]
                for c, model in enumerate(self.models_)
            ]
        )

    @property
    def class_balance_(self) -> np.ndarray:
        return np.array([model.class_balance_[1] for model in self.models_])

    @property
    def precision_(self) -> np.ndarray:
        found = np.ma.masked_invalid([model.precision_ for model in self.models_])
        return found.mean(axis=0).filled(np.nan)

    @property
    def copies_(self) -> np.ndarray:
        groups = np.array([model.copies_ for model in self.models_])
        return np.unique(groups, axis=1, return_inverse=True)[1].ravel()

    def to_state(self) -> State:
        models = [model.to_state() for model in self.models_]
        return {
            "default": self.default_class,
            "outcomes": self.outcomes_.to_state(),
            "models": models,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(default_class=state["default"])
        model.outcomes_ = Outcomes.from_state(state["outcomes"])
        model.models_ = [ConsensusModel.from_state(part) for part in state["models"]]
        classes = range(model.outcomes_.cardinality)
        if len(model.models_) != len(classes) or model.default_class not in (None, *classes):
            raise ValueError("expected a model per class")
        return model

    def _stack(self, columns: list[np.ndarray]) -> np.ndarray:
        proba, default = np.column_stack(columns), self.default_class
        if default is not None and default not in self.outcomes_.label:
            proba[:, default] = (1 - np.delete(proba, default, axis=1)).prod(axis=1)
        return proba


def about(votes: Votes, c: int) -> Votes:
    """Keep the votes about one class, as votes for 1 (yes) or 0 (no)."""
    old = votes.outcomes
    kept = np.flatnonzero(old.label == c)
    answers = (~old.negated[kept]).astype(np.int64)
    outcomes = Outcomes(
        old.source[kept], answers, np.zeros(len(kept), bool), old.n_sources, 2, old.source_names
    )
    matrix = votes.matrix[:, kept]
    confidence = None if votes.confidence is None else matrix.data
    return Votes(matrix.indptr, matrix.indices, outcomes, confidence)
