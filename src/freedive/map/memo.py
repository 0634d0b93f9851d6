"""Remembering what a mapper did to a record."""

import pickle
from collections.abc import Hashable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from freedive.errors import InputError
from freedive.rules.functions.records import fields_of, isolated, needs_no_copy
from freedive.rules.functions.row import Row
from freedive.rules.functions.snapshot import equal
from freedive.workers.frames import is_from


def is_hashable(obj: Any) -> bool:
    """Say whether `hash` accepts a value."""
    try:
        hash(obj)
    except TypeError:
        return False
    return True


def get_hashable(obj: Any) -> Hashable:
    """Return a hashable stand-in for a record's content.

    >>> get_hashable({"words": ["a", "b"]})
    frozenset({('words', ('a', 'b'))})
    """
    if is_hashable(obj):
        return obj
    if type(obj) is Row or isinstance(obj, SimpleNamespace):
        obj = vars(obj)
    if isinstance(obj, dict) or is_from(obj, "pandas", "Series"):
        return frozenset((name, get_hashable(value)) for name, value in obj.items())
    if isinstance(obj, list | tuple):
        return tuple(map(get_hashable, obj))
    if isinstance(obj, set):
        return frozenset(obj)
    if isinstance(obj, np.ndarray):
        return get_hashable(obj.tolist()) if obj.dtype.hasobject else obj.tobytes()
    raise InputError(
        f"A {type(obj).__name__} cannot be hashed, so a record with one cannot be memoized. "
        "Give memoize_key a function that returns the record's id."
    )


def content_key(value: Any) -> Hashable:
    """Like `get_hashable`, but 1, 1.0 and True differ, and so do arrays of different shapes."""
    if (fields := fields_of(value)) is not None:
        cells = tuple(fields.values())
        if not needs_no_copy(cells):
            # An object inside a record keeps its own notion of equality, which ends any cycle.
            cells = tuple(cell if _is_opaque(cell) else content_key(cell) for cell in cells)
        return (type(value), *fields, *cells, *map(type, cells))
    if isinstance(value, list | tuple):
        items = value if needs_no_copy(value) else map(content_key, value)
        return (*getattr(value, "__fields__", ()), *items, *map(type, value), type(value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, get_hashable(value)
    return type(value).__name__, get_hashable(value)


def _is_opaque(cell: Any) -> bool:
    return not isinstance(cell, tuple) and is_hashable(cell)


class Effect(NamedTuple):
    """What a mapper did: the fields that it set and removed, or else its whole result.

    Replaying only the changes lets records that share a key keep their other fields.
    """

    changed: dict | None
    removed: tuple = ()
    result: Any = None

    @classmethod
    def between(cls, record: Any, result: Any) -> "Effect":
        before, after = fields_of(record), fields_of(result)
        if before is None or after is None or type(record) is not type(result):
            return cls(None, (), result)
        changed = {}
        for name, value in after.items():
            if name not in before or not (value is before[name] or _is_copy(value, before[name])):
                changed[name] = value
        removed = () if before.keys() <= after.keys() else tuple(before.keys() - after.keys())
        return cls(changed, removed)

    def replay(self, record: Any, private: bool = False) -> Any:
        """Return the mapper's result for a record. Only a `private` one may be changed."""
        if self.changed is None:
            return isolated(self.result) if private else self.result
        result = isolated(record)
        fields = fields_of(result)
        assert fields is not None
        fields.update(isolated(self.changed) if private else self.changed)
        for name in self.removed:
            fields.pop(name, None)
        return result


def _is_copy(value: Any, original: Any) -> bool:
    """Say whether a value is an untouched copy of a mutable one."""
    if type(value) is not type(original) or needs_no_copy([value]):
        return False
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return content_key(value) == content_key(original)
    if is_from(value, "pandas", "Series", "DataFrame"):
        return value.equals(original)
    return equal(value, original) or _pickles_alike(value, original)


def _pickles_alike(value: Any, original: Any) -> bool:
    """Compare values whose `==` cannot tell, such as lists of arrays."""
    try:
        return pickle.dumps(value) == pickle.dumps(original)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
