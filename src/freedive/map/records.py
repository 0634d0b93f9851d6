"""Copying records so that a function's changes reach nothing else, and noticing such changes."""

import copy
import datetime
import decimal
import enum
import pathlib
import re
import uuid
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType, NoneType, SimpleNamespace
from typing import Any

import numpy as np

from freedive.map.row import Row, new_row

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


def needs_no_copy(values: Any) -> bool:
    """Say whether none of a collection's values can be changed in place."""
    if _shared.issuperset(map(type, values)):
        return True
    return all(_copier(kind) is _itself for kind in set(map(type, values)))


def isolated(value: Any) -> Any:
    """Copy a value as deeply as it can be changed.

    >>> record = {"words": ["a"]}
    >>> isolated(record)["words"].append("b")
    >>> record
    {'words': ['a']}
    """
    try:
        return _copier(type(value))(value)
    except RecursionError:  # it contains itself
        return copy.deepcopy(value)


def _copy_all(values: Any) -> list:
    if _shared.issuperset(map(type, values)):
        return list(values)
    return [value if type(value) in _shared else _copier(type(value))(value) for value in values]


def _copy_dict(fields: dict) -> dict:
    twin = fields.copy()
    for name, value in fields.items():
        if type(value) not in _shared:
            twin[name] = _copier(type(value))(value)
    return twin


def _copy_object(record: Any) -> Any:
    fields = record.__dict__
    if not needs_no_copy(fields.values()):
        return _copy_deeply(record)
    twin = object.__new__(type(record))
    twin.__dict__.update(fields)
    return twin


def _copy_deeply(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except TypeError:  # such as a lock or a connection, which can only be shared
        return value


def _itself(value: Any) -> Any:
    return value


COPIERS: dict[type, Callable[[Any], Any]] = {
    Row: lambda row: new_row(_copy_dict(row.__dict__), row._label, row._origin),
    SimpleNamespace: lambda record: SimpleNamespace(**_copy_dict(record.__dict__)),
    dict: _copy_dict,
    list: _copy_all,
    tuple: lambda values: tuple(_copy_all(values)),
    set: set.copy,
    np.ndarray: lambda array: _copy_deeply(array) if array.dtype.hasobject else array.copy(),
}


@lru_cache(maxsize=256)
def _copier(kind: type) -> Callable[[Any], Any]:
    if kind in COPIERS:
        return COPIERS[kind]
    if kind in _shared or issubclass(kind, IMMUTABLE) or kind.__module__.startswith(SHARED_MODULES):
        _shared.add(kind)
        return _itself
    if issubclass(kind, tuple):
        return lambda values: values if needs_no_copy(values) else _copy_deeply(values)
    return _copy_object if _is_plain(kind) else _copy_deeply


@lru_cache(maxsize=256)
def _is_plain(kind: type) -> bool:
    """Say whether all of an instance's state is in its `__dict__`."""
    return (
        kind.__new__ is object.__new__
        and kind.__dictoffset__ != 0
        and not any(vars(base).get("__slots__") for base in kind.__mro__)
        and all(getattr(kind, hook, None) is getattr(object, hook, None) for hook in COPY_HOOKS)
    )


def fields_of(record: Any) -> dict | None:
    """Return the dictionary that holds a record's fields, if it has one."""
    kind = type(record)
    if kind is Row or kind is SimpleNamespace or _is_plain(kind):
        return record.__dict__
    return record if issubclass(kind, dict) else None


def comparable(values: list) -> list:
    """Return what to compare to see whether values changed: their fields, where they have any."""
    kinds = set(map(type, values))
    if all(kind is Row or _is_plain(kind) for kind in kinds):
        return list(map(vars, values))
    if kinds <= COPIERS.keys() - {Row}:
        return values
    return [value if (fields := fields_of(value)) is None else fields for value in values]


def equal(first: list, second: list) -> bool:
    """Compare in C. Values that cannot say, as arrays cannot, count as different."""
    try:
        return first == second
    except Exception:
        return False
