"""A corpus as chunks with their votes, wherever the chunks are kept and worked on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from freedive.corpus import Corpus
from freedive.corpus.identity import document_ids
from freedive.corpus.passages import OWN
from freedive.corpus.sources import PROBLEM
from freedive.features.spelling import tidy
from freedive.rules import Ballots, Documents, RuleSet

T = TypeVar("T")

MAX_READ = 50_000  # characters of a document that the text model reads; rules read all


@dataclass(frozen=True)
class Layout:
    """A corpus's columns, which of them hold the text and the id, and how documents are split.

    `fields` are nested fields, which can be named as columns are.
    """

    columns: tuple[str, ...]
    fields: tuple[str, ...]
    text: str
    id_columns: tuple[str, ...]
    split: str | None

    @classmethod
    def of(cls, corpus: Corpus, split: str | None) -> "Layout":
        return cls(
            tuple(corpus.columns), tuple(corpus.fields), corpus.text, corpus.id_columns, split
        )

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.columns, *self.fields)

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that name a row of the output."""
        return (*(self.id_columns or ["id"]), *["passage"] * bool(self.split))

    def ids(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return `keys`, as strings."""
        if not self.split:
            return document_ids(frame, self.text, self.id_columns)
        own = (*(self.id_columns or [OWN["id"]]), OWN["passage"])
        return pl.DataFrame(
            {key: frame[c].cast(pl.String) for key, c in zip(self.keys, own, strict=True)}
        )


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

    @property
    def readable(self) -> np.ndarray:
        """Whether each document has a text. A file that gave none gets no vote and no label."""
        return _readable(self.frame)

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
            self.derived["ids"] = self.layout.ids(self.frame)
        return self.derived["ids"]

    @property
    def texts(self) -> pl.Series:
        """What the model reads."""
        if "texts" not in self.derived:
            self.derived["texts"] = tidy(self.frame[self.layout.text]).str.head(MAX_READ)
        return self.derived["texts"]


@dataclass(frozen=True, eq=False)
class Poll:
    """Which rules run on a corpus.

    `aliases` are other names that they may use for the texts. `types` are what functions get.
    """

    rules: RuleSet
    layout: Layout
    aliases: tuple[str, ...]
    types: dict[str, Any]

    def documents(self, frame: pl.DataFrame, first_row: int) -> Documents:
        """Return a chunk's frame as the rules see it."""
        text = self.layout.text
        seen = frame.drop(PROBLEM, *OWN.values(), strict=False)
        seen = seen.with_columns(frame[text].alias(name) for name in self.aliases)
        return Documents(
            seen, text, first_row=first_row, all_columns=self.layout.columns, types=self.types
        )

    def cast(
        self,
        frame: pl.DataFrame,
        first_row: int,
        earlier: tuple[RuleSet, Ballots] | None = None,
        kept: dict[Any, Any] | None = None,
    ) -> Ballots:
        """Run the rules. `earlier` is as for `RuleSet.cast`, and `kept` as in `Documents`."""
        documents = replace(self.documents(frame, first_row), kept={} if kept is None else kept)
        ballots, readable = self.rules.cast(documents, earlier), _readable(frame)
        if readable.all():
            return ballots
        return replace(
            ballots, lengths=ballots.lengths * readable, codes=ballots.take(readable).codes
        )


def _readable(frame: pl.DataFrame) -> np.ndarray:
    return frame[PROBLEM].is_null().to_numpy() if PROBLEM in frame else np.ones(frame.height, bool)


def _written(rows: np.ndarray, chunk: Chunk) -> dict[int, str]:
    own = np.intersect1d(rows, chunk.rows, assume_unique=True)
    texts = chunk.frame[chunk.layout.text].gather(own - chunk.first_row).cast(pl.String)
    return dict(zip(own.tolist(), texts, strict=True))


class Chunks(ABC):
    """The steps of a job see one chunk at a time, so they run the same way on every subclass."""

    layout: Layout
    poll: Poll
    asked: list[str]  # the columns that were wanted beside the rules' own
    files: tuple[Path, ...] = ()
    # Whether steps may run in other threads. An encoder's would be too long to wait for at a ^C.
    overlaps = False

    @property
    def notes(self) -> list[str]:
        """What the user should be told about the reading so far."""
        return []

    def voted(
        self,
        rules: RuleSet,
        columns: list[str],
        fitted_text: str | None = None,
        types: dict[str, Any] | None = None,
    ) -> Self:
        """Return these chunks with some rules' votes, and with some other columns too.

        `fitted_text` is a name that the rules may use for the text column. `types` are those that
        functions saw in the fit; by default they are found from this corpus.
        """
        layout, chunks = self.layout, copy(self)
        aliases = (fitted_text,) if fitted_text and fitted_text not in layout.names else ()
        wanted = {layout.text, *layout.id_columns, *columns}
        wanted.update(rules.columns(layout.text, [*layout.names, *aliases]))
        own = [name for name in layout.columns if name not in (layout.text, *layout.id_columns)]
        types = self.types(own, True) | (types or {}) if rules.functions else {}
        if rules.functions:
            wanted.update(layout.columns)
        chunks.asked = columns
        chunks.poll = Poll(rules, layout, aliases, types)
        chunks._start([name for name in layout.names if name in wanted])
        return chunks

    @abstractmethod
    def types(self, columns: list[str], typed: bool) -> dict[str, Any]:
        """Return some columns' types, as in `Corpus.types`."""

    def locate(self, row: int) -> str:
        """Say where a document is, for a message."""
        return f"row {row + 1:,}"

    def written(self, rows: np.ndarray) -> list[str]:
        """Return the texts at some positions, whole and as the corpus spells them."""
        found: dict[int, str] = {}
        for part in self.each(partial(_written, rows), ""):
            found |= part
        return [found[row] for row in rows.tolist()]

    @abstractmethod
    def _start(self, columns: list[str]) -> None: ...

    @abstractmethod
    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        """Yield a step's result for every chunk, in order, holding only a few at a time.

        `doing` is shown as the progress, unless it is empty.
        """

    @abstractmethod
    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        """Join a step's frames, which have a row per document, into the input's kind of frame."""
