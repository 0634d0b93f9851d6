"""What the classes' descriptions say about the rows. Arrays have the class first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from freedive.models.consensus.learners import FeatureLearner
from freedive.models.sources.sample import TINY
from freedive.votes import Outcomes, Votes

CLEAREST = 0.4  # the share of the rows nearest to a description that start its class
PEAK, PEAK_ROWS = 0.73, 5  # or else the rows within this share of the few best rows' likeness
SKEWED = 0.5  # the least skewness of a likeness that only a few rows have


@dataclass(frozen=True, eq=False)
class Descriptions:
    """What each class means, in words.

    Attributes
    ----------
    texts : sequence of str
        One for each class, in order. It is empty for a class that is not described.
    features : array of shape (classes, features), optional
        Their embeddings, by the encoder that gave the rows' features.

    Examples
    --------
    >>> Descriptions(["Invoices and refunds.", "Where a parcel is."]).of_one(1).texts
    ('', 'Where a parcel is.')
    """

    texts: Sequence[str]
    features: np.ndarray | None = None

    def of_one(self, c: int) -> Self:
        """Return the descriptions for the question whether a row has one class: no, and yes."""
        features = None if self.features is None else self.features[[c, c]]
        return type(self)(("", self.texts[c]), features)


class Likeness:
    """How like each description each row is: the cosine, once both are centred.

    Attributes
    ----------
    named : bool array of shape (classes,)
        The described classes, but for a default, which resembles no one sentence.
    default : int or None
        As given, until `seeds` finds that it is a class like any other.
    scores : array of shape (classes, rows)
        With a standard deviation of 1, and 0 for a class that is not named.
    slopes : array of shape (features, classes)
        What gives those scores from the learner's vectors.
    """

    def __init__(self, given: Descriptions, learner: FeatureLearner, default: int | None) -> None:
        self._described = np.array([bool(text) for text in given.texts])
        self.named, self.default = (
            self._described & (np.arange(len(given.texts)) != default),
            default,
        )
        self._features, self._learner = np.asarray(given.features, float), learner
        centre = self._features[self.named].mean(axis=0) if self.named.sum() > 1 else learner.mean
        self.slopes, self.scores = self._compare(centre)

    def seeds(self, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return rows that can stand in for the hits of some classes' rules, and their classes.

        If every class is described, each takes the clearest of the rows nearest to it. Beside a
        default, most rows are like no description, so a class takes only the peak of its likeness.
        That needs a peak: a likeness that is a scale, as in sentiment, has a described default in
        its middle.
        """
        named, default = self.named, self.default
        scores = np.where(named[:, None], self.scores, -np.inf)
        is_scale = np.median((self.scores[named] ** 3).mean(axis=1)) < SKEWED
        if default is not None and self._described.all() and classes[named].all() and is_scale:
            scores[default] = self.scores[default] = np.median(scores.max(axis=0))
            self.default, classes = None, classes | (np.arange(len(named)) == default)
        nearest, found = np.where(self._learner.reads, scores.argmax(axis=0), -1), []
        if self.default is None and self._described.all():
            lead = np.ptp(np.partition(scores, -2, axis=0)[-2:], axis=0)
            for c in np.flatnonzero(classes):
                rows = np.flatnonzero(nearest == c)
                found.append(rows[np.argsort(-lead[rows])[: int(CLEAREST * len(rows)) + 1]])
        else:
            # A peak stands out from the other descriptions, and from the usual row too.
            likeness = 2 * self.scores + self._compare(self._learner.mean)[1]
            for c in np.flatnonzero(classes):
                peak = np.sort(likeness[c])[-max(PEAK_ROWS, len(nearest) // 1000) :].mean()
                found.append(np.flatnonzero((nearest == c) & (likeness[c] > PEAK * peak)))
        rows = np.concatenate(found)
        return rows, nearest[rows]

    def _compare(self, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        directions = (self._features - centre) * self.named[:, None]
        directions /= np.linalg.norm(directions, axis=1, keepdims=True) + TINY
        slopes = self._learner.in_own_units(directions.T)
        scores = (slopes.T @ self._learner.vectors.T).take(self._learner.group, axis=1)
        spread = (
            float(np.sqrt((scores[self.named] ** 2).mean() / (self._learner.reads.mean() + TINY)))
            + TINY
        )
        return slopes / spread, scores / spread


def with_seeds(votes: Votes, rows: np.ndarray, labels: np.ndarray) -> Votes:
    """Add a rule for each class, which fires on these rows."""
    old, k = votes.outcomes, votes.outcomes.cardinality
    source, label = np.r_[old.source, old.n_sources + np.arange(k)], np.r_[old.label, np.arange(k)]
    outcomes = Outcomes(source, label, np.pad(old.negated, (0, k)), old.n_sources + k, k)
    cells = np.r_[votes.rows, rows], np.r_[votes.indices, len(old) + labels]
    return Votes.from_pairs(*cells, len(votes), outcomes)
