"""Spend a budget of questions in rounds, with a refit before each."""

from collections.abc import Callable
from functools import partial

import numpy as np

from freedive import progress
from freedive.models.consensus.folds import thin
from freedive.pipeline.learning import Learning
from freedive.report import Asked, Voted
from freedive.teacher import Question, Reply, Teacher, choose_rows

ROUNDS = 8
LEAST = 10  # documents in a round


def teach(
    teacher: Teacher,
    question: Question,
    budget: int,
    learning: Learning,
    written: Callable[[np.ndarray], list[str]],
) -> tuple[np.ndarray, Asked]:
    """Return the sample's answers as labels, and what was asked. The copies of a text share one.

    Answers from before count toward the budget, so that a rerun with other rules asks nothing.
    `written` returns the texts of some of the sample's rows, as the corpus has them.
    """
    sample, weights = learning.sample, learning.weights
    texts, before = sample.texts, (teacher.calls, teacher.tokens)
    askable = (texts.is_first_distinct() & texts.str.contains(r"\S")).to_numpy()
    replies = teacher.recall(question, texts.filter(askable))

    def is_asked() -> np.ndarray:
        return texts.is_in(list(replies)).to_numpy() if replies else np.zeros(len(texts), bool)

    pool, pool_weights = thin(is_asked(), weights) or (np.arange(len(texts)), weights)
    if (left := min(budget - len(replies), int((askable & ~is_asked())[pool].sum()))) > 0:
        teacher.announce(left)
        rounds = min(ROUNDS, -(-left // LEAST))
        with progress.step("Asking the teacher", left) as advance:
            for size in np.diff(left * np.arange(rounds + 1) // rounds).tolist():
                proba, believed = learning.guess(
                    pool, pool_weights, _labels(question, sample, replies)[pool]
                )
                free = (askable & ~is_asked())[pool]
                rows = choose_rows(
                    proba[free],
                    learning.vectors.matrix[pool[free]],
                    question.scheme,
                    pool_weights[free],
                    size,
                    not believed,
                )
                rows = pool[free][rows]
                chosen = texts.gather(rows).to_list()
                replies |= teacher.ask(question, chosen, partial(written, rows), advance)
    rows = np.flatnonzero(askable & is_asked())
    said = [replies[text].said for text in texts.gather(rows)]
    asked = Asked(teacher.name, rows, said, teacher.calls - before[0], teacher.tokens - before[1])
    return _labels(question, sample, replies), asked


def _labels(question: Question, sample: Voted, replies: dict[str, Reply]) -> np.ndarray:
    labels = np.full_like(sample.gold, -1)
    for row in sample.texts.is_in(list(replies)).arg_true() if replies else ():
        if (classes := question.read(replies[sample.texts[row]].said)) is not None:
            labels[row] = question.scheme.label(classes, len(question.classes))
    return labels
