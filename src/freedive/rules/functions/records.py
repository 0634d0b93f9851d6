"""Copying records, so that a function's changes reach nothing else."""

import copy
import datetime
import decimal
import enum
import pathlib
import re
import uuid
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import FunctionType, NoneType, SimpleNamespace
from typing import Any

import numpy as np

from freedive.rules.functions.row import Row, new_row

IMMUTABLE = (
    *(NoneType, int, float, complex, str, bytes, frozenset, range, type, FunctionType),
    *(np.number, np.bool_, np.datetime64, datetime.date, datetime.time, datetime.timedelta),
    *(decimal.Decimal, enum.Enum, pathlib.PurePath, re.Pattern, uuid.UUID),
)
# pandas' scalars cannot change. A parsed spaCy document can, but costs too much to copy.
SHARED_MODULES = ("pandas._libs.", "pandas.api.typing", "spacy.tokens.")
COPY_HOOKS = ("__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__")

# The types found so far that need no copy. A set tests a whole list of cells in C.
_shared: set[type] = {str, int, float, bool, NoneType, object}


def is_shared(kind: Any) -> bool:
    """Say whether a type's values need no copy."""
    return kind in _shared or _copier(kind) is _itself


def needs_no_copy(values: Any) -> bool:
    """Say whether none of a collection's values can be changed in place."""
    return _shared.issuperset(map(type, values)) or all(map(is_shared, set(map(type, values))))


def isolated(value: Any) -> Any:
    """Copy a value as deeply as it can be changed: `deepcopy`, with short cuts for common types.

    >>> record = {"words": ["a"]}
    >>> isolated(record)["words"].append("b")
    >>> record
    {'words': ['a']}
    """
    kind: Any = type(value)
    try:
        return _copier(kind)(value, {})
    except RecursionError:  # too deep to copy, so it is shared
        return value


def run_chain(preprocessors: Sequence[Callable[[Any], Any]], record: Any) -> Any:
    """Pass a record through preprocessors in turn, and stop at one that returns None."""
    for step in preprocessors:
        record = step(record if hasattr(step, "map_batch") else isolated(record))  # mappers copy
        if record is None:
            break
    return record


def _copy(value: Any, done: dict[int, Any]) -> Any:
    """Copy a part of a record. `done` has the parts copied so far, which ends any cycle."""
    kind: Any = type(value)
    return done[id(value)] if id(value) in done else _copier(kind)(value, done)


def _fill(twin: dict, fields: dict, done: dict[int, Any]) -> None:
    twin.update(fields)
    for name, value in fields.items():
        if type(value) not in _shared:
            twin[name] = _copy(value, done)


def _copy_dict(fields: dict, done: dict[int, Any]) -> dict:
    twin: dict = {}
    done[id(fields)] = twin
    _fill(twin, fields, done)
    return twin


def _copy_row(row: Row, done: dict[int, Any]) -> Row:
    return new_row(_copy_dict(row.__dict__, done), row._label, row._origin)


def _copy_object(record: Any, done: dict[int, Any]) -> Any:
    kind: Any = type(record)
    twin = done[id(record)] = kind.__new__(kind)
    _fill(twin.__dict__, record.__dict__, done)
    return twin


def _copy_list(values: list, done: dict[int, Any]) -> list:
    twin = done[id(values)] = values.copy()
    if not _shared.issuperset(map(type, values)):
        twin[:] = [_copy(value, done) for value in values]
    return twin


def _copy_tuple(values: tuple, done: dict[int, Any]) -> tuple:
    if needs_no_copy(values):
        return values
    if type(values) is tuple:
        return tuple(_copy(value, done) for value in values)
    return _copy_other(values, done)


def _copy_array(array: np.ndarray, done: dict[int, Any]) -> np.ndarray:
    return _copy_other(array, done) if array.dtype.hasobject else array.copy()


def _copy_other(value: Any, done: dict[int, Any]) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:  # such as a lock or a connection, which can only be shared
        return value


def _itself(value: Any, done: dict[int, Any]) -> Any:
    return value


COPIERS: dict[type, Callable[[Any, dict[int, Any]], Any]] = {
    Row: _copy_row,
    dict: _copy_dict,
    list: _copy_list,
    set: lambda values, done: values.copy(),
    np.ndarray: _copy_array,
}


@lru_cache(maxsize=256)
def _copier(kind: Any) -> Callable[[Any, dict[int, Any]], Any]:
    if kind in COPIERS:
        return COPIERS[kind]
    if kind in _shared or issubclass(kind, IMMUTABLE) or kind.__module__.startswith(SHARED_MODULES):
        _shared.add(kind)
        return _itself
    if issubclass(kind, tuple):
        return _copy_tuple
    return _copy_object if has_plain_fields(kind) else _copy_other


@lru_cache(maxsize=256)
def has_plain_fields(kind: Any) -> bool:
    """Say whether all of an instance's content is in its `__dict__`."""
    return kind in (Row, SimpleNamespace) or (
        kind.__new__ is object.__new__
        and kind.__dictoffset__ != 0
        and not any(vars(base).get("__slots__") for base in kind.__mro__)
        and all(getattr(kind, hook, None) is getattr(object, hook, None) for hook in COPY_HOOKS)
    )


def fields_of(record: Any) -> dict | None:
    """Return the dictionary that holds a record's fields, if it has one."""
    kind: Any = type(record)
    if has_plain_fields(kind):
        return record.__dict__
    return record if issubclass(kind, dict) else None
