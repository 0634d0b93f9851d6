"""A corpus as chunks with their votes, wherever the chunks are kept and worked on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from freedive import progress
from freedive.corpus import Corpus
from freedive.corpus.identity import document_ids
from freedive.features.spelling import tidy
from freedive.labeling.rules import Ballots, RuleSet
from freedive.workers.frames import is_from

T = TypeVar("T")

MAX_READ = 50_000  # characters of a document that the text model reads; rules read all


@dataclass(frozen=True)
class Layout:
    """A corpus's columns, and which of them hold the text and the id."""

    columns: tuple[str, ...]
    text: str
    id_columns: tuple[str, ...]

    @classmethod
    def of(cls, corpus: Corpus) -> "Layout":
        return cls(tuple(corpus.columns), corpus.text, tuple(corpus.id_columns))


@dataclass(frozen=True, eq=False)
class Chunk:
    """Consecutive documents, and what the rules answered on them."""

    layout: Layout
    first_row: int
    frame: pl.DataFrame
    ballots: Ballots

    @property
    def rows(self) -> np.ndarray:
        """Each document's position in the corpus."""
        return np.arange(self.first_row, self.first_row + self.frame.height)

    def take(self, rows: np.ndarray) -> "Chunk":
        """Keep some of the documents, in order."""
        frame = self.frame[rows]
        if frame.height < self.frame.height:
            # Selected strings are views, which would keep all of the chunk's text in memory.
            frame = frame.with_columns(pl.col(pl.String) + "")
        return Chunk(self.layout, self.first_row, frame, self.ballots.take(rows))

    @cached_property
    def ids(self) -> pl.DataFrame:
        return document_ids(self.frame, self.layout.text, self.layout.id_columns)

    @cached_property
    def texts(self) -> pl.Series:
        """What the model reads."""
        return tidy(self.frame[self.layout.text]).str.head(MAX_READ)


Cast = Callable[[pl.DataFrame, int], Chunk]


class Chunks(ABC):
    """The steps of a job see one chunk at a time, so they run the same way on every subclass."""

    layout: Layout
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def vote(self, rules: RuleSet, columns: list[str], fitted_text: str | None = None) -> None:
        """Choose the rules, which then run once a chunk, and the other columns to read.

        `fitted_text` is a name that the rules may use for the text column.
        """
        layout = self.layout
        alias = [fitted_text] if fitted_text and fitted_text not in layout.columns else []
        wanted = {layout.text, *layout.id_columns, *columns}
        wanted.update(rules.columns(layout.text, [*layout.columns, *alias]))
        self._start(
            partial(_cast, rules, layout, alias), [c for c in layout.columns if c in wanted]
        )

    def locate(self, row: int) -> str:
        """Say where a document is, for a message."""
        return f"row {row + 1:,}"

    @abstractmethod
    def _start(self, cast: Cast, columns: list[str]) -> None: ...

    @abstractmethod
    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        """Yield a step's result for every chunk, in order, holding only a few at a time."""

    @abstractmethod
    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        """Join a step's frames, which have a row per document, into the input's kind of frame."""


class LocalChunks(Chunks):
    """Files or a frame on this machine. Each pass reads them again; only the votes are kept."""

    def __init__(self, corpus: Corpus, source: Any) -> None:
        self.layout, self.files = Layout.of(corpus), tuple(corpus.files)
        self._corpus, self.notes = corpus, tuple(corpus.notes)
        self._total: int | None = None
        self._index = source.index if is_from(source, "pandas", "DataFrame", "Series") else None

    def locate(self, row: int) -> str:
        return self._corpus.locate(row)

    def _start(self, cast: Cast, columns: list[str]) -> None:
        self._cast, self._columns = cast, columns
        self._ballots: dict[int, Ballots] = {}

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        work = partial(_work, self.layout, self._cast, step)
        with progress.step(doing, self._total) as advance:
            for first_row, ballots, result in self._map(work, self._read()):
                self._ballots[first_row] = ballots
                advance(len(ballots.lengths))
                yield result

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        frame = pl.concat(self.each(step, "Labelling"))
        return frame if self._index is None else to_pandas(frame, self._index)

    def _map(self, work: Callable[[Any], T], items: Iterator[Any]) -> Iterator[T]:
        return map(work, items)

    def _read(self) -> Iterator[tuple[int, pl.DataFrame, Ballots | None]]:
        first_row = 0
        for frame in self._corpus.chunks(self._columns):
            yield first_row, frame, self._ballots.get(first_row)
            first_row += frame.height
        self._total = first_row


def to_pandas(frame: pl.DataFrame, index: Any) -> Any:
    """Convert a frame without PyArrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in frame}, index=index)


def _cast(
    rules: RuleSet, layout: Layout, alias: list[str], frame: pl.DataFrame, first_row: int
) -> Chunk:
    seen = frame.with_columns(frame[layout.text].alias(name) for name in alias)
    return Chunk(layout, first_row, frame, rules.cast(seen, layout.text, first_row, layout.columns))


def _work(
    layout: Layout,
    cast: Cast,
    step: Callable[[Chunk], T],
    item: tuple[int, pl.DataFrame, Ballots | None],
) -> tuple[int, Ballots, T]:
    first_row, frame, ballots = item
    chunk = cast(frame, first_row) if ballots is None else Chunk(layout, first_row, frame, ballots)
    return first_row, chunk.ballots, step(chunk)
