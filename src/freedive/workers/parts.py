"""What Dask and Spark have in common, for the main job and for the appliers."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from freedive.errors import InputError

# Takes a partition's number and its values, and gives the partition's new values.
Work = Callable[[int, Iterator[Any]], Iterable[Any]]


class Parts(ABC):
    """Python values that lie on workers, in numbered partitions. Work on them is lazy."""

    def map(self, work: Work) -> Self:
        """Return the values that `work` makes of each partition's."""
        return self._map(partial(guarded, work))

    def __iter__(self) -> Iterator[Any]:
        """Bring the values here in order, a few partitions at a time."""
        return map(opened, self._collect())

    @abstractmethod
    def kept(self) -> Self:
        """Do the work now, and keep the values on the workers, if there is room for that."""

    @abstractmethod
    def _map(self, work: Work) -> Self: ...

    @abstractmethod
    def _collect(self) -> Iterator[Any]: ...


class PartitionedFrame(ABC):
    """A Dask or Spark frame."""

    @abstractmethod
    def head(self, n_rows: int) -> Any:
        """Return the first rows, as a pandas or Polars frame."""

    @abstractmethod
    def repeated(self, columns: list[str]) -> list[Any]:
        """Return some key in these columns that is blank or stands twice, if there is one."""

    @abstractmethod
    def parts(self, columns: list[str]) -> Parts:
        """Return these columns, as pandas or Polars frames."""

    @abstractmethod
    def join(self, frames: Parts, empty: Any) -> Any:
        """Make a frame of this kind from pairs of a Polars frame, like `empty`, and its index."""


@dataclass(frozen=True)
class _Mistake:
    """A user's error as a value: the exception may not pickle, and Spark would bury it."""

    message: str
    traceback: str


def guarded(work: Work, number: int, values: Iterator[Any]) -> Iterator[Any]:
    """Run `work` on a worker. A user's error ends the partition, and `opened` raises it again."""
    try:
        yield from work(number, map(opened, values))
    except InputError as error:
        notes = getattr(error, "__notes__", None) or traceback.format_exception(
            error.__cause__ or error
        )
        yield _Mistake(str(error), "".join(notes))


def opened(value: Any) -> Any:
    """Return a value from a worker, unless it is an error."""
    if isinstance(value, _Mistake):
        error = InputError(value.message)
        error.add_note(value.traceback)
        raise error
    return value
