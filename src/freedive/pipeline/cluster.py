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
from freedive.corpus.passages import find_passages, passage_frames
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.pipeline.chunks import Chunk, Chunks, Layout, Poll, T
from freedive.workers.parts import PartitionedFrame

HEAD_ROWS = 1_000  # by which the text and id columns are found


class ClusterChunks(Chunks):
    """`options` are those of `open_corpus`."""

    def __init__(self, frame: PartitionedFrame, options: dict[str, Any], split: str | None) -> None:
        self._frame = frame
        self._head = open_corpus(frame.head(HEAD_ROWS), **options)
        self.layout = replace(Layout.of(self._head, split), fields=())
        if (ids := list(self.layout.id_columns)) and (found := frame.repeated(ids)):
            if options["id"] or tuple(ids) == as_tuple(options.get("usual_id")):
                raise InputError(
                    f"The id column {', '.join(ids)!r} has a blank or repeated id: {found[0]!r}."
                )
            self.layout = replace(self.layout, id_columns=())

    def types(self, columns: list[str], typed: bool) -> dict[str, Any]:
        return self._head.types(columns)

    def _start(self, columns: list[str]) -> None:
        # Kept, so that the rows are counted and voted on in the same partitions.
        frames = self._frame.parts(columns).map(partial(_cut, self.layout)).kept()
        lengths = Counter(dict(list(frames.map(_count))))
        starts = list(accumulate((lengths[n] for n in range(max(lengths))), initial=0))
        self._chunks = frames.map(partial(_vote, self.poll, starts)).kept()

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        with progress.step(doing):
            yield from self._chunks.map(lambda _, chunks: map(step, chunks))

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        tables = self._chunks.map(lambda _, chunks: ((step(c), c.index) for c in chunks))
        return self._frame.join(tables, schema.to_frame())


def _count(number: int, frames: Iterator[Any]) -> list[tuple[int, int]]:
    return [(number, sum(frame.height for frame, _ in frames))]


def _cut(layout: Layout, number: int, frames: Iterator[Any]) -> Iterator[tuple[pl.DataFrame, Any]]:
    """Turn a partition's pandas or Polars frames into those of chunks, each with its index."""
    for given in frames:
        whole = to_polars(given, strings=(layout.text, *layout.id_columns))
        parts, index = (
            whole.iter_slices(CHUNK_ROWS),
            given.index if hasattr(given, "iloc") else None,
        )
        if layout.split:
            passages = find_passages(whole[layout.text], layout.split)
            parts = passage_frames(whole, layout.text, layout.id_columns, passages, CHUNK_ROWS)
            index = index if index is None else index[passages[:, 0]]
        for at, frame in enumerate(parts):
            yield frame, index if index is None else index[at * CHUNK_ROWS :][:CHUNK_ROWS]


def _vote(poll: Poll, starts: list[int], number: int, frames: Iterator[Any]) -> Iterator[Chunk]:
    first_row = starts[number]
    for frame, index in frames:
        yield Chunk(poll.layout, first_row, frame, poll.cast(frame, first_row), index)
        first_row += frame.height
