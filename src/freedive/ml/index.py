"""The index that ties labels to documents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, listing


def as_index(index: Iterable[Any]) -> tuple[Any, ...]:
    """Return an index as a tuple of keys, each a single value or a tuple."""
    if hasattr(index, "to_numpy"):
        index = index.to_numpy()
    keys = index.tolist() if isinstance(index, np.ndarray) else index
    return tuple(tuple(key) if isinstance(key, list) else key for key in keys)


def plain(key: Any) -> Any:
    """Return a key as data that can be saved. A date or a path becomes the text it joins by."""
    if isinstance(key, tuple):
        return tuple(map(plain, key))
    return key if isinstance(key, str | int | np.integer) else str(key)


def join(documents: Sequence[Any], labels: Sequence[Any], partial: bool) -> np.ndarray:
    """Return the position in `labels` of each document's key, or -1 where `partial` allows none.

    Keys are compared as text, part by part, so 7, "7", ["7"] and ("7",) are the same key.
    """
    wanted, known = _positions(documents, "trainers"), _positions(labels, "labels")
    faults = []
    if extra := [key for key in known if key not in wanted]:
        faults.append(f"These labels have no document among the trainers: {listing(extra, 5)}.")
    if not partial and (missing := [key for key in wanted if key not in known]):
        faults.append(f"These trainers are missing from the labels: {listing(missing, 5)}.")
        if not extra:
            faults.append("To use the others only, give --partial (in Python, partial=True).")
    if faults:
        raise InputError(" ".join(faults))
    return np.array([known.get(key, -1) for key in wanted], dtype=int)


def _positions(index: Sequence[Any], owner: str) -> dict[tuple[str, ...], int]:
    keys = [tuple(map(str, as_tuple(key))) for key in index]
    positions = {key: position for position, key in enumerate(keys)}
    if len(positions) < len(keys):
        repeated = [key for key, count in Counter(keys).items() if count > 1]
        raise InputError(f"The index of the {owner} has duplicate keys: {listing(repeated, 5)}.")
    return positions
