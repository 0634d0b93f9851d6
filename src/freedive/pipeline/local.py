"""Chunks of the files or the frame that this machine reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from freedive import progress
from freedive.corpus import Corpus
from freedive.corpus.limits import CHUNK_ROWS
from freedive.corpus.passages import find_passages, passage_frames
from freedive.errors import InputError, RowError
from freedive.pipeline.chunks import Chunk, Chunks, Layout, Poll, T
from freedive.rules import Ballots, RuleSet
from freedive.workers.frames import is_from, to_pandas
from freedive.workers.threads import map_in_threads


class LocalChunks(Chunks):
    """Each pass reads a large corpus again, and keeps only the votes. A rule runs once a chunk.

    With a `scheduler`, the chunks are dealt out to Dask workers, who need no access to the files.
    """

    def __init__(
        self, corpus: Corpus, source: Any, scheduler: str | None, split: str | None
    ) -> None:
        self.layout, self.files = Layout.of(corpus, split), tuple(corpus.files)
        self._corpus, self._scheduler = corpus, scheduler
        self._total: int | None = None
        self._index = source.index if is_from(source, "pandas", "DataFrame", "Series") else None
        self._passages: list[np.ndarray] = []  # of each of the corpus's chunks
        # Both are by a chunk's first row.
        self._cast: dict[int, tuple[RuleSet, Ballots]] = {}
        self._derived: dict[int, dict[str, Any]] = {}

    def locate(self, row: int) -> str:
        if not self.layout.split:
            return self._corpus.locate(row)
        number = np.concatenate(self._passages)[row, 1]
        return f"{self._corpus.locate(self._documents()[row])}, passage {number}"

    @property
    def notes(self) -> list[str]:
        return self._corpus.notes

    def types(self, columns: list[str], typed: bool) -> dict[str, Any]:
        return self._corpus.types(columns, typed)

    def _start(self, columns: list[str]) -> None:
        self._columns, self._cast = columns, dict(self._cast)

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        run: Any = map_in_threads if self.overlaps and not self.poll.rules.functions else map
        if self._scheduler is not None:
            from freedive.workers.dask import map_on_cluster

            run = partial(map_on_cluster, self._scheduler)
        with progress.step(doing, self._total) as advance, self._locating():
            for first_row, ballots, result in run(partial(_work, self.poll, step), self._read()):
                self._cast[first_row] = self.poll.rules, ballots
                advance(len(ballots.lengths))
                yield result

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        frame = pl.concat(self.each(step, "Labelling"))
        if self._index is None:
            return frame
        rows = self._documents() if self.layout.split else slice(None)
        return to_pandas(frame, self._index[rows])

    def _read(self) -> Iterator[tuple]:
        first_row = 0
        for frame in self._frames():
            earlier = self._cast.get(first_row)
            is_current = earlier is not None and earlier[0] is self.poll.rules
            derived = self._derived.setdefault(first_row, {}) if self._corpus.in_memory else {}
            yield first_row, frame, earlier, is_current, derived
            first_row += frame.height
        self._total = first_row

    def _frames(self) -> Iterator[pl.DataFrame]:
        layout = self.layout
        for number, frame in enumerate(self._corpus.chunks(self._columns, typed=False)):
            if not layout.split:
                yield frame
                continue
            if number == len(self._passages):
                self._passages.append(find_passages(frame[layout.text], layout.split))
            yield from passage_frames(
                frame, layout.text, layout.id_columns, self._passages[number], CHUNK_ROWS
            )

    def _documents(self) -> np.ndarray:
        """Return the position of each passage's document."""
        starts = np.cumsum([0, *(passages[-1, 0] + 1 for passages in self._passages)])
        return np.concatenate(
            [p[:, 0] + start for p, start in zip(self._passages, starts, strict=False)]
        )

    @contextmanager
    def _locating(self) -> Iterator[None]:
        try:
            yield
        except RowError as error:
            raise InputError(f"{self.locate(error.row)}: {error.problem}") from error


def _work(poll: Poll, step: Callable[[Chunk], T], item: tuple) -> tuple[int, Ballots, T]:
    first_row, frame, earlier, is_current, derived = item
    ballots = earlier[1] if is_current else poll.cast(frame, first_row, earlier)
    return first_row, ballots, step(Chunk(poll.layout, first_row, frame, ballots, None, derived))
