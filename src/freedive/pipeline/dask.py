"""Chunks on Dask: a Dask frame's partitions, or files that this machine deals out to a cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate, chain
from operator import call
from typing import Any

import polars as pl

from freedive import progress
from freedive.corpus import Corpus
from freedive.errors import InputError, require
from freedive.pipeline.chunks import Cast, Chunk, Chunks, LocalChunks, T, to_pandas
from freedive.pipeline.partitions import HEAD_ROWS, cut, find_layout

dask = require("dask", "dask")
distributed = require("distributed", "dask")

CONNECT_SECONDS = 5


class ScheduledChunks(LocalChunks):
    """This machine reads and writes the files, so the workers need no access to them."""

    def __init__(self, corpus: Corpus, source: Any, scheduler: str) -> None:
        super().__init__(corpus, source)
        self._scheduler = scheduler

    def _map(self, work: Callable[[Any], T], items: Iterator[Any]) -> Iterator[T]:
        with _connect(self._scheduler, False) as client, _blaming(self._scheduler):
            # As a task's result, not scattered data, it is made again if its worker is lost.
            sent = client.submit(_Sealed(work).open, pure=False)
            waiting: deque[Any] = deque()
            for item in items:
                waiting.append(client.submit(call, sent, _Sealed(item), pure=False))
                if len(waiting) >= _window(client):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()


class DaskChunks(Chunks):
    """A Dask frame. A cluster keeps its votes; without one, each pass computes them again."""

    def __init__(self, frame: Any, scheduler: str | None, options: dict[str, Any]) -> None:
        self._client = _connect(scheduler, True) if scheduler else None
        with suppress(ValueError):
            self._client = self._client or distributed.get_client()
        self._frame = frame.persist() if self._client else frame
        self._lengths = self._frame.map_partitions(len).compute().tolist()
        first = next((number for number, length in enumerate(self._lengths) if length), 0)
        head = self._frame.partitions[first].head(HEAD_ROWS, npartitions=-1)
        self.layout = find_layout(head, options, self._repeated)

    def _repeated(self, column: str) -> list[Any]:
        counts = self._frame[column].astype("string").fillna("").value_counts(split_out=True)
        odd = counts.map_partitions(lambda part: part[(part > 1) | (part.index == "")].iloc[:1])
        return odd.compute().index.tolist()

    def _start(self, cast: Cast, columns: list[str]) -> None:
        parts, starts = self._frame[columns].to_delayed(), accumulate([0, *self._lengths])
        sent = dask.delayed(_Sealed(cast).open)()
        self._parts = [
            dask.delayed(_vote)(_Sealed(self.layout), sent, part, start)
            for part, start in zip(parts, starts, strict=False)
        ]
        if self._client:
            self._parts = self._client.persist(self._parts)

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        sent, window = dask.delayed(_Sealed(step).open)(), _window(self._client)
        with progress.step(doing, sum(self._lengths)) as advance, _blaming("the Dask cluster"):
            for start in range(0, len(self._parts), window):
                tasks = [dask.delayed(_apply)(sent, p) for p in self._parts[start : start + window]]
                yield from chain.from_iterable(dask.compute(*tasks))
                advance(sum(self._lengths[start : start + window]))

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        import dask.dataframe as dd

        sent, empty = dask.delayed(_Sealed(step).open)(), _Sealed(schema.to_frame())
        parts = [dask.delayed(_table)(sent, part, empty) for part in self._parts]
        meta = to_pandas(schema.to_frame(), self._frame._meta.index)
        return dd.from_delayed(parts, meta, self._frame.divisions, verify_meta=False)


class _Sealed:
    """Hides a value from Dask, which would take a tuple or a dataclass apart and rebuild it."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def open(self) -> Any:
        return self.value

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value)


def _vote(layout: _Sealed, cast: Cast, partition: Any, first_row: int) -> tuple[Any, list[Chunk]]:
    return partition.index, list(cut(layout.open(), cast, partition, first_row))


def _apply(step: Callable[[Chunk], T], part: tuple[Any, list[Chunk]]) -> list[T]:
    return [step(chunk) for chunk in part[1]]


def _table(step: Callable[[Chunk], pl.DataFrame], part: Any, empty: _Sealed) -> Any:
    return to_pandas(pl.concat([empty.open(), *_apply(step, part)]), part[0])


def _connect(scheduler: str, default: bool) -> Any:
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=default)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    if not client.nthreads():
        print(f"The Dask scheduler at {scheduler} has no worker. Waiting for one.", file=sys.stderr)
    return client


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
