"""Chunks of the files or the frame that this machine reads."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl

from freedive import progress
from freedive.corpus import Corpus
from freedive.pipeline.chunks import Chunk, Chunks, Layout, Poll, T
from freedive.rules import Ballots, RuleSet
from freedive.workers.frames import is_from, to_pandas


class LocalChunks(Chunks):
    """Each pass reads a large corpus again, and keeps only the votes. A rule runs once a chunk.

    With a `scheduler`, the chunks are dealt out to Dask workers, who need no access to the files.
    """

    def __init__(self, corpus: Corpus, source: Any, scheduler: str | None) -> None:
        self.layout, self.files = Layout.of(corpus), tuple(corpus.files)
        self._corpus, self.notes, self._scheduler = corpus, tuple(corpus.notes), scheduler
        self._total: int | None = None
        self._index = source.index if is_from(source, "pandas", "DataFrame", "Series") else None
        # Both are by a chunk's first row.
        self._cast: dict[int, tuple[RuleSet, Ballots]] = {}
        self._derived: dict[int, dict[str, Any]] = {}

    def locate(self, row: int) -> str:
        return self._corpus.locate(row)

    def _start(self, poll: Poll, columns: list[str]) -> None:
        self._poll, self._columns, self._cast = poll, columns, dict(self._cast)

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        run: Any = map
        if self._scheduler is not None:
            from freedive.workers.dask import map_on_cluster

            run = partial(map_on_cluster, self._scheduler)
        with progress.step(doing, self._total) as advance:
            for first_row, ballots, result in run(partial(_work, self._poll, step), self._read()):
                self._cast[first_row] = self._poll.rules, ballots
                advance(len(ballots.lengths))
                yield result

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        frame = pl.concat(self.each(step, "Labelling"))
        return frame if self._index is None else to_pandas(frame, self._index)

    def _read(self) -> Iterator[tuple]:
        first_row = 0
        for frame in self._corpus.chunks(self._columns):
            earlier = self._cast.get(first_row)
            is_current = earlier is not None and earlier[0] is self._poll.rules
            derived = self._derived.setdefault(first_row, {}) if self._corpus.in_memory else {}
            yield first_row, frame, earlier, is_current, derived
            first_row += frame.height
        self._total = first_row


def _work(poll: Poll, step: Callable[[Chunk], T], item: tuple) -> tuple[int, Ballots, T]:
    first_row, frame, earlier, is_current, derived = item
    ballots = earlier[1] if is_current else poll.cast(frame, first_row, earlier)
    return first_row, ballots, step(Chunk(poll.layout, first_row, frame, ballots, None, derived))
