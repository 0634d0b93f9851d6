"""The default label model."""

from typing import Any, Self

import numpy as np

from freedive import features as text_features
from freedive.errors import InputError
from freedive.models.base import BaseLabeler
from freedive.models.checks import check_balance, check_gold, check_rows, check_saved
from freedive.models.consensus.fit import Known, fit_together, fit_votes
from freedive.models.consensus.inputs import check_features, check_mask, check_texts, check_weights
from freedive.models.consensus.scorer import Explanation, Reader, explain
from freedive.models.sources import SourceModel
from freedive.models.sources.sample import softmax
from freedive.storage import State
from freedive.votes import Outcomes, Votes, as_votes, class_numbers


class ConsensusModel(BaseLabeler):
    """Label rows from votes and, where given, their texts, their features and some gold labels.

    Parameters
    ----------
    cardinality : int, optional
        The number of classes. By default it is taken from the votes.
    class_balance : sequence or dict, optional
        How common the classes are, roughly, as shares or counts. By default it is estimated.
    default_class : int or str, optional
        The class of a row that no other class claims. Rules that all name one class need it.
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
        Each gold row's probabilities when its own label is hidden, in row order.

    Examples
    --------
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> L = [[1, -1], [1, -1], [-1, -1], [-1, 0], [-1, 0], [-1, -1]]
    >>> ConsensusModel().fit_predict_proba(L, texts).argmax(axis=1)
    array([1, 1, 1, 0, 0, 0])
    """

    def __init__(
        self,
        cardinality: int | None = None,
        *,
        class_balance: Any = None,
        default_class: int | str | None = None,
        random_state: int = 0,
    ) -> None:
        self.cardinality = cardinality
        self.class_balance = class_balance
        self.default_class = default_class
        self.random_state = random_state

    def fit(
        self,
        L: Any,
        texts: Any = None,
        features: Any = None,
        gold: Any = None,
        *,
        gold_random: Any = None,
        gold_hard: Any = None,
        weights: Any = None,
    ) -> Self:
        """Learn from the votes and whatever else is given.

        Parameters
        ----------
        L : votes in any form that `freedive.votes.as_votes` accepts
        texts : list or column of str, or the result of `freedive.features.vectorize`, optional
        features : array of shape (rows, features), optional
            Embeddings, or any other numbers that describe the rows.
        gold : array of shape (rows,), optional
            True labels, with -1 where the label is unknown.
        gold_random : bool array of shape (rows,), optional
            The gold rows that were drawn at random; by default all were.
        gold_hard : bool array of shape (rows,), optional
            The other gold rows that were picked by a program from their votes, text or features,
            as the review list does. The rest may have been chosen for their class, so they tell
            nothing about the class balance.
        weights : array of shape (rows,), optional
            How many rows of the corpus each row stands for, if these are a sample.
        """
        self._fit(L, texts, features, gold, gold_random, gold_hard, weights)
        return self

    def fit_predict_proba(
        self,
        L: Any,
        texts: Any = None,
        features: Any = None,
        gold: Any = None,
        *,
        gold_random: Any = None,
        gold_hard: Any = None,
        weights: Any = None,
    ) -> np.ndarray:
        """Fit as `fit` does, and return these rows' probabilities, of shape (rows, classes).

        A gold row keeps its gold label. Any other row's text is judged by a model that did not
        learn from that row, so this can beat `fit` followed by `predict_proba`.
        """
        votes, gold, proba = self._fit(L, texts, features, gold, gold_random, gold_hard, weights)
        if proba is None:
            proba = self.sources_.proba(votes)
        if gold is not None:
            proba[gold >= 0] = gold[gold >= 0, None] == np.arange(proba.shape[1])
        return proba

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
        if self._reader.space is None:
            raise InputError("The model was fitted without texts, so it cannot read them.")
        return self._reader.space.vectors(texts)

    def predict(self, L: Any, texts: Any = None, features: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """Return each row's most probable class, or -1 where nothing decides.

        `options` are `return_probs` and `tie_break_policy`, as in every label model.
        """
        return super().predict(L, texts=texts, features=features, **options)

    def explain(self, L: Any, texts: Any = None, features: Any = None) -> Explanation:
        """Split each row's logits into the prior, each vote's share and the text's."""
        votes, read = self._inputs(L, texts, features)
        return explain(self.sources_, votes, read)

    def to_state(self) -> State:
        outcomes = self._fitted()
        return {
            "cardinality": self.cardinality,
            "class_balance": self._balance(outcomes),
            "default_class": self.default_class,
            "random_state": self.random_state,
            "sources": self.sources_.to_state(),
            "reader": self._reader.to_state(),
            "gold_proba": self.gold_proba_,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings = "cardinality", "class_balance", "default_class", "random_state"
        model = cls(**{name: state[name] for name in settings})
        sources = SourceModel.from_state(state["sources"])
        reader = Reader.from_state(state["reader"], sources.outcomes.cardinality)
        shape = len(state["gold_proba"]), sources.outcomes.cardinality
        model._adopt(sources, reader, check_saved(state["gold_proba"], shape, 0, 1))
        return model

    def _fit(
        self,
        L: Any,
        texts: Any,
        features: Any,
        gold: Any,
        gold_random: Any,
        gold_hard: Any,
        weights: Any,
    ) -> tuple[Votes, np.ndarray | None, np.ndarray | None]:
        """Fit. Return the votes, the checked gold, and the probabilities if the fit made them."""
        votes = check_rows(as_votes(L, self.cardinality))
        n_rows, outcomes = len(votes), votes.outcomes
        texts, features = check_texts(texts, n_rows), check_features(features, n_rows)
        gold = None if gold is None else check_gold(gold, outcomes, n_rows)
        known = Known(
            self._balance(outcomes),
            self._default(outcomes),
            None if gold is None or gold.max() < 0 else gold,
            check_mask("gold_random", gold_random, n_rows),
            check_mask("gold_hard", gold_hard, n_rows),
            check_weights(weights, n_rows),
        )
        if texts is None and features is None:
            sources, gold_proba = fit_votes(votes, known)
            self._adopt(sources, Reader(), gold_proba)
            return votes, gold, None
        if texts is not None and not isinstance(texts, text_features.TextVectors):
            texts = text_features.vectorize(texts)
        sources, reader, proba = fit_together(votes, texts, features, known)
        self._adopt(sources, reader, proba[[] if gold is None else gold >= 0])
        return votes, gold, proba

    def _default(self, outcomes: Outcomes) -> int | None:
        if self.default_class is None:
            return None
        given, size = np.array([self.default_class], object), outcomes.cardinality
        (number,) = class_numbers(given, size, outcomes.class_names, lambda _: "default_class")
        if number < 0:
            raise InputError(f"default_class is {self.default_class!r}, which is not a class.")
        return int(number)

    def _balance(self, outcomes: Outcomes) -> np.ndarray | None:
        if self.class_balance is None:
            return None
        return check_balance(self.class_balance, outcomes.cardinality, outcomes.class_names)

    def _adopt(self, sources: SourceModel, reader: Reader, gold_proba: np.ndarray) -> None:
        self.sources_, self._reader, self.gold_proba_ = sources, reader, gold_proba
        self.precision_, self.class_balance_ = sources.precision, sources.balance
        self.copies_, self.outcomes_ = sources.copies, sources.outcomes

    def _inputs(self, L: Any, texts: Any, features: Any) -> tuple[Votes, np.ndarray | None]:
        self._fitted()
        votes = self._read(L)
        texts, features = check_texts(texts, len(votes)), check_features(features, len(votes))
        return votes, self._reader.logits(texts, features)

    def _has_evidence(self, votes: Votes, **inputs: Any) -> np.ndarray | bool:
        return self.default_class is not None or super()._has_evidence(votes, **inputs)
