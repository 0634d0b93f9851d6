"""A corpus as chunks with their votes, wherever the chunks are kept and worked on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from freedive.corpus import Corpus
from freedive.corpus.identity import document_ids
from freedive.features.spelling import tidy
from freedive.rules import Ballots, Documents, RuleSet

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
    """Consecutive documents, and what the rules answered on them.

    Attributes
    ----------
    index : pandas index or None
        That of a Dask frame's rows.
    derived : dict
        The ids and the texts once they have been asked for. Other rules can share them.
    """

    layout: Layout
    first_row: int
    frame: pl.DataFrame
    ballots: Ballots
    index: Any = None
    derived: dict[str, Any] = field(default_factory=dict)

    @property
    def rows(self) -> np.ndarray:
        """Each document's position in the corpus."""
        return np.arange(self.first_row, self.first_row + self.frame.height)

    def take(self, rows: np.ndarray) -> "Chunk":
        """Keep some of the documents, in order."""
        if len(rows) == self.frame.height:
            return self
        # Selected strings are views, which would keep all of the chunk's text in memory.
        frame = self.frame[rows].with_columns(pl.col(pl.String) + "")
        return Chunk(self.layout, self.first_row, frame, self.ballots.take(rows))

    @property
    def ids(self) -> pl.DataFrame:
        if "ids" not in self.derived:
            self.derived["ids"] = document_ids(self.frame, self.layout.text, self.layout.id_columns)
        return self.derived["ids"]

    @property
    def texts(self) -> pl.Series:
        """What the model reads."""
        if "texts" not in self.derived:
            self.derived["texts"] = tidy(self.frame[self.layout.text]).str.head(MAX_READ)
        return self.derived["texts"]


@dataclass(frozen=True, eq=False)
class Poll:
    """Which rules run on a corpus. `aliases` are other names that they may use for the texts."""

    rules: RuleSet
    layout: Layout
    aliases: tuple[str, ...]

    def cast(
        self, frame: pl.DataFrame, first_row: int, earlier: tuple[RuleSet, Ballots] | None = None
    ) -> Ballots:
        text, columns = self.layout.text, self.layout.columns
        seen = frame.with_columns(frame[text].alias(name) for name in self.aliases)
        return self.rules.cast(
            Documents(seen, text, first_row=first_row, all_columns=columns), earlier
        )


class Chunks(ABC):
    """The steps of a job see one chunk at a time, so they run the same way on every subclass."""

    layout: Layout
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def voted(self, rules: RuleSet, columns: list[str], fitted_text: str | None = None) -> Self:
        """Return these chunks with some rules' votes, and with some other columns too.

        `fitted_text` is a name that the rules may use for the text column.
        """
        layout, chunks = self.layout, copy(self)
        aliases = (fitted_text,) if fitted_text and fitted_text not in layout.columns else ()
        wanted = {layout.text, *layout.id_columns, *columns}
        wanted.update(rules.columns(layout.text, [*layout.columns, *aliases]))
        chunks._start(Poll(rules, layout, aliases), [c for c in layout.columns if c in wanted])
        return chunks

    def locate(self, row: int) -> str:
        """Say where a document is, for a message."""
        return f"row {row + 1:,}"

    @abstractmethod
    def _start(self, poll: Poll, columns: list[str]) -> None: ...

    @abstractmethod
    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        """Yield a step's result for every chunk, in order, holding only a few at a time."""

    @abstractmethod
    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        """Join a step's frames, which have a row per document, into the input's kind of frame."""
