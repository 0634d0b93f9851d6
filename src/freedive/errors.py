"""The errors that a user can put right. The command line prints them without a traceback."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class InputError(ValueError):
    """A mistake in the user's files, rules or arguments. The message says where and what to do."""


class RowError(InputError):
    """A mistake in one document. Whoever knows the corpus can say where its `row`, from 0, is."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(row, problem)
        self.row, self.problem = row, problem

    def __str__(self) -> str:
        return f"Row {self.row + 1:,}: {self.problem}"


class TooLittleError(InputError):
    """The rules and labels so far do not yet tell two classes apart."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message gives the install command."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise an error that says how to install its extra."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which comes with freedive's '{extra}' extra. "
            f"In your clone of freedive, run: pip install '.[{extra}]'"
        ) from error


def listing(names: Iterable[object], most: int = 20) -> str:
    """Quote names for a message, and count those that do not fit.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a sentence that proposes the nearest known name, or nothing if none is near."""
    near = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""
