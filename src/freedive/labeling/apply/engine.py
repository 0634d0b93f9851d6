"""Calling Python functions on every record: the loop under all appliers and the pipeline."""

import reprlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from freedive.classes import ABSTAIN
from freedive.errors import InputError
from freedive.labeling.lf.core import LOST_RECORD, LabelingFunction
from freedive.map.batch import Batch, Failure, as_records, batches, call_each

BOOLEANS = frozenset({bool, np.bool_})
LARGEST_CLASS = np.iinfo(np.int32).max


class FunctionError(InputError):
    """A function raised, or gave an answer that is no vote. `__cause__` is what it raised."""

    def __init__(self, name: str, row: int, problem: str) -> None:
        super().__init__(name, row, problem)
        self.name, self.row, self.problem = name, row, problem

    def __str__(self) -> str:
        return f"The function {self.name!r}, on row {self.row}, {self.problem}"

    def original(self) -> BaseException:
        """Return what the function raised, for callers that catch it, with a note on where."""
        if self.__cause__ is None:
            return self
        self.__cause__.add_note(f"In the function {self.name!r}, on row {self.row}.")
        return self.__cause__


@dataclass
class Answers:
    """What functions answered.

    Attributes
    ----------
    codes : int array of shape (rows, functions)
        Positions in `labels`, or -1 for an abstention.
    labels : list of int or str
        The distinct class numbers and names, in the order met.
    faults : dict of function name to its number of failures
    first_fault : FunctionError or None
    """

    codes: np.ndarray
    labels: list[int | str]
    faults: Counter[str] = field(default_factory=Counter)
    first_fault: FunctionError | None = None


class _Boolean(Enum):
    """Stands for an answer that a dictionary would take for 0 or 1."""

    NO, YES = False, True


class _Codes(dict):
    """Maps answers to one more than their codes. Each distinct answer is checked only once."""

    def __init__(self) -> None:
        super().__init__({None: 0, ABSTAIN: 0})
        self.labels: list[int | str] = []

    def __missing__(self, answer: Any) -> int:
        if isinstance(answer, _Boolean):
            self.labels.append(answer.value)
        elif isinstance(answer, str) and answer.strip():
            self.labels.append(str.__str__(answer))
        elif isinstance(answer, Real | np.bool_) and 0 <= float(answer) <= LARGEST_CLASS:
            if int(float(answer)) != answer:
                raise KeyError(answer)
            self.labels.append(int(float(answer)))
        else:
            raise KeyError(answer)
        self[answer] = len(self.labels)
        return len(self.labels)

    def find(self, answer: Any) -> int | None:
        """Look up an answer that may be a failure, no vote at all, or an array of one value."""
        try:
            return self[answer.item() if hasattr(answer, "item") else answer]
        except (KeyError, TypeError, ValueError, RuntimeError, OverflowError):
            return None


def call_functions(
    functions: Sequence[LabelingFunction],
    data: Any,
    *,
    fault_tolerant: bool = False,
    first_row: int = 0,
    advance: Callable[[int], None] | None = None,
    booleans: bool = False,
) -> Answers:
    """Call each function on each record of a list, an array, or a pandas or Polars frame.

    No function sees another's changes to a record, and `data` stays as it is. A preprocessor that
    functions share runs once a row.

    Parameters
    ----------
    fault_tolerant : bool
        Whether a failure is counted and abstains, in place of raising a `FunctionError`.
    first_row : int
        The number that errors give the first row.
    advance : function, optional
        It is told of each number of rows done.
    booleans : bool
        Whether False and True are labels of their own, in place of 0 and 1.

    Examples
    --------
    >>> long = LabelingFunction("long", lambda x: "long" if len(x) > 3 else None)
    >>> answers = call_functions([long], ["a", "abcd"])
    >>> answers.codes.tolist(), answers.labels
    ([[-1], [0]], ['long'])
    """
    data, known = as_records(data), _Codes()
    codes = np.empty((len(functions), len(data)), np.int32)
    answers, start = Answers(codes.T, known.labels), 0
    calls = [_unwrap(function) for function in functions]
    for batch in batches(data, fault_tolerant, first_row) if functions else ():
        stop = start + len(batch.places)
        for j, (call, pre) in enumerate(calls):
            results = _call(call, batch.after(pre))
            if booleans and not BOOLEANS.isdisjoint(map(type, results)):
                results = [_Boolean(bool(r)) if type(r) in BOOLEANS else r for r in results]
            try:
                codes[j, start:stop] = np.frombuffer(bytes(map(known.__getitem__, results)), "u1")
            except (KeyError, TypeError, ValueError, OverflowError):  # or over 255 classes
                found = list(map(known.find, results))
                failed = [i for i, code in enumerate(found) if code is None]
                if failed:
                    name = functions[j].name
                    error = _explain(name, first_row + start + failed[0], results[failed[0]])
                    if not fault_tolerant:
                        raise error from error.__cause__
                    answers.faults[name] += len(failed)
                    if answers.first_fault is None or error.row < answers.first_fault.row:
                        answers.first_fault = error
                codes[j, start:stop] = [code or 0 for code in found]
        if advance:
            advance(stop - start)
        start = stop
    codes -= 1
    return answers


def _unwrap(function: LabelingFunction) -> tuple[Callable[[Any], Any], list]:
    """Split a function into its bare call and its preprocessors, unless it has its own call."""
    if type(function).__call__ is not LabelingFunction.__call__:
        return function, []
    call = partial(function._f, **function._resources) if function._resources else function._f
    return call, function._pre


def _call(function: Callable[[Any], Any], batch: Batch) -> list:
    results = call_each(function, batch.lend(), batch.keep_going)
    if not batch.lost:
        return results
    found, lost = batch.by_place(results), Failure(InputError(LOST_RECORD))
    return [batch.lost[i] or lost if i in batch.lost else found[i] for i in range(len(found))]


def _explain(name: str, row: int, result: Any) -> FunctionError:
    if type(result) is not Failure:
        return FunctionError(
            name,
            row,
            f"returned {reprlib.repr(result)}. "
            "A vote is a class number or a class name, or None or -1 to abstain.",
        )
    error = FunctionError(name, row, f"raised {type(result.error).__name__}: {result.error}")
    error.__cause__ = result.error
    return error
