"""Appliers, which turn rules and records into a matrix of votes."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from freedive.classes import ABSTAIN
from freedive.errors import InputError, listing
from freedive.labeling.apply.engine import Answers, FunctionError, call_functions
from freedive.map.batch import as_records
from freedive.progress import step
from freedive.utils.data_operators import check_unique_names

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
        self._rules = {
            j: lf
            for j, lf in enumerate(self._lfs)
            if type(lf).__module__ == "freedive.labeling.rules.core"  # a subclass is a function
        }
        self._text, self._listed = text, classes is not None
        self.classes: Any = None
        if classes is not None:
            from freedive.classes import Classes

            self.classes = Classes.declared(list(classes))

    def __repr__(self) -> str:
        return f"{type(self).__name__}, LFs: {self._lf_names}"

    def _apply(self, data: Any, progress_bar: bool, fault_tolerant: bool, return_meta: bool) -> Any:
        return self._finish([self._watch(data, progress_bar, fault_tolerant)], return_meta)

    def _watch(self, data: Any, progress_bar: bool, fault_tolerant: bool) -> Answers:
        data = as_records(data)
        with step("Applying functions", len(data), progress_bar) as advance:
            try:
                return self._answer(data, fault_tolerant, advance=advance)
            except FunctionError as error:
                failure = error
        # Outside the handler, so that the user's traceback is not chained to ours.
        raise failure.original()

    def _answer(
        self,
        data: Any,
        fault_tolerant: bool,
        first_row: int = 0,
        advance: Callable[[int], None] | None = None,
    ) -> Answers:
        """Run every rule and function on one part of the data."""
        data = as_records(data)
        rules = self._rules
        functions = {j: lf for j, lf in enumerate(self._lfs) if j not in rules}
        answers = call_functions(
            list(functions.values()),
            data,
            fault_tolerant=fault_tolerant,
            first_row=first_row,
            advance=advance,
        )
        if not rules:
            return answers
        from freedive.labeling.apply.declarative import fire_on

        codes = np.full((len(data), len(self._lfs)), ABSTAIN, np.int32)
        codes[:, list(functions)] = answers.codes
        if len(data):
            rows, which = fire_on(list(rules.values()), data, self._text)
            codes[rows, np.array(list(rules))[which]] = len(answers.labels) + which
        return replace(
            answers, codes=codes, labels=answers.labels + [r.label for r in rules.values()]
        )

    def _finish(self, parts: Sequence[Answers], return_meta: bool) -> Any:
        """Join the answers for consecutive parts of the data into `apply`'s result."""
        faults, result = self._report_faults(parts), self._result(parts)
        return (result, ApplierMetadata(defaultdict(int, faults))) if return_meta else result

    def _result(self, parts: Sequence[Answers]) -> np.ndarray:
        matrix = self._matrix(parts, self._class_numbers(parts))
        for j in np.flatnonzero(self._negated()):
            if len(self.classes or ()) != 2:
                raise InputError(
                    f"The rule {self._lf_names[j]!r} is negated, which a matrix can hold only for "
                    "two classes, given as classes=. The applier's `votes` method holds any number."
                )
            matrix[matrix[:, j] != ABSTAIN, j] ^= 1
        return matrix

    def _negated(self) -> list[bool]:
        return [getattr(lf, "negated", False) for lf in self._lfs]

    def _matrix(self, parts: Sequence[Answers], numbers: dict[Any, int]) -> np.ndarray:
        matrix = np.empty((sum(len(part.codes) for part in parts), len(self._lfs)), np.int64)
        start = 0
        for part in parts:
            table = np.array([*map(numbers.__getitem__, part.labels), ABSTAIN])
            table.take(part.codes, out=matrix[start : start + len(part.codes)], mode="wrap")
            start += len(part.codes)
        return matrix

    def _class_numbers(self, parts: Sequence[Answers]) -> dict[Any, int]:
        labels = list(dict.fromkeys(label for part in parts for label in part.labels))
        names = [label for label in labels if not str(label).isdecimal()]
        if not names and self.classes is None:
            return {label: int(label) for label in labels}
        if not self._listed and (numbers := [label for label in labels if label not in names]):
            raise InputError(
                f"{self._blame(parts, numbers[0])}, and other answers are names: "
                f"{listing(names or self.classes)}. Give the applier classes=[...] in order."
            )
        if self.classes is None:
            from freedive.classes import Classes

            self.classes = Classes.among(map(str, names))
        found = {x: self.classes.find(x) if isinstance(x, str) else x for x in labels}
        for label, number in found.items():
            if number is None or number >= len(self.classes):
                raise InputError(
                    f"{self._blame(parts, label)}, and the classes are {listing(self.classes)}. "
                    "Give the applier all of them as classes=[...]."
                )
        return found

    def _blame(self, parts: Sequence[Answers], label: Any) -> str:
        """Say who first gave an answer, and where."""
        numbers = {other: int(other == label) for part in parts for other in part.labels}
        cells = np.argwhere(self._matrix(parts, numbers) == 1)
        if not len(cells):
            return f"A rule has the label {label!r}"
        row, j = cells[0]
        return f"The function {self._lf_names[j]!r}, on row {row}, returned {label!r}"

    def _report_faults(self, parts: Sequence[Answers]) -> Counter[str]:
        faults: Counter[str] = sum((part.faults for part in parts), Counter())
        if faults:
            first = next(part.first_fault for part in parts if part.first_fault)
            counts = ", ".join(f"{name!r} {count:,}" for name, count in faults.items())
            message = f"Calls that failed and so abstained: {counts}. {first}"
            warnings.warn(message, RuntimeWarning, stacklevel=5)
        return faults


class LocalLFApplier(BaseLFApplier):
    """An applier that works in this process."""

    def votes(self, data: Any, progress_bar: bool = True, fault_tolerant: bool = False) -> "Votes":
        """Like `apply`, but return `Votes`, which keep names and "not this class" votes."""
        from freedive.votes import as_votes

        parts = [self._watch(data, progress_bar, fault_tolerant)]
        self._report_faults(parts)
        votes = as_votes(self._matrix(parts, self._class_numbers(parts)), classes=self.classes)
        negated = np.array(self._negated())[votes.outcomes.source]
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
        return self._apply(data_points, progress_bar, fault_tolerant, return_meta)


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
        return self._apply(df, progress_bar, fault_tolerant, return_meta)
