"""Noticing that a function changed the records it was lent, far faster than copying them again."""

from itertools import chain
from typing import Any

import numpy as np

from freedive.rules.functions.records import has_plain_fields, is_shared, isolated


class Snapshot:
    """The present content of some values, and of everything inside them.

    Each container is compared with a shallow copy of itself. Items that are still the same objects
    then compare in C by identity, whatever their own `==` would do.

    >>> records = [{"words": ["a"]}]
    >>> snapshot = Snapshot(records)
    >>> records[0]["words"].clear()
    >>> snapshot.is_intact()
    False
    """

    def __init__(self, values: list) -> None:
        self._live: list = []
        self._saved: list = []
        self._arrays: list[np.ndarray] = []
        seen: set[int] = set()
        while values:
            inside: list = []
            for kind in (kind for kind in set(map(type, values)) if not is_shared(kind)):
                group = {id(x): x for x in values if type(x) is kind and id(x) not in seen}
                seen.update(group)
                inside += self._add(kind, list(group.values()))
            values = inside
        self._bytes = list(map(np.ndarray.tobytes, self._arrays))

    def _add(self, kind: Any, group: list) -> Any:
        """Watch values of one type, and return what is inside them."""
        if has_plain_fields(kind):
            kind, group = dict, list(map(vars, group))
        if kind is np.ndarray:
            self._arrays += group
            return chain.from_iterable(array.flat for array in group if array.dtype.hasobject)
        if issubclass(kind, tuple):
            return chain.from_iterable(group)
        self._live += group
        for base in (dict, list, set):
            if issubclass(kind, base):
                self._saved += map(base.copy, group)
                return chain.from_iterable(map(dict.values, group) if base is dict else group)
        self._saved += map(isolated, group)
        return ()

    def is_intact(self) -> bool:
        """Say whether nothing has changed. A value that cannot tell counts as changed."""
        arrays = map(np.ndarray.tobytes, self._arrays)
        return equal(self._live, self._saved) and list(arrays) == self._bytes


def equal(first: Any, second: Any) -> bool:
    """Compare two values. Those whose `==` gives no single answer count as different."""
    try:
        return bool(first == second)
    except Exception:
        return False
