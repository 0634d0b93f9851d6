"""Chunks of a Dask or Spark frame, which stay on the workers with their votes."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import polars as pl

from freedive import progress
from freedive.corpus import open_corpus, to_polars
from freedive.corpus.limits import CHUNK_ROWS
from freedive.errors import InputError
from freedive.pipeline.chunks import Chunk, Chunks, Layout, Poll, T
from freedive.workers.parts import PartitionedFrame

HEAD_ROWS = 1_000  # by which the text and id columns are found


class ClusterChunks(Chunks):
    """`options` are those of `open_corpus`."""

    def __init__(self, frame: PartitionedFrame, options: dict[str, Any]) -> None:
        self._frame = frame
        self.layout = Layout.of(open_corpus(frame.head(HEAD_ROWS), **options))
        if (ids := list(self.layout.id_columns)) and (found := frame.repeated(ids)):
            if options["id"] or ids == [options.get("usual_id")]:
                raise InputError(
                    f"The id column {', '.join(ids)!r} has a blank or repeated id: {found[0]!r}."
                )
            self.layout = replace(self.layout, id_columns=())

    def _start(self, poll: Poll, columns: list[str]) -> None:
        # Kept, so that the rows are counted and voted on in the same partitions.
        frames = self._frame.parts(columns).kept()
        lengths = Counter(dict(list(frames.map(_count))))
        starts = list(accumulate((lengths[n] for n in range(max(lengths))), initial=0))
        self._chunks = frames.map(partial(_vote, poll, starts)).kept()

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        with progress.step(doing):
            yield from self._chunks.map(lambda _, chunks: map(step, chunks))

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        tables = self._chunks.map(lambda _, chunks: ((step(c), c.index) for c in chunks))
        return self._frame.join(tables, schema.to_frame())


def _count(number: int, frames: Iterator[Any]) -> list[tuple[int, int]]:
    return [(number, sum(map(len, frames)))]


def _vote(poll: Poll, starts: list[int], number: int, frames: Iterator[Any]) -> Iterator[Chunk]:
    """Run the rules on a partition's pandas or Polars frames, a chunk at a time."""
    layout, first_row = poll.layout, starts[number]
    for given in frames:
        whole = to_polars(given, strings=(layout.text, *layout.id_columns))
        for start in range(0, whole.height, CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            frame, index = (
                whole[rows],
                None if isinstance(given, pl.DataFrame) else given.index[rows],
            )
            yield Chunk(layout, first_row, frame, poll.cast(frame, first_row), index)
            first_row += frame.height
