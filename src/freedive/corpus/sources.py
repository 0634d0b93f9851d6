"""What every kind of input offers to a corpus."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from freedive.corpus.archives import Scratch
from freedive.corpus.limits import BATCH_BYTES, CHUNK_ROWS

Item = TypeVar("Item")
ROW = "__freedive_row__"
PROBLEM = "__freedive_problem__"  # why a document has no text; null where it has


@dataclass(frozen=True)
class Hints:
    """What the user said about the input: the flags of the same names."""

    text: str | None = None
    ids: Sequence[str] = ()
    columns: Sequence[str] | None = None
    encoding: str | None = None
    sheets: Sequence[str] = ()
    cache: bool = True
    scratch: Scratch = field(default_factory=Scratch)  # where archives are unpacked


class Source(ABC):
    """One table, folder, frame or driver, which can be read again and again.

    Attributes
    ----------
    name : str
        What messages call it.
    schema : dict
        Each column's type. None means text that may turn out to be numbers.
    index : tuple of str
        The columns that name each document, if the source knows of any.
    fields : set of str
        The columns that are parts of other columns.
    """

    name: str
    schema: dict[str, Any]
    index: tuple[str, ...] = ()
    fields: frozenset[str] = frozenset()
    _notes: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        """What the user should be told: choices made in reading it, and what was passed over."""
        return list(self._notes)

    def note(self, sentence: str) -> None:
        self._notes = (*self._notes, sentence)

    @abstractmethod
    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Yield small frames with at least these columns and `ROW`, a number for `place`."""

    def place(self, row: int) -> str:
        """Say where a row is, as its owner would look for it."""
        return f"{self.name}, row {row}"

    def files(self) -> list[Path]:
        """Return the files that are read."""
        return []


class FileSource(Source):
    """A source that is one file."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, f"{path}"

    def files(self) -> list[Path]:
        return [self.path]


def batched(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Gather items into lists of bounded length and total size."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= BATCH_BYTES or len(batch) == CHUNK_ROWS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def numbered(frames: Iterable[pl.DataFrame], first: int) -> Iterator[pl.DataFrame]:
    """Give consecutive frames a `ROW` column that counts from `first`."""
    for frame in frames:
        yield frame.with_row_index(ROW, first)
        first += frame.height


def first_line(error: BaseException) -> str:
    """Return a library's error without the advice on its own options that follows it."""
    return str(error).strip().partition("\n")[0][:200]
