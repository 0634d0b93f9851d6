"""Work on Dask. Needs the `dask` extra."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import call
from typing import Any, Self

from freedive.errors import InputError, require
from freedive.workers.frames import to_pandas
from freedive.workers.parts import PartitionedFrame, Parts, Work, opened

dask = require("dask", "dask")
distributed = require("distributed", "dask")

CONNECT_SECONDS = 5


@dataclass(frozen=True, eq=False)
class DaskParts(Parts):
    """A delayed list of values for each partition.

    Attributes
    ----------
    scheduler : distributed.Client, str or None
        As `dask.compute` takes it, with its `options`. Only a client can keep values.
    """

    lists: Sequence[Any]
    scheduler: Any = None
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Iterable[Any], scheduler: Any, **options: Any) -> Self:
        """Make a partition of each value, delayed or not."""
        values = (v if dask.is_dask_collection(v) else _opaque(v) for v in values)
        return cls(
            [dask.delayed(_alone, pure=False)(value) for value in values], scheduler, options
        )

    def kept(self) -> Self:
        if not isinstance(self.scheduler, distributed.Client):
            return self
        return replace(self, lists=self.scheduler.persist(self.lists))

    def _map(self, work: Work) -> Self:
        sent, run = _opaque(work), dask.delayed(_run, pure=False)
        return replace(self, lists=[run(sent, *part) for part in enumerate(self.lists)])

    def _collect(self) -> Iterator[Any]:
        # A named scheduler starts its processes at each call, so it gets everything in one. By
        # default each of them takes six tasks at a time, which leaves the others idle.
        named = isinstance(self.scheduler, str)
        window = max(len(self.lists), 1) if named else _window(self.scheduler)
        options = {"chunksize": 1, **self.options} if named else {}
        with _blaming("the Dask cluster"):
            for start in range(0, len(self.lists), window):
                tasks = self.lists[start : start + window]
                yield from chain.from_iterable(
                    dask.compute(*tasks, scheduler=self.scheduler, **options)
                )


class DaskFrame(PartitionedFrame):
    """A Dask frame. A cluster keeps it; without one, each pass computes it again."""

    def __init__(self, frame: Any, scheduler: str | None) -> None:
        self._client = connect(scheduler, True) if scheduler else None
        with suppress(ValueError):
            self._client = self._client or distributed.get_client()
        self._frame = frame.persist() if self._client else frame

    def head(self, n_rows: int) -> Any:
        heads = (part.head(n_rows, npartitions=-1) for part in self._frame.partitions)
        return next((head for head in heads if len(head)), self._frame._meta)

    def repeated(self, columns: list[str]) -> list[Any]:
        first, *others = (self._frame[name].astype("string").fillna("") for name in columns)
        counts = sum((", " + other for other in others), first).value_counts(split_out=True)
        odd = counts.map_partitions(lambda part: part[(part > 1) | (part.index == "")].iloc[:1])
        return odd.compute().index.tolist()

    def parts(self, columns: list[str]) -> Parts:
        return DaskParts.of(self._frame[columns].to_delayed(), self._client)

    def join(self, frames: Any, empty: Any) -> Any:
        import dask.dataframe as dd

        meta = to_pandas(empty, self._frame._meta.index)
        parts = [dask.delayed(_joined)(part, _opaque(meta)) for part in frames.lists]
        return dd.from_delayed(parts, meta, self._frame.divisions, verify_meta=False)


def map_on_cluster(
    scheduler: str, work: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """Deal items from this machine out to a cluster, and yield the results in order."""
    with connect(scheduler, False) as client, _blaming(scheduler):
        # As a task's result, not scattered data, it is made again if its worker is lost.
        sent = client.submit(_Sealed(work).open, pure=False)
        waiting: deque[Any] = deque()
        for item in items:
            waiting.append(client.submit(call, sent, client.submit(_Sealed(item).open, pure=False)))
            if len(waiting) >= _window(client):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def connect(scheduler: str, default: bool) -> Any:
    """Return a client of a scheduler, which may be made the `default` one."""
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=default)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    if not client.nthreads():
        print(f"The Dask scheduler at {scheduler} has no worker. Waiting for one.", file=sys.stderr)
    return client


class _Sealed:
    """Hides a value from Dask, which would take a tuple or a dataclass apart and rebuild it."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value


def _opaque(value: Any) -> Any:
    """Put a value in the graph once, so that Dask neither hashes nor walks it."""
    return dask.delayed(_Sealed(value).open, pure=False)()


def _alone(value: Any) -> list[Any]:
    return [value]


def _run(work: Work, number: int, values: list[Any]) -> list[Any]:
    return list(work(number, iter(values)))


def _joined(pairs: list[Any], meta: Any) -> Any:
    import pandas as pd

    return pd.concat([to_pandas(*opened(pair)) for pair in pairs] or [meta])


def _window(client: Any) -> int:
    """Return how many chunks to have under way: enough to keep every thread busy."""
    return 2 * max(sum(client.nthreads().values()) if client else os.cpu_count() or 1, 1)


@contextmanager
def _blaming(cluster: str) -> Iterator[None]:
    """Report a cluster's failure as a message."""
    try:
        yield
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise InputError(f"The work failed on {cluster}: {error}") from error
