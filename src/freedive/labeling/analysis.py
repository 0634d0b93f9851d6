"""How often rules vote, overlap, conflict and are right."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

import freedive.votes as votes  # its modules, and SciPy, load on first use
from freedive.classes import ABSTAIN, check_same_length, encode_labels
from freedive.errors import InputError, listing
from freedive.workers.blocks import sum_blocks


class LFAnalysis:
    """Statistics of a matrix of votes.

    Parameters
    ----------
    L : matrix of shape (rows, rules), or anything else that `as_votes` takes
    lfs : list of rules, optional
        Their names head the rows of `lf_summary`.
    classes : list of str, optional
        The class names in order, where `L` holds numbers and the gold labels are names.

    Examples
    --------
    >>> analysis = LFAnalysis([[0, 1], [0, -1], [-1, -1], [1, 1]])
    >>> analysis.lf_summary(Y=[0, 0, 1, -1])
      Polarity  Coverage  Overlaps  Conflicts  Correct  Incorrect  Emp. Acc.
    0   [0, 1]      0.75       0.5       0.25        2          0        1.0
    1      [1]      0.50       0.5       0.25        0          1        0.0
    """

    def __init__(
        self, L: Any, lfs: Sequence[Any] | None = None, *, classes: Sequence[str] | None = None
    ) -> None:
        self.L = L
        self._votes = votes.as_votes(L, classes=classes)
        self._outcomes = self._votes.outcomes
        self._lf_names = self._outcomes.source_names
        if lfs is not None:
            if len(lfs) != self._outcomes.n_sources:
                raise InputError(
                    f"There are {len(lfs)} functions, and L has {self._outcomes.n_sources} columns."
                )
            self._lf_names = tuple(lf.name for lf in lfs)

    @cached_property
    def _tally(self) -> "votes.Tally":
        return votes.tally(self._votes)

    def label_coverage(self) -> float:
        """Return the share of rows with a vote."""
        return self._tally.covered / max(self._tally.rows, 1)

    def label_overlap(self) -> float:
        """Return the share of rows with two or more votes."""
        return self._tally.overlapped / max(self._tally.rows, 1)

    def label_conflict(self) -> float:
        """Return the share of rows whose votes disagree."""
        return self._tally.conflicted / max(self._tally.rows, 1)

    def lf_polarities(self) -> list[list[int]]:
        """Return, for each rule, the class numbers that it votes for."""
        outcomes = self._outcomes
        polarities: list[set[int]] = [set() for _ in range(outcomes.n_sources)]
        columns = outcomes.source, outcomes.label, outcomes.negated
        used = self._tally.outcomes > 0
        for source, label, negated in zip(*(c[used].tolist() for c in columns), strict=True):
            polarities[source] |= set(range(outcomes.cardinality)) - {label} if negated else {label}
        return list(map(sorted, polarities))

    def lf_coverages(self) -> np.ndarray:
        """Return, for each rule, the share of rows on which it votes."""
        return self._tally.votes / max(self._tally.rows, 1)

    def lf_overlaps(self, normalize_by_coverage: bool = False) -> np.ndarray:
        """Return the share of all rows, or of each rule's own, where it votes beside another."""
        found = self._tally
        return found.overlaps / np.maximum(found.votes if normalize_by_coverage else found.rows, 1)

    def lf_conflicts(self, normalize_by_overlaps: bool = False) -> np.ndarray:
        """Return the share of all rows, or of each rule's overlaps, where another disagrees."""
        found = self._tally
        return found.conflicts / np.maximum(
            found.overlaps if normalize_by_overlaps else found.rows, 1
        )

    def lf_empirical_accuracies(self, Y: Any) -> np.ndarray:
        """Return the share of each rule's votes that agree with the gold labels `Y`.

        Rows where `Y` is -1 or missing do not count. A rule with no vote to judge gets NaN.
        """
        correct, incorrect = self._judge(Y)
        return _ratio(correct, correct + incorrect)

    def lf_empirical_probs(self, Y: Any, k: int) -> np.ndarray:
        """Return P(answer | gold class) for `k` classes, with the shape (rules, k + 1, k).

        Answer 0 is an abstention, and answer c + 1 is class c. A class with no gold row gets NaN.
        """
        golds, outcomes = self._read(Y), self._outcomes
        if (highest := max(golds.max(initial=0), outcomes.label.max(initial=0))) >= k:
            raise InputError(f"k is {k}, and there is a class {highest}.")

        def count(rows: slice) -> np.ndarray:
            block = self._votes[rows]
            cells = block.indices * np.int64(k + 1) + (golds[rows] + 1).repeat(
                np.diff(block.indptr)
            )
            return np.bincount(cells, minlength=len(outcomes) * (k + 1))

        by_outcome = sum_blocks(count, len(golds), len(self._votes.indices))
        by_outcome = by_outcome.reshape(len(outcomes), k + 1)[:, 1:]
        # A "not X" vote is shared among the other classes.
        counts = np.zeros((outcomes.n_sources, k + 1, k))
        plain = ~outcomes.negated
        counts[outcomes.source[plain], outcomes.label[plain] + 1] = by_outcome[plain]
        for o in np.flatnonzero(outcomes.negated):
            others = np.flatnonzero(np.arange(k) != outcomes.label[o]) + 1
            counts[outcomes.source[o], others] += by_outcome[o] / (k - 1)
        rows = np.bincount(golds + 1, minlength=k + 1)[1:]
        counts[:, 0] = rows - counts.sum(axis=1)
        return _ratio(counts, rows)

    def lf_summary(self, Y: Any = None, est_weights: Any = None) -> Any:
        """Return a pandas frame with a row per rule.

        Parameters
        ----------
        Y : column of class numbers or names, optional
            Gold labels, -1 or missing where unknown. They add Correct, Incorrect and Emp. Acc.
        est_weights : array of shape (rules,), optional
            A label model's weights, shown as Learned Weight.
        """
        import pandas as pd

        size = self._outcomes.n_sources
        columns: dict[str, Any] = {} if self._lf_names is None else {"j": np.arange(size)}
        columns["Polarity"] = np.fromiter(self.lf_polarities(), object, size)
        columns["Coverage"] = self.lf_coverages()
        columns["Overlaps"] = self.lf_overlaps()
        columns["Conflicts"] = self.lf_conflicts()
        if Y is not None:
            correct, incorrect = columns["Correct"], columns["Incorrect"] = self._judge(Y)
            columns["Emp. Acc."] = _ratio(correct, correct + incorrect)
        if est_weights is not None:
            check_same_length(rules=range(size), est_weights=est_weights)
            columns["Learned Weight"] = np.array(est_weights)
        index = None if self._lf_names is None else list(self._lf_names)
        return pd.DataFrame(columns, index=index, copy=False)

    def _read(self, Y: Any) -> np.ndarray:
        (golds,), names = encode_labels(Y, classes=self._outcomes.class_names, extend=True)
        if names and not self._outcomes.class_names:
            raise InputError(
                f"Y has the names {listing(names)}, and L has numbers. "
                "Give LFAnalysis classes=[...] in order."
            )
        check_same_length(L=self._votes, Y=golds)
        if golds.min(initial=0) < ABSTAIN:
            raise InputError(f"Y holds {golds.min()}. A class is 0 or more, and -1 is unknown.")
        return golds

    def _judge(self, Y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Count each rule's right and wrong votes."""
        golds, outcomes = self._read(Y), self._outcomes
        labels, unknown = outcomes.label.astype(np.int32), (golds == ABSTAIN).any()

        def count(rows: slice) -> np.ndarray:
            block = self._votes[rows]
            gold = golds[rows].astype(np.int32).repeat(np.diff(block.indptr))
            cells = block.indices.astype(np.intp)
            verdict = (labels.take(cells) == gold).view(np.uint8)  # 0 differs, 1 equals, 2 unknown
            if unknown:
                verdict += (gold == ABSTAIN) * np.uint8(2)
            cells *= 3
            cells += verdict
            return np.bincount(cells, minlength=3 * len(outcomes))

        counts = sum_blocks(count, len(golds), 4 * len(self._votes.indices))
        differs, equals, _ = counts.reshape(-1, 3).T
        right, wrong = np.where(outcomes.negated, [differs, equals], [equals, differs])
        return outcomes.per_source(right), outcomes.per_source(wrong)


def _ratio(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return counts / np.where(totals > 0, totals, np.nan)
