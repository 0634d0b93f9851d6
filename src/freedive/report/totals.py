"""Counts over every document, which add up across chunks."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive import votes as vote_stats
from freedive.classes import is_known
from freedive.report.scored import Scored, same
from freedive.report.shares import GroupSums
from freedive.trust import Guarantee

BINS = 10
MAX_VALUES = 50  # a column with more is no way to group documents
VOTE_KINDS = "no rule fires", "the rules agree", "the rules conflict"
LENGTHS = 50, 200, 1_000, 5_000  # characters


class _Additive:
    def __add__(self, other: Any) -> Self:
        names = [field.name for field in fields(self)]  # type: ignore[arg-type]
        return type(self)(*(getattr(self, name) + getattr(other, name) for name in names))


@dataclass(frozen=True, eq=False)
class Groups:
    """For each column, and each of its values: rows, the model's hits and majority vote's.

    A column with too many values has None.
    """

    columns: dict[str, dict[str, np.ndarray] | None]

    @classmethod
    def of(cls, columns: pl.DataFrame, counts: np.ndarray) -> Self:
        return cls({column.name: _by_value(column, counts) for column in columns})

    def __add__(self, other: "Groups") -> Self:
        merged = self.columns | other.columns
        for name in self.columns.keys() & other.columns.keys():
            ours, theirs = self.columns[name], other.columns[name]
            if ours is None or theirs is None or len(ours | theirs) > MAX_VALUES:
                merged[name] = None
            else:
                merged[name] = ours | theirs | {v: ours[v] + theirs[v] for v in ours if v in theirs}
        return type(self)(merged)


@dataclass(frozen=True, eq=False)
class Marks(_Additive):
    """How the model's guesses and majority vote's do on the rows whose label is known.

    Attributes
    ----------
    by_votes, by_length : arrays of shape (groups, 3)
        Rows, the model's hits and majority vote's, for each of `VOTE_KINDS` and of the lengths.
    by_column : Groups
    actual : array of shape (classes,)
        The rows that truly have each class.
    model, majority : arrays of shape (2, classes)
        The rows rightly given each class, and all the rows given it.
    confusion : sparse matrix of shape (true classes, guesses), empty if multi-label
    calibration : array of shape (BINS, 3)
        Rows, hits, and the sum of confidences.
    rules : array of shape (2, rules)
        Right votes, and all votes.
    gold : int
        The rows that are gold too, whose guess is cross-validated.
    """

    by_votes: np.ndarray
    by_length: np.ndarray
    by_column: Groups
    actual: np.ndarray
    model: np.ndarray
    majority: np.ndarray
    confusion: sp.csr_array
    calibration: np.ndarray
    rules: np.ndarray
    gold: int

    @classmethod
    def of(cls, scored: Scored, labels: np.ndarray, rows: np.ndarray) -> Self:
        """Mark the rows in a mask against `labels`."""
        marked, labels = scored.take(rows), labels[rows]
        scheme, guessed, votes = marked.scheme, marked.guessed, marked.votes
        actual, said = marked.flags(labels), marked.flags(guessed)
        shares, right = scheme.majority(votes, marked.default), same(guessed, labels)
        counts = np.array([np.ones(len(right)), right, scheme.chance(shares, labels)])
        lengths = np.searchsorted(LENGTHS, marked.texts.str.len_chars().to_numpy(), "right")
        confidence = marked.confidence
        return cls(
            _sums(votes.covered.astype(int) + marked.conflicted, counts, len(VOTE_KINDS)),
            _sums(lengths, counts, len(LENGTHS) + 1),
            Groups.of(marked.columns, counts),
            actual.sum(axis=0),
            np.array([(said & actual).sum(axis=0), said.sum(axis=0)]),
            np.array([(shares * actual).sum(axis=0), shares.sum(axis=0)]),
            scheme.confusion(labels, guessed, actual.shape[1]),
            _sums(bins(confidence), [*counts[:2], confidence], BINS),
            np.array([marked.per_rule(marked.agrees(labels)), marked.per_rule(None)]),
            int(is_known(marked.gold).sum()),
        )


@dataclass(frozen=True, eq=False)
class Totals(_Additive):
    """All that a report counts over the whole corpus. Add the totals of chunks with `+`.

    Attributes
    ----------
    votes : freedive.votes.Tally
    size : int
        The bytes of text that were read.
    labels : int array of shape (classes,)
    unlabelled : int
        The multi-label rows that have no class.
    confidence : array of shape (BINS, 2)
        Histograms for the rows with a vote and the rest, both without the gold rows.
    upheld : array of shape (rules,)
        The votes that agree with their row's label.
    gold : int
    truth, random_gold : Marks
    shares : GroupSums
    sure : int
    """

    votes: vote_stats.Tally
    size: int
    labels: np.ndarray
    unlabelled: int
    confidence: np.ndarray
    upheld: np.ndarray
    gold: int
    truth: Marks
    random_gold: Marks
    shares: GroupSums
    sure: int

    @classmethod
    def of(cls, scored: Scored, guarantee: Guarantee | None = None) -> Self:
        """Count one chunk."""
        votes, predicted, is_gold = vote_stats.tally(scored.votes), scored.predicted, scored.is_gold
        conflicts, flags = scored.per_rule(scored.opposed).astype(np.int64), scored.flags(predicted)
        votes = replace(votes, conflicted=int(scored.conflicted.sum()), conflicts=conflicts)
        covered = scored.votes.covered
        return cls(
            votes,
            int(scored.texts.str.len_bytes().cast(int).sum()),
            flags.sum(axis=0),
            int((~flags.any(axis=1)).sum()),
            _sums(bins(scored.confidence), [covered & ~is_gold, ~covered & ~is_gold], BINS),
            scored.per_rule(scored.agrees(predicted)),
            int(is_gold.sum()),
            Marks.of(scored, scored.truth, is_known(scored.truth)),
            Marks.of(scored, scored.gold, scored.gold_random),
            GroupSums.of(scored),
            int(guarantee.marks(np.where(is_gold, 1, scored.confidence)).sum()) if guarantee else 0,
        )


def bins(confidence: np.ndarray) -> np.ndarray:
    """Return the tenth that each confidence lies in."""
    return np.minimum(confidence * BINS, BINS - 1).astype(int)


def _sums(groups: np.ndarray, columns: Any, size: int) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column, size) for column in columns]).astype(float)


def _by_value(column: pl.Series, counts: np.ndarray) -> dict[str, np.ndarray] | None:
    if (
        column.dtype in (pl.Binary, pl.Duration)
        or column.head(10 * MAX_VALUES).n_unique() > MAX_VALUES + 1
    ):
        return None
    column = column.cast(pl.String).fill_null("")
    values = column.unique().to_list()
    if len(values) > MAX_VALUES:
        return None
    groups = column.cast(pl.Enum(values)).to_physical().to_numpy().astype(int)
    return dict(zip(values, _sums(groups, counts, len(values)), strict=True))
