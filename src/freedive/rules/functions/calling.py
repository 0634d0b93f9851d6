"""Calling Python functions on every record."""

import reprlib
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from freedive.classes import ABSTAIN
from freedive.errors import InputError
from freedive.rules.documents import Documents
from freedive.rules.functions.batch import Batch, Failure, batches, call_each
from freedive.rules.functions.function import LOST_RECORD, LabelingFunction
from freedive.rules.hits import Fault, Hits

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


def call_functions(functions: Sequence[Any], documents: Documents) -> Hits:
    """Call each function on each record, a batch at a time.

    No function sees another's changes to a record, and the records stay as they are. A
    preprocessor that functions share runs once a row.
    """
    codes = np.empty((len(documents), len(functions)), np.int32)
    known, faults, start = [_Codes() for _ in functions], [], 0
    calls = [_unwrap(function) for function in functions]
    for batch in batches(documents.typed(), documents.tolerant, documents.first_row):
        stop = start + len(batch.places)
        for j, (call, pre) in enumerate(calls):
            results = _call(call, batch.after(pre))
            if documents.booleans and not BOOLEANS.isdisjoint(map(type, results)):
                results = [_Boolean(bool(r)) if type(r) in BOOLEANS else r for r in results]
            try:
                codes[start:stop, j] = np.frombuffer(
                    bytes(map(known[j].__getitem__, results)), "u1"
                )
            except (KeyError, TypeError, ValueError, OverflowError):  # or over 255 classes
                found = list(map(known[j].find, results))
                if failed := [i for i, code in enumerate(found) if code is None]:
                    row = documents.first_row + start + failed[0]
                    error = _explain(functions[j].name, row, results[failed[0]])
                    if not documents.tolerant:
                        raise error from error.__cause__
                    faults.append(Fault(row, error.name, error.problem, len(failed)))
                codes[start:stop, j] = [code or 0 for code in found]
        if documents.advance:
            documents.advance(stop - start)
        start = stop
    answers = [(j, label) for j, own in enumerate(known) for label in own.labels]
    voted = codes > 0
    codes += np.cumsum([-1, *(len(own.labels) for own in known[:-1])], dtype=np.int32)
    rows = np.arange(len(codes)).repeat(np.count_nonzero(voted, axis=1))
    return Hits(answers, rows, codes[voted], None, tuple(faults))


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
