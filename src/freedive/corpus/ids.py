"""Check that ids name each document once, in eight bytes a row."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl

from freedive.errors import InputError


class IdError(InputError):
    """An id is blank or repeated."""


class IdCheck:
    """Takes the rows of a corpus in order. `locate` says where the row at a position is."""

    def __init__(self, columns: Sequence[str], locate: Callable[[int], str]) -> None:
        self.columns, self.locate = list(columns), locate
        self.hashes = bytearray()  # it grows in place, where joining arrays would need a copy

    def add(self, frame: pl.DataFrame) -> None:
        """Note the ids of the next rows, and refuse a blank one."""
        ids = frame[self.columns]
        filled = np.any([column.str.contains(r"\S").to_numpy() for column in ids], axis=0)
        if not filled.all():
            where = self.locate(len(self.hashes) // 8 + int(filled.argmin()))
            raise IdError(f"{where} has a blank id ({self._names}). Every document needs its own.")
        self.hashes += ids.hash_rows().to_numpy().tobytes()

    def finish(self, frames: Iterable[pl.DataFrame]) -> None:
        """Refuse a repeated id. `frames` are the same rows, read only if two hashes are equal."""
        hashes = np.frombuffer(self.hashes, np.uint64)
        hashes.sort()
        suspects = hashes[1:][hashes[1:] == hashes[:-1]][:1000]
        seen: dict[tuple[str, ...], int] = {}
        start = 0
        for frame in frames if len(suspects) else ():
            ids = frame[self.columns]
            for row in np.flatnonzero(np.isin(ids.hash_rows().to_numpy(), suspects)).tolist():
                key = ids.row(row)
                if (first := seen.setdefault(key, start + row)) != start + row:
                    raise IdError(
                        f"{self.locate(start + row)} has the duplicate id "
                        f"{key if len(key) > 1 else key[0]!r:.200} ({self._names}), as has "
                        f"{self.locate(first)}. Every document needs its own."
                    )
            start += frame.height

    @property
    def _names(self) -> str:
        return "in " + ", ".join(map(repr, self.columns))
