"""Appliers, which turn rules and records into a matrix of votes."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from freedive.classes import ABSTAIN, Classes, number_in
from freedive.errors import InputError, listing
from freedive.progress import step
from freedive.rules import Ballots, Documents, find_hits
from freedive.rules.functions.batch import as_records
from freedive.rules.functions.calling import FunctionError
from freedive.rules.hits import Answer
from freedive.rules.naming import check_unique_names

if TYPE_CHECKING:
    from freedive.votes import Votes


class ApplierMetadata(NamedTuple):
    """About one call of `apply`: `faults` counts the failures of each function, by name."""

    faults: dict[str, int]


class BaseLFApplier:
    """What all appliers share. Subclasses give `apply`.

    Parameters
    ----------
    lfs : list of labeling functions and declarative rules
        Each has a name of its own.
    classes : list of str, optional
        The class names in order, for rules that answer with names. By default, the names that the
        first call of `apply` meets, sorted.
    text : str
        The field that a declarative rule reads unless it names a column.

    Attributes
    ----------
    classes : tuple of str, or None while no name is known
    """

    def __init__(
        self, lfs: Sequence[Any], *, classes: Sequence[str] | None = None, text: str = "text"
    ) -> None:
        self._lfs = list(lfs)
        if nameless := [lf for lf in self._lfs if not hasattr(lf, "name")]:
            raise InputError(f"{nameless[0]!r} has no name: decorate it with @labeling_function().")
        self._lf_names = [lf.name for lf in self._lfs]
        check_unique_names(self._lf_names)
        self._negated = [getattr(lf, "negated", False) for lf in self._lfs]
        self._text, self._listed = text, classes is not None
        self.classes: Any = None if classes is None else Classes.declared(list(classes))

    def __repr__(self) -> str:
        return f"{type(self).__name__}, LFs: {self._lf_names}"

    def _run_here(self, data: Any, progress_bar: bool, fault_tolerant: bool) -> list[Ballots]:
        data = as_records(data)
        with step("Applying functions", len(data), progress_bar) as advance:
            try:
                return [self._cast(data, tolerant=fault_tolerant, advance=advance)]
            except FunctionError as error:
                failure = error
        # Outside the handler, so that the user's traceback is not chained to ours.
        raise failure.original()

    def _run_partition(
        self, fault_tolerant: bool, number: int, parts: Iterable[Any]
    ) -> Iterator[Ballots]:
        """Answer on a worker, for the consecutive parts of one partition."""
        start = 0
        for part in parts:
            try:
                yield self._cast(as_records(part), tolerant=fault_tolerant)
            except FunctionError as error:
                moved = FunctionError(error.name, start + error.row, error.problem)
                raise InputError(f"Partition {number}: {moved}") from error.__cause__
            start += len(part)

    def _cast(self, records: Any, **options: Any) -> Ballots:
        return Ballots.of(
            find_hits(self._lfs, Documents(records, self._text, **options)), len(records)
        )

    def _finish(self, parts: Iterable[Ballots], return_meta: bool) -> Any:
        """Join the answers for consecutive parts of the data into `apply`'s result."""
        parts = list(parts)
        faults, result = _report_faults(parts), self._result(parts)
        return (result, ApplierMetadata(defaultdict(int, faults))) if return_meta else result

    def _result(self, parts: Sequence[Ballots]) -> np.ndarray:
        matrix = self._matrix(parts, self._class_numbers(parts))
        for j in np.flatnonzero(self._negated):
            if len(self.classes or ()) != 2:
                raise InputError(
                    f"The rule {self._lf_names[j]!r} is negated, which a matrix can hold only for "
                    "two classes, given as classes=. The applier's `votes` method holds any number."
                )
            matrix[matrix[:, j] != ABSTAIN, j] ^= 1
        return matrix

    def _matrix(self, parts: Sequence[Ballots], numbers: Mapping[Answer, int]) -> np.ndarray:
        matrix = np.full(
            (sum(len(part.lengths) for part in parts), len(self._lfs)), ABSTAIN, np.int64
        )
        start = 0
        for part in parts:
            table = np.array([(answer[0], numbers[answer]) for answer in part.answers], np.int64)
            columns, values = table.reshape(-1, 2).T
            cells = (np.arange(start, start + len(part.lengths)) * len(self._lfs)).repeat(
                part.lengths
            )
            matrix.put(cells + columns.take(part.codes), values.take(part.codes))
            start += len(part.lengths)
        return matrix

    def _class_numbers(self, parts: Sequence[Ballots]) -> dict[Answer, int]:
        answers = list(dict.fromkeys(answer for part in parts for answer in part.answers))
        names = [str(label) for _, label in answers if number_in(label) is None]
        if not names and self.classes is None:
            return {answer: number_in(answer[1]) or 0 for answer in answers}
        if not self._listed and (numbers := [a for a in answers if number_in(a[1]) is not None]):
            raise InputError(
                f"{self._blame(parts, numbers[0])}, and other answers are names: "
                f"{listing(self.classes or Classes.among(names))}. "
                "Give the applier classes=[...] in order."
            )
        self.classes = self.classes or Classes.among(names)
        found = {(j, x): self.classes.find(x) if isinstance(x, str) else x for j, x in answers}
        for answer, number in found.items():
            if number is None or number >= len(self.classes):
                raise InputError(
                    f"{self._blame(parts, answer)}, and the classes are {listing(self.classes)}. "
                    "Give the applier all of them as classes=[...]."
                )
        return found

    def _blame(self, parts: Sequence[Ballots], answer: Answer) -> str:
        """Say who gave an answer, and where first."""
        (j, label), marks = answer, defaultdict(int, {answer: 1})
        rows = np.flatnonzero(self._matrix(parts, marks)[:, j] == 1)
        if not len(rows):
            return f"The rule {self._lf_names[j]!r} has the label {label!r}"
        return f"The function {self._lf_names[j]!r}, on row {rows[0]}, returned {label!r}"


def _report_faults(parts: Sequence[Ballots]) -> Counter[str]:
    """Count each function's failures, and give one warning about them all."""
    counts: Counter[str] = Counter()
    first, start = None, 0
    for part in parts:
        for fault in sorted(part.faults):
            counts[fault.name] += fault.calls
            first = first or FunctionError(fault.name, start + fault.row, fault.problem)
        start += len(part.lengths)
    if first:
        listed = ", ".join(f"{name!r} {count:,}" for name, count in counts.items())
        message = f"Calls that failed and so abstained: {listed}. {first}"
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return counts


class LocalLFApplier(BaseLFApplier):
    """An applier that works in this process."""

    def votes(self, data: Any, progress_bar: bool = True, fault_tolerant: bool = False) -> "Votes":
        """Like `apply`, but return `Votes`, which keep names and "not this class" votes."""
        from freedive.votes import as_votes

        parts = self._run_here(data, progress_bar, fault_tolerant)
        _report_faults(parts)
        votes = as_votes(self._matrix(parts, self._class_numbers(parts)), classes=self.classes)
        negated = np.array(self._negated)[votes.outcomes.source]
        outcomes = replace(votes.outcomes, negated=negated, source_names=tuple(self._lf_names))
        return replace(votes, outcomes=outcomes)


class LFApplier(LocalLFApplier):
    """Apply rules and labeling functions to a list of records, or to the rows of an array.

    Examples
    --------
    >>> from freedive.labeling import KeywordRule, LabelingFunction
    >>> short = LabelingFunction("short", lambda x: "ham" if len(x["text"]) < 5 else None)
    >>> applier = LFApplier([short, KeywordRule("free", "spam", ["free"])], classes=["ham", "spam"])
    >>> applier.apply([{"text": "Hi"}, {"text": "Free money"}]).tolist()
    [[0, -1], [-1, 1]]
    """

    def apply(
        self,
        data_points: Any,
        progress_bar: bool = True,
        fault_tolerant: bool = False,
        return_meta: bool = False,
    ) -> Any:
        """Return class numbers of shape (rows, rules), with -1 for an abstention.

        Parameters
        ----------
        progress_bar : bool
            Whether to show progress, if stderr is a terminal.
        fault_tolerant : bool
            Whether a function that fails abstains. One warning gives the counts and first error.
        return_meta : bool
            Whether to return the matrix and an `ApplierMetadata`.
        """
        return self._finish(self._run_here(data_points, progress_bar, fault_tolerant), return_meta)


class FrameLFApplier(LocalLFApplier):
    """An applier for a data frame. A function's row answers `x.text` and `x["text"]`."""

    def apply(
        self,
        df: Any,
        progress_bar: bool = True,
        fault_tolerant: bool = False,
        return_meta: bool = False,
    ) -> Any:
        """Return class numbers of shape (rows, rules), in row order. See `LFApplier.apply`."""
        return self._finish(self._run_here(df, progress_bar, fault_tolerant), return_meta)
