"""Which documents the model is fitted on.

Each document is drawn on its own, by the random number at its position, so the sample covers a
sorted file evenly and is the same however the corpus is cut into chunks.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from freedive.pipeline.survey import Survey
from freedive.rules import Ballots
from freedive.rules.hits import Answer

MAX_DOCUMENTS = 100_000
MAX_SIZE = 128 * 2**20  # bytes of text
MAX_CELLS = 8_000_000  # documents times classes
RARE_SHARE = 0.25  # of the sample, added so that every rule has matches in it


@dataclass(frozen=True)
class Plan:
    """The chance of a document: the highest of any document's, its answers', and a gold one's."""

    base: float
    answers: dict[Answer, float]
    gold: float
    seed: int

    @classmethod
    def of(cls, survey: Survey, n_classes: int, seed: int, most: float = np.inf) -> Self:
        by_size = MAX_SIZE * survey.documents / max(survey.size, 1)
        wanted = min(most, MAX_DOCUMENTS, MAX_CELLS / n_classes, by_size)
        each = RARE_SHARE * wanted / max(len(survey.answers), 1)
        answers = {answer: each / count for answer, count in survey.answers.items()}
        return cls(wanted / survey.documents, answers, wanted / max(survey.gold.count, 1), seed)

    def draw(
        self, first_row: int, ballots: Ballots, is_gold: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions drawn from a chunk, and how many documents each stands for."""
        chance = np.where(is_gold, max(self.gold, self.base), self.base)
        if self.base < 1:
            chances = np.array([self.answers.get(answer, 0.0) for answer in ballots.answers])
            np.maximum.at(chance, ballots.rows, chances[ballots.codes])
        # Jumped, or it would repeat the numbers of a user who made or split the data by this seed.
        stream = np.random.PCG64(self.seed).jumped().advance(first_row)
        drawn = np.flatnonzero(stream.random_raw(len(chance)) * 2.0**-64 <= chance)
        return drawn, 1 / np.minimum(chance[drawn], 1)
