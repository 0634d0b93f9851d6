"""The default label model."""

from typing import Any, Self

import numpy as np

from freedive import features as text_features
from freedive.errors import InputError
from freedive.models.checks import check_balance, check_gold, check_saved
from freedive.models.consensus.catch_all import find_catch_all
from freedive.models.consensus.descriptions import Descriptions
from freedive.models.consensus.estimator import ConsensusEstimator
from freedive.models.consensus.inputs import check_features, check_texts
from freedive.models.consensus.problem import Problem, Solution
from freedive.models.consensus.scorer import Explanation, TextScorer, explain
from freedive.models.settings import CAUTIOUS, Settings
from freedive.models.sources import SourceModel
from freedive.models.sources.sample import softmax
from freedive.storage import State
from freedive.votes import Outcomes, Votes


class ConsensusModel(ConsensusEstimator):
    """Label rows from votes and, where given, their texts, their features and some gold labels.

    Parameters
    ----------
    cardinality : int, optional
        The number of classes. By default it is taken from the votes.
    class_balance : sequence or dict, optional
        How common the classes are, roughly, as shares or counts. By default it is estimated.
    default_class : int or str, optional
        The class of a row that no other class claims. Rules that all name one class need it.
    settings : Settings, optional
        The fit's constants, for experiments.
    random_state : int
        Has no effect: the fit draws no random numbers, so every seed gives the same labels.

    Attributes
    ----------
    precision_ : array of shape (sources,)
        The estimated share of each source's votes that are right; NaN if it never voted.
    class_balance_ : array of shape (classes,)
    copies_ : int array of shape (sources,)
        Sources with the same number are copies or near-copies, and count once.
    sources_ : SourceModel
        The evidence of each vote, and the baselines.
    gold_proba_ : array of shape (gold rows, classes)
        Each gold row's probabilities by a fit that did not see its label, in row order.
    gold_not_random_ : str or None
        Why the gold rows that were given as a random draw are plainly none, if that is so.

    Examples
    --------
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> L = [[1, -1], [1, -1], [-1, -1], [-1, 0], [-1, 0], [-1, -1]]
    >>> ConsensusModel().fit_predict_proba(L, texts).argmax(axis=1)
    array([1, 1, 1, 0, 0, 0])
    """

    def predict_proba(self, L: Any, texts: Any = None, features: Any = None) -> np.ndarray:
        """Return each row's class probabilities, of shape (rows, classes).

        Give texts and features if, and only if, the fit had them.
        """
        votes, read = self._inputs(L, texts, features)
        if read is None:
            return self.sources_.proba(votes)
        return softmax(np.add(self.sources_.log_proba(votes).T, read.T, order="C")).T.copy()

    def vectors(self, texts: Any) -> "text_features.TextVectors":
        """Read texts once, for every model that was fitted on the same `TextVectors`."""
        self._fitted()
        if self._text.space is None:
            raise InputError("The model was fitted without texts, so it cannot read them.")
        return self._text.space.vectors(texts)

    def predict(self, L: Any, texts: Any = None, features: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """Return each row's most probable class, or -1 where nothing decides.

        `options` are `return_probs` and `tie_break_policy`, as in every label model.
        """
        return super().predict(L, texts=texts, features=features, **options)

    def explain(self, L: Any, texts: Any = None, features: Any = None) -> Explanation:
        """Split each row's logits into the prior, each vote's share and the text's."""
        votes, read = self._inputs(L, texts, features)
        return explain(self.sources_, votes, read)

    @property
    def parts(self) -> list[Solution]:
        """The fitted linear models: here, one."""
        return [Solution(self.sources_, self._text)]

    def to_state(self) -> State:
        outcomes = self._fitted()
        return {
            "cardinality": self.cardinality,
            "class_balance": self._balance(outcomes),
            "default_class": self.default_class,
            "random_state": self.random_state,
            "sources": self.sources_.to_state(),
            "reader": self._text.to_state(),
            "gold_proba": self.gold_proba_,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings = "cardinality", "class_balance", "default_class", "random_state"
        model = cls(**{name: state[name] for name in settings})
        sources = SourceModel.from_state(state["sources"])
        text = TextScorer.from_state(state["reader"], sources.outcomes.cardinality)
        shape = len(state["gold_proba"]), sources.outcomes.cardinality
        gold_proba = check_saved(state["gold_proba"], shape, 0, 1)
        model._adopt([Solution(sources, text)], [gold_proba], sources.outcomes)
        return model

    def _check_gold(self, gold: Any, outcomes: Outcomes, n_rows: int) -> np.ndarray:
        return check_gold(gold, outcomes, n_rows)

    def _problems(self, votes: Votes, descriptions: Descriptions | None) -> list[Problem]:
        outcomes = votes.outcomes
        stated, default = self._balance(outcomes), self._default(outcomes)
        return [Problem(votes, stated, default, outcomes.class_names, descriptions=descriptions)]

    def _usual_settings(self, problems: list[Problem]) -> Settings:
        usual = Settings()
        return usual if find_catch_all(problems[0], usual.one_sided) is None else CAUTIOUS

    def _join(self, answers: list[np.ndarray], outcomes: Outcomes) -> np.ndarray:
        return answers[0]

    def _guess(self, proba: np.ndarray, default: int | None) -> tuple[np.ndarray, np.ndarray]:
        return proba.argmax(axis=1)[:, None] == np.arange(proba.shape[1]), proba.max(axis=1)

    def _adopt(
        self, solutions: list[Solution], gold_proba: list[np.ndarray], outcomes: Outcomes
    ) -> None:
        (solution,) = solutions
        self.sources_, self._text = solution.sources, solution.text
        self.precision_, self.class_balance_ = self.sources_.precision, self.sources_.balance
        self.copies_, self.outcomes_ = self.sources_.copies, outcomes
        (self.gold_proba_,) = gold_proba

    def _balance(self, outcomes: Outcomes) -> np.ndarray | None:
        if self.class_balance is None:
            return None
        return check_balance(self.class_balance, outcomes.cardinality, outcomes.class_names)

    def _inputs(self, L: Any, texts: Any, features: Any) -> tuple[Votes, np.ndarray | None]:
        self._fitted()
        votes = self._read(L)
        texts, features = check_texts(texts, len(votes)), check_features(features, len(votes))
        return votes, self._text.logits(texts, features)

    def _has_evidence(self, votes: Votes, **inputs: Any) -> np.ndarray | bool:
        return self.default_class is not None or super()._has_evidence(votes, **inputs)
