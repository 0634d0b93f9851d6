"""What the models for one label and for several share: the inputs, the gold labels and the fit."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import starmap, zip_longest
from typing import Any, Self

import numpy as np

from freedive.classes import as_array, class_numbers, is_known
from freedive.errors import InputError
from freedive.models.base import BaseLabeler
from freedive.models.consensus.descriptions import Descriptions
from freedive.models.consensus.draw import why_not_random
from freedive.models.consensus.fit import solve
from freedive.models.consensus.folds import Folds, thin
from freedive.models.consensus.given import Given
from freedive.models.consensus.judging import Judge
from freedive.models.consensus.problem import Problem, Solution
from freedive.models.consensus.rows import Rows
from freedive.models.settings import Settings
from freedive.votes import Outcomes, Votes
from freedive.workers.threads import map_in_threads


class ConsensusEstimator(BaseLabeler):
    """Fits one or more `Problem`s on the same rows. A subclass says which, and joins the answers.

    Attributes
    ----------
    gold_proba_ : array of shape (gold rows, classes)
        Each gold row's probabilities by a fit that did not see its label, in row order.
    gold_not_random_ : str or None
        Why the gold rows that were given as a random draw are plainly none, if that is so. They
        then teach the model, but do not move the class balance, and should give no score.
    folds_ : Folds or None
        What the cross-validation found, if there were gold labels or answers. It is not saved.
    believed_ : int
        How many of a teacher's answers taught the model. None do, unless it is shown to read.
    """

    gold_proba_: np.ndarray
    gold_not_random_: str | None = None
    folds_: Folds | None = None
    believed_: int = 0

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
        descriptions: Descriptions | None = None,
        answers: Any = None,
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
        descriptions : Descriptions, optional
            What the classes mean. With features, a described class needs no votes.
        answers : array like `gold`, optional
            A teacher's labels, such as a language model's, whose worth is estimated.
        """
        self._fit(Given.of(self.cardinality, self._check_gold, locals()))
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
        descriptions: Descriptions | None = None,
        answers: Any = None,
    ) -> np.ndarray:
        """Fit as `fit` does, and return these rows' probabilities, of shape (rows, classes).

        A gold row keeps its gold label. Any other row's text is judged by a model that did not
        learn from that row, so this can beat `fit` followed by `predict_proba`.
        """
        given = Given.of(self.cardinality, self._check_gold, locals())
        proba = self._join(self._fit(given)(), self._fitted())
        if given.answers is not None and self.folds_ is not None:
            answered = is_known(given.answers)
            proba[answered] = self.folds_.proba[answered[self.folds_.rows]]
        if given.gold is not None:
            proba[is_known(given.gold)] = _flags(given.gold[is_known(given.gold)], proba.shape[1])
        return proba

    def guess(self, L: Any, texts: Any = None, features: Any = None, **known: Any) -> np.ndarray:
        """Return probabilities as `fit_predict_proba` does, but quickly, to pick rows to ask about.

        The known labels are neither tested nor cross-validated. Only `believed_` is fitted.
        """
        given = Given.of(
            self.cardinality,
            self._check_gold,
            {"L": L, "texts": texts, "features": features, **known},
        )
        problems, settings = self._pose(given)
        rows, self.believed_ = given.rows(settings), 0
        problems = _with_gold(problems, given.gold, given.hard | given.random)
        judge = Judge(np.arange(len(given.votes)), rows, given.known, settings)
        for j, answers in enumerate(_columns(given.answers)):
            problems[j], worth = judge.admit(problems[j], answers)
            self.believed_ = max(self.believed_, worth.reads * len(worth.proba))
        found = [solve(problem, rows, settings).proba(problem.votes) for problem in problems]
        return self._join(found, given.votes.outcomes)

    def join(self, answers: list[np.ndarray]) -> np.ndarray:
        """Turn the probabilities of each of the `parts` into the model's."""
        return self._join(answers, self._fitted())

    @abstractmethod
    def _check_gold(self, gold: Any, outcomes: Outcomes, n_rows: int) -> np.ndarray:
        """Return the gold labels as numbers, with -1 where they are unknown."""

    @abstractmethod
    def _problems(self, votes: Votes, descriptions: Descriptions | None) -> list[Problem]:
        """Return the questions to answer. Each has a column of the known labels."""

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

    def _fit(self, given: Given) -> Callable[[], list[np.ndarray]]:
        """Become fitted. Return a function that gives each problem's probabilities of the rows."""
        problems, settings = self._pose(given)
        outcomes, rows, reason = given.votes.outcomes, given.rows(settings), None
        gold_proba = [np.empty((0, p.votes.outcomes.cardinality)) for p in problems]
        self.folds_, self.believed_ = None, 0
        if (known := given.known).any():
            thinned = thin(known, given.weights) if rows.learners else None
            few, weights = thinned or (np.arange(len(known)), given.weights)
            part = replace(given.take(few), weights=weights) if thinned else given
            judge = Judge(few, part.rows(settings) if thinned else rows, known, settings)
            if part.random.any():
                reason = self._check_draw(
                    [p.take(few) for p in problems], judge.rows, part, settings
                )
            fair = given.hard if reason else given.hard | given.random
            pairs = zip_longest(_with_gold(problems, given.gold, fair), _columns(given.answers))
            problems, held_out, used = map(list, zip(*starmap(judge.held_out, pairs), strict=True))
            if part.gold is not None:
                gold_proba = [proba[is_known(part.gold)] for proba in held_out]
            weights = np.ones(len(few)) if weights is None else weights
            self.folds_, self.believed_ = (
                Folds(few, weights, self._join(held_out, outcomes)),
                max(used),
            )
        work = partial(solve, rows=rows, settings=settings)
        solutions = list(map_in_threads(work, problems))
        self._adopt(solutions, gold_proba, outcomes)
        self.gold_proba_, self.gold_not_random_ = self._join(gold_proba, outcomes), reason
        return lambda: [s.proba(p.votes) for p, s in zip(problems, solutions, strict=True)]

    def _pose(self, given: Given) -> tuple[list[Problem], Settings]:
        """Return the problems, as yet without known labels, and the settings for them."""
        problems = self._problems(given.votes, given.descriptions)
        reads = given.texts is not None or given.features is not None
        return problems, self.settings or (self._usual_settings(problems) if reads else Settings())

    def _check_draw(
        self, plain: list[Problem], rows: Rows, given: Given, settings: Settings
    ) -> str | None:
        """Fit without gold labels, and say why the `random` rows cannot be a random draw."""
        votes, gold, random = given.votes, np.asarray(given.gold), given.random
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


def _with_gold(problems: list[Problem], gold: np.ndarray | None, fair: np.ndarray) -> list[Problem]:
    """Give each problem its gold labels. The rows that are not `fair` count as chosen."""
    if gold is None:
        return problems
    return [
        replace(p, gold=own, chosen=~fair) for p, own in zip(problems, _columns(gold), strict=True)
    ]


def _columns(labels: np.ndarray | None) -> list[np.ndarray]:
    """Split known labels into each problem's."""
    return [] if labels is None else list(labels.reshape(len(labels), -1).T)


def _flags(gold: np.ndarray, cardinality: int) -> np.ndarray:
    """Return known labels as a flag per class."""
    return gold > 0 if gold.ndim == 2 else gold[:, None] == np.arange(cardinality)
