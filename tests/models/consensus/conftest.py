from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from freedive.features import TextVectors, vectorize
from freedive.models import ConsensusModel, Settings


@dataclass(frozen=True)
class Task:
    """Texts on topics, the votes of keyword rules on them, and the truth."""

    votes: np.ndarray
    texts: TextVectors | None
    truth: np.ndarray
    default: int | None = None

    def model(self, **settings):
        return ConsensusModel(
            self.truth.max() + 1, default_class=self.default, settings=Settings(**settings)
        )

    def proba(self, gold=None, **settings):
        return self.model(**settings).fit_predict_proba(self.votes, self.texts, gold=gold)

    def gold(self, rows):
        return np.where(np.isin(np.arange(len(self.truth)), rows), self.truth, -1)

    def score(self, proba):
        """Macro F1 in points."""
        return 100 * f1_score(self.truth, proba.argmax(axis=1), average="macro")

    def defaulted(self):
        """The first class loses its rules, and is the default."""
        return replace(self, votes=self.votes[:, (self.votes != 0).all(axis=0)], default=0)


def _word(number):
    """Words whose first four letters differ, since those are a term too."""
    return "".join(chr(97 + number // 26**place % 26) for place in range(4))


def _task(shares=(1, 1, 1, 1), rows=2400, length=20, signal=0.2, keywords=3, seed=0):
    """Each class has 150 words, some far commoner than others. A quarter stray into other classes.

    A class has a rule for each of a few of its commoner words.
    """
    random, k = np.random.default_rng(seed), len(shares)
    truth = random.choice(k, rows, p=np.divide(shares, sum(shares)))
    shape, often = (rows, length), 1 / np.arange(5, 155)
    topic = np.where(random.random(shape) < 0.75, truth[:, None], random.integers(k, size=shape))
    own = 3000 + 150 * topic + random.choice(150, shape, p=often / often.sum())
    words = np.where(random.random(shape) < signal, own, random.zipf(1.2, shape) % 3000)
    votes = [
        np.where((words == 3000 + 150 * c + 2 * j).any(axis=1), c, -1)
        for c in range(k)
        for j in range(keywords)
    ]
    texts = [" ".join(map(_word, row)) for row in words.tolist()]
    return Task(np.transpose(votes), vectorize(texts), truth)


@pytest.fixture(scope="session")
def task():
    return _task
