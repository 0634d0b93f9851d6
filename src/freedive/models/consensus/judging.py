"""Let the known labels into a problem, and guess each of them by fits that did not see it."""

from dataclasses import dataclass

import numpy as np

from freedive.models.consensus.answers import Worth, weigh_answers
from freedive.models.consensus.fit import solve
from freedive.models.consensus.folds import cross_validate
from freedive.models.consensus.problem import Problem
from freedive.models.consensus.rows import Rows
from freedive.models.settings import Settings

PLAUSIBLE = 0.06  # an answer that the other answers make this likely is a correction, not a guess


@dataclass(frozen=True, eq=False)
class Judge:
    """Judging takes several more fits, so those read only a `few` rows, with all the known ones.

    `rows` are those rows, and `known` says which of all the rows have a gold label or an answer.
    """

    few: np.ndarray
    rows: Rows
    known: np.ndarray
    settings: Settings

    def admit(self, problem: Problem, answers: np.ndarray) -> tuple[Problem, Worth]:
        """Count a teacher's answers as gold, if a fit without them shows that it reads."""
        asked, part = np.flatnonzero(answers >= 0), problem.take(self.few)
        without = solve(part, self.rows, self.settings)
        proba = without.proba(part.votes, self.few.searchsorted(asked))
        worth = weigh_answers(proba, answers[asked], self.settings)
        return problem.with_hard(asked, answers[asked]) if worth.reads else problem, worth

    def held_out(
        self, problem: Problem, answers: np.ndarray | None
    ) -> tuple[Problem, np.ndarray, int]:
        """Return the problem to solve, the few rows' held-out probabilities, and the answers used.

        An answer is left out if it looks guessed both by a fit with no answers, and by one with the
        other answers. An answered row's probabilities include its own answer.
        """
        if answers is None:
            return problem, self._guess(problem), 0
        asked = np.flatnonzero(answers >= 0)
        (taught, worth), places = self.admit(problem, answers), self.few.searchsorted(asked)
        proba = self._guess(taught)
        used = asked[~(worth.doubted & (proba[places, answers[asked]] < PLAUSIBLE))]
        if not worth.reads:
            return problem, proba, 0
        if len(used) < len(asked):
            proba = self._guess(taught := problem.with_hard(used, answers[used]))
        proba[places] = weigh_answers(proba[places], answers[asked], self.settings).proba
        return taught, proba, len(used)

    def _guess(self, problem: Problem) -> np.ndarray:
        return cross_validate(
            problem.take(self.few), self.known[self.few], self.rows, self.settings
        )
