"""What the models for one label and for several share: the inputs, the gold labels and the fit."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from freedive import features as text_features
from freedive.classes import as_array, class_numbers, is_known
from freedive.errors import InputError
from freedive.models.base import BaseLabeler
from freedive.models.checks import check_rows
from freedive.models.consensus.draw import why_not_random
from freedive.models.consensus.fit import solve
from freedive.models.consensus.folds import cross_validate, thin
from freedive.models.consensus.inputs import check_features, check_mask, check_texts, check_weights
from freedive.models.consensus.problem import Problem, Solution
from freedive.models.consensus.rows import Rows
from freedive.models.settings import Settings
from freedive.votes import Outcomes, Votes, as_votes
from freedive.workers.threads import map_in_threads, thread_count


class ConsensusEstimator(BaseLabeler):
    """Fits one or more `Problem`s on the same rows. A subclass says which, and joins the answers.

    Attributes
    ----------
    gold_proba_ : array of shape (gold rows, classes)
        Each gold row's probabilities by a fit that did not see its label, in row order.
    gold_not_random_ : str or None
        Why the gold rows that were given as a random draw are plainly none, if that is so. They
        then teach the model, but do not move the class balance, and should give no score.
    """

    gold_proba_: np.ndarray
    gold_not_random_: str | None = None

    def __init__(
        self,
        cardinality: int | None = None,
        *,
        class_balance: Any = None,
        default_class: int | str | None = None,
        settings: Settings | None = None,
        random_state: int = 0,
    ) -> None:
        self.cardinality = cardinality
        self.class_balance = class_balance
        self.default_class = default_class
        self.settings = settings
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
            True labels, with -1 where the label is unknown. A multi-label model takes an array of
            shape (rows, classes): ones and zeros, or a row of -1.
        gold_random : bool array of shape (rows,), optional
            The gold rows that were drawn at random; by default all were. This is checked.
        gold_hard : bool array of shape (rows,), optional
            The other gold rows that were picked by a program from their votes, text or features,
            as the review list does. The rest may have been chosen for their class or as mistakes,
            so they tell nothing about the class balance.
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
        answers = self._fit(L, texts, features, gold, gold_random, gold_hard, weights)
        proba = self._join(answers.proba(), self._fitted())
        if answers.gold is not None:
            given = is_known(answers.gold)
            proba[given] = _flags(answers.gold[given], proba.shape[1])
        return proba

    @abstractmethod
    def _check_gold(self, gold: Any, outcomes: Outcomes, n_rows: int) -> np.ndarray:
        """Return the gold labels as numbers, with -1 where they are unknown."""

    @abstractmethod
    def _problems(self, votes: Votes, gold: np.ndarray | None) -> list[Problem]:
        """Return the questions to answer."""

    @abstractmethod
    def _usual_settings(self, problems: list[Problem]) -> Settings:
        """Return the settings for a fit that reads texts or features, if none were given."""

    @abstractmethod
    def _join(self, answers: list[np.ndarray], outcomes: Outcomes) -> np.ndarray:
        """Join the problems' probabilities into one array of shape (rows, classes)."""

    @abstractmethod
    def _guess(self, proba: np.ndarray, default: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's label as a flag per class, and the chance that it is right."""

    @abstractmethod
    def _adopt(
        self, solutions: list[Solution], gold_proba: list[np.ndarray], outcomes: Outcomes
    ) -> None:
        """Become the fitted model. The lists have an item for each problem."""

    def _default(self, outcomes: Outcomes) -> int | None:
        if self.default_class is None:
            return None
        given, size = as_array([self.default_class]), outcomes.cardinality
        (number,) = class_numbers(given, size, outcomes.class_names, lambda _: "default_class")
        if number < 0:
            raise InputError(f"default_class is {self.default_class!r}, which is not a class.")
        return int(number)

    def _fit(
        self,
        L: Any,
        texts: Any,
        features: Any,
        gold: Any,
        gold_random: Any,
        gold_hard: Any,
        weights: Any,
    ) -> "_Answers":
        votes = check_rows(as_votes(L, self.cardinality))
        n_rows, outcomes = len(votes), votes.outcomes
        texts, features = check_texts(texts, n_rows), check_features(features, n_rows)
        gold = None if gold is None else self._check_gold(gold, outcomes, n_rows)
        gold = gold if gold is not None and gold.max() >= 0 else None
        random, hard = (
            check_mask("gold_random", gold_random, n_rows),
            check_mask("gold_hard", gold_hard, n_rows),
        )
        weights, problems = check_weights(weights, n_rows), self._problems(votes, gold)
        if texts is not None and not isinstance(texts, text_features.TextVectors):
            texts = text_features.vectorize(texts)
        reads = texts is not None or features is not None
        settings = self.settings or (self._usual_settings(problems) if reads else Settings())
        rows = Rows.of(votes, texts, features, gold, weights, settings)

        reason, gold_proba = None, [np.empty((0, p.votes.outcomes.cardinality)) for p in problems]
        if gold is not None:
            # Judging the gold rows takes several more fits, so those read only some other rows.
            few: np.ndarray | slice = slice(None)
            few_rows = rows
            if rows.learners and (thinned := thin(is_known(gold), weights)):
                few, weights = thinned
                read = None if texts is None else replace(texts, matrix=texts.matrix[few])
                dense = None if features is None else features[few]
                few_rows = Rows.of(votes[few], read, dense, gold[few], weights, settings)
            random = is_known(gold) & (True if random is None else random)
            if random.any():
                plain = [replace(problem, gold=None).take(few) for problem in problems]
                reason = self._check_draw(
                    plain, few_rows, votes[few], gold[few], random[few], settings
                )
            chosen = ~(random & (reason is None) | (False if hard is None else hard & ~random))
            problems = [replace(problem, chosen=chosen) for problem in problems]
            gold_proba = [cross_validate(p.take(few), few_rows, settings) for p in problems]
        work = partial(solve, rows=rows, settings=settings)
        solutions = list(map_in_threads(work, problems, min(len(problems), thread_count())))
        self._adopt(solutions, gold_proba, outcomes)
        self.gold_proba_, self.gold_not_random_ = self._join(gold_proba, outcomes), reason
        return _Answers(problems, solutions, gold)

    def _check_draw(
        self,
        plain: list[Problem],
        rows: Rows,
        votes: Votes,
        gold: np.ndarray,
        random: np.ndarray,
        settings: Settings,
    ) -> str | None:
        """Fit without gold labels, and say why the `random` rows cannot be a random draw."""
        outcomes, default = votes.outcomes, self._default(votes.outcomes)
        answers = [solve(p, rows, settings).proba(p.votes, rows.kept) for p in plain]
        guessed, chance = self._guess(self._join(answers, outcomes), default)
        drawn = np.flatnonzero(random[rows.kept])
        return why_not_random(
            chance,
            guessed,
            votes.covered[rows.kept],
            np.ones(len(chance)) if rows.counts is None else rows.counts,
            drawn,
            _flags(gold[rows.kept][drawn], outcomes.cardinality),
            np.arange(outcomes.cardinality) == default,
            settings.significance,
        )


class _Answers(NamedTuple):
    problems: list[Problem]
    solutions: list[Solution]
    gold: np.ndarray | None

    def proba(self) -> list[np.ndarray]:
        pairs = zip(self.problems, self.solutions, strict=True)
        return [solution.proba(problem.votes) for problem, solution in pairs]


def _flags(gold: np.ndarray, cardinality: int) -> np.ndarray:
    """Return known labels as a flag per class."""
    return gold > 0 if gold.ndim == 2 else gold[:, None] == np.arange(cardinality)
