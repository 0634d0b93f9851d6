"""An independent yes or no for each class."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from freedive.classes import is_known
from freedive.errors import InputError, listing
from freedive.models.checks import check_balance
from freedive.models.consensus import ConsensusModel
from freedive.models.consensus.descriptions import Descriptions
from freedive.models.consensus.estimator import ConsensusEstimator
from freedive.models.consensus.inputs import check_flags, check_texts
from freedive.models.consensus.problem import Problem, Solution
from freedive.models.settings import CAUTIOUS, Settings
from freedive.storage import State
from freedive.votes import Outcomes, Votes

METRICS = "accuracy", "f1_micro", "f1_macro"


class MultilabelModel(ConsensusEstimator):
    """Give a row any number of classes: `ConsensusModel`'s fit, once for each class.

    A vote for a class says yes, a "not X" vote says no, and with no evidence the answer is no.

    Parameters
    ----------
    cardinality, settings, random_state : as for `ConsensusModel`
    class_balance : sequence or dict, optional
        The share of the rows that has each class. If any is 1 or more, they are scaled to sum to 1.
    default_class : int or str, optional
        The class of a row that has no other. Unless it has rules, it is as likely as that is.

    Attributes
    ----------
    models_ : list of ConsensusModel
    precision_, class_balance_, copies_, gold_proba_, gold_not_random_ : as for `ConsensusModel`

    Examples
    --------
    >>> L = [[0, -1], [0, 1], [-1, 1], [-1, -1]]
    >>> MultilabelModel().fit(L).predict(L).tolist()
    [[1, 0], [1, 1], [0, 1], [0, 0]]
    """

    def predict_proba(self, L: Any, texts: Any = None, features: Any = None) -> np.ndarray:
        """Return each class's probability, of shape (rows, classes).

        Give texts and features if, and only if, the fit had them.
        """
        outcomes, votes = self._fitted(), self._read(L)
        if (texts := check_texts(texts, len(votes))) is not None and not hasattr(texts, "space"):
            texts = self.vectors(texts)
        answers = [
            model.predict_proba(about(votes, c, outcomes), texts, features)
            for c, model in enumerate(self.models_)
        ]
        return self._join(answers, outcomes)

    def vectors(self, texts: Any) -> Any:
        """Read texts once, as `ConsensusModel.vectors` does."""
        return self.models_[0].vectors(texts)

    def predict(  # type: ignore[override]
        self, L: Any, texts: Any = None, features: Any = None, return_probs: bool = False
    ) -> Any:
        """Return ones and zeros of shape (rows, classes), or those and the probabilities."""
        proba = self.predict_proba(L, texts, features)
        return (self.decide(proba), proba) if return_probs else self.decide(proba)

    def decide(self, proba: np.ndarray) -> np.ndarray:
        """Turn probabilities into ones and zeros. A row with no class gets the default."""
        return self._guess(proba, self._default(self._fitted()))[0].astype(np.int8)

    def score(  # type: ignore[override]
        self, L: Any, Y: Any, metrics: Sequence[str] = ("accuracy",), **inputs: Any
    ) -> dict[str, float]:
        """Score `predict` on the rows of `Y` that are known. `Y` is given as `gold` is.

        The metrics are "accuracy", which needs a row's every class right, "f1_micro" and
        "f1_macro". `inputs` are `texts` and `features`.
        """
        from sklearn.metrics import accuracy_score, f1_score

        if odd := set(metrics) - set(METRICS):
            raise InputError(f"{listing(sorted(odd))}: the metrics are {listing(METRICS)}.")
        labels = self.predict(L, **inputs)
        truth = check_flags("Y", Y, *labels.shape)
        known = is_known(truth)
        pair = truth[known], labels[known]
        return {
            name: float(
                accuracy_score(*pair)
                if name == "accuracy"
                else f1_score(*pair, average=name.removeprefix("f1_"), zero_division=0)
            )
            for name in metrics
        }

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

    @property
    def parts(self) -> list[Solution]:
        """The fitted linear models: one for each class."""
        return [part for model in self.models_ for part in model.parts]

    def to_state(self) -> State:
        outcomes = self._fitted()
        return {
            "default": self._default(outcomes),
            "outcomes": outcomes.to_state(),
            "models": [model.to_state() for model in self.models_],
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

    def _check_gold(self, gold: Any, outcomes: Outcomes, n_rows: int) -> np.ndarray:
        return check_flags("gold", gold, n_rows, outcomes.cardinality)

    def _problems(self, votes: Votes, descriptions: Descriptions | None) -> list[Problem]:
        outcomes = votes.outcomes
        shares, names, default = (
            self._shares(outcomes),
            outcomes.class_names,
            self._default(outcomes),
        )
        return [
            Problem(
                about(votes, c),
                None if shares is None else np.array([1 - shares[c], shares[c]]),
                0,
                None if names is None or c == default else ("", names[c]),
                descriptions=descriptions.of_one(c) if descriptions and c != default else None,
            )
            for c in range(outcomes.cardinality)
        ]

    def _usual_settings(self, problems: list[Problem]) -> Settings:
        return CAUTIOUS

    def _shares(self, outcomes: Outcomes) -> np.ndarray | None:
        if (given := self.class_balance) is None:
            return None
        shares = check_balance(given, outcomes.cardinality, outcomes.class_names)
        values = np.array(list(dict(given).values()) if hasattr(given, "keys") else given, float)
        return shares * values.sum() if values.max() < 1 else shares.clip(None, 1 - 1e-6)

    def _join(self, answers: list[np.ndarray], outcomes: Outcomes) -> np.ndarray:
        proba, default = np.column_stack([yes[:, 1] for yes in answers]), self._default(outcomes)
        if default is not None and default not in outcomes.label:
            proba[:, default] = (1 - np.delete(proba, default, axis=1)).prod(axis=1)
        return proba

    def _guess(self, proba: np.ndarray, default: int | None) -> tuple[np.ndarray, np.ndarray]:
        flags = proba > 0.5
        if default is not None:
            flags[~flags.any(axis=1), default] = True
        return flags, np.maximum(proba, 1 - proba).prod(axis=1)

    def _adopt(
        self, solutions: list[Solution], gold_proba: list[np.ndarray], outcomes: Outcomes
    ) -> None:
        self.models_ = [ConsensusModel(2, default_class=0) for _ in solutions]
        for model, solution, proba in zip(self.models_, solutions, gold_proba, strict=True):
            model._adopt([solution], [proba], solution.sources.outcomes)
        self.outcomes_ = outcomes


def about(votes: Votes, c: int, fitted: Outcomes | None = None) -> Votes:
    """Keep the votes about one class, as votes for 1 (yes) or 0 (no).

    The class has the number `c` among the `fitted` outcomes, or else among the votes' own.
    """
    old = votes.outcomes
    kept = np.flatnonzero(old.labels_in(fitted or old) == c)
    answers = (~old.negated[kept]).astype(np.int64)
    outcomes = Outcomes(
        old.source[kept], answers, np.zeros(len(kept), bool), old.n_sources, 2, old.source_names
    )
    matrix = votes.matrix[:, kept]
    confidence = None if votes.confidence is None else matrix.data
    return Votes(matrix.indptr, matrix.indices, outcomes, confidence)
