"""A corpus: documents that can be read in chunks, again and again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus.archives import Scratch
from freedive.corpus.columns import find_column, matching, text_column
from freedive.corpus.ids import IdCheck, IdError
from freedive.corpus.inference import convert, infer_types, merged_types
from freedive.corpus.limits import (
    CHUNK_BYTES,
    CHUNK_ROWS,
    KEPT_BYTES,
    MAX_DOCUMENT_BYTES,
    too_large,
)
from freedive.corpus.sources import PROBLEM, ROW, Source
from freedive.errors import InputError

Batch = tuple[Source, pl.DataFrame]


class Corpus:
    """Documents in input order, as `open_corpus` returns them.

    Attributes
    ----------
    columns : list of str
    text : str
        The column of texts.
    id_columns : tuple of str
        The columns that name each document. Empty if there are none.
    fields : list of str
        The dotted names of nested fields, which can be asked for as columns are.
    """

    def __init__(
        self, sources: Sequence[Source], *, text: str | None, ids: Sequence[str], scratch: Scratch
    ) -> None:
        self._own, self._scratch = _align(sources), scratch
        self._all = list(dict.fromkeys(name for own in self._own.values() for name in own))
        self._kept: list[Batch] | None = None
        self._types: dict[str, Any] = {}
        first, sample = self._start()
        fields = {name for source in sources for name in source.fields}
        self.id_columns = tuple(dict.fromkeys(map(self._shared, ids))) or self._index()
        if not text and any(c.dtype == pl.String and c.name not in fields for c in sample):
            sample = sample.drop(fields & set(sample.columns) - set(matching("data.text", fields)))
        self.text = self._shared(text or text_column(sample, self.id_columns, first.name))
        self.fields = [name for name in self._all if name in fields - {self.text, *self.id_columns}]
        self.columns = [name for name in self._all if name not in (*self.fields, PROBLEM)]
        self._ids_checked = not self.id_columns
        if ids or self._kept is not None:  # otherwise the first pass checks them as it goes
            self._check()
        if not self.id_columns:
            self._adopt_id()

    @property
    def notes(self) -> list[str]:
        """Choices made in reading, such as which sheets, and the files so far that gave no text."""
        return [note for source in self._own for note in source.notes]

    @cached_property
    def files(self) -> list[Path]:
        """The files that are read."""
        read = (path for source in self._own for path in source.files())
        return list(dict.fromkeys([*self._scratch.packed, *read]))

    @property
    def in_memory(self) -> bool:
        """Whether the corpus is small, and so was read once and kept."""
        return self._kept is not None

    def chunks(
        self, columns: Iterable[str] | None = None, typed: bool = True
    ) -> Iterator[pl.DataFrame]:
        """Yield the documents, up to 25,000 or about 16 MB of text at a time.

        Every pass has the same boundaries, and a column has one type in every chunk.

        Parameters
        ----------
        columns : iterable of str, optional
            The columns wanted beside the text and the ids, which always come, as strings.
            By default, all. Files whose text is extracted bring the column `PROBLEM` too.
        typed : bool
            Whether a text file's columns become numbers or booleans where all their cells are.
        """
        where = next(iter(self._own)).name
        asked = self.columns if columns is None else columns
        wanted = {find_column(name, [*self.columns, *self.fields], where) for name in asked}
        verbatim = {self.text, *self.id_columns}
        names = [name for name in self._all if name in {*wanted, *verbatim, PROBLEM}]
        types = self.types([name for name in names if name not in verbatim], typed)
        frames = (
            pl.DataFrame(
                [frame[n] if n in verbatim else convert(frame[n], types[n]) for n in names]
            )
            for frame in self._checked(names)
        )
        return _even_chunks(frames, self.text)

    def locate(self, row: int) -> str:
        """Say where the document at this position, from 0, is: "a.csv, row 12"."""
        left = row
        for source, frame in self._batches([self.text]):
            if 0 <= left < frame.height:
                return source.place(frame[ROW][int(left)])
            left -= frame.height
        raise IndexError(f"The corpus has no row {row}.")

    def _start(self) -> Batch:
        """Return the first rows. A corpus that turns out to be small is kept."""
        batches, size = [], 0.0
        for batch in self._batches(self._all):
            batches.append(batch)
            size += batch[1].estimated_size()
            if size > KEPT_BYTES:
                break
        else:
            self._kept = batches
        if not batches:
            raise InputError(f"There are no documents in {next(iter(self._own)).name}.")
        source, frame = batches[0]
        return source, frame.head(1000)[[name for name in self._own[source] if name != PROBLEM]]

    def _shared(self, name: str) -> str:
        """Return the column of this name, which every source must have."""
        found = [find_column(name, own, source.name) for source, own in self._own.items()]
        return found[0]

    def _index(self) -> tuple[str, ...]:
        indexes = {source.index for source in self._own}
        return indexes.pop() if len(indexes) == 1 else ()

    def _adopt_id(self) -> None:
        """Let a column called `id` name the documents, if it names each once."""
        found = matching("id", self.columns)
        if len(found) == 1 and found[0] != self.text:
            self.id_columns, self._ids_checked = (found[0],), False
            try:
                self._check()
            except IdError:
                self.id_columns, self._ids_checked = (), True

    def _check(self) -> None:
        for _ in self._checked([self.text, *self.id_columns]):
            pass

    def types(self, names: Sequence[str], typed: bool = True) -> dict[str, Any]:
        """Return the types that `chunks` gives some columns, other than the text and the ids."""
        stated = [
            {name: source.schema[own[name]] for name in names if name in own}
            for source, own in self._own.items()
        ]
        untyped = [name for name in names if any(s.get(name, 0) is None for s in stated)]
        found = dict.fromkeys(untyped, pl.String())
        if typed:
            new = [name for name in untyped if name not in self._types]
            cells = (
                pl.DataFrame([convert(f[n], pl.String) for n in new]) for _, f in self._batches(new)
            )
            self._types |= infer_types(cells, new)
            found = {name: self._types[name] for name in untyped}
        return merged_types(
            [found, *({n: k for n, k in s.items() if k is not None} for s in stated)]
        )

    def _checked(self, names: list[str]) -> Iterator[pl.DataFrame]:
        """Yield frames whose texts and ids are strings, checking their sizes and uniqueness."""
        ids = None if self._ids_checked else IdCheck(self.id_columns, self.locate)
        for source, frame in self._batches(list(dict.fromkeys(names))):
            frame = self._verbatim(source, frame)
            large = frame[self.text].str.len_bytes() > MAX_DOCUMENT_BYTES
            if large.any():
                raise too_large(f"The text of {source.place(frame[ROW].filter(large)[0])}")
            if ids:
                ids.add(frame)
            yield frame
        if ids:
            ids.finish(
                self._verbatim(*batch) for batch in self._batches(list(dict.fromkeys(names)))
            )
            self._ids_checked = True

    def _verbatim(self, source: Source, frame: pl.DataFrame) -> pl.DataFrame:
        columns = []
        for name in dict.fromkeys((self.text, *self.id_columns)):
            try:
                columns.append(frame[name].cast(pl.String).fill_null(""))
                plain = not frame[name].dtype.is_nested()
            except pl.exceptions.PolarsError:
                plain = False
            if not plain:
                error = InputError if name == self.text else IdError
                raise error(f"In {source.name}, {name!r} holds {frame[name].dtype}, not text.")
        return frame.with_columns(columns)

    def _batches(self, names: list[str]) -> Iterator[Batch]:
        """Yield each source's rows under the corpus's names, with nulls for a column it lacks."""
        if self._kept is not None:
            yield from self._kept
            return
        for source, own in self._own.items():
            present = [own[name] for name in names if name in own]
            for frame in source.batches(present or list(own.values())[:1]):
                nothing = pl.Series([None], dtype=pl.Null).new_from_index(0, frame.height)
                found = {name: frame[own[name]] if name in own else nothing for name in names}
                if frame.height:
                    yield source, pl.DataFrame({ROW: frame[ROW], **found})


def _align(sources: Sequence[Source]) -> dict[Source, dict[str, str]]:
    """Map the corpus's name of each column, its first spelling, to its name in each source."""
    aligned: dict[Source, dict[str, str]] = {}
    known: dict[str, None] = {}
    for source in sources:
        own = aligned[source] = {}
        free = [name for name in known if name not in source.schema]
        for name in source.schema:
            same = [] if name in known else [n for n in matching(name, free) if n not in own]
            pattern = name in ("", "*") or (name.startswith("^") and name.endswith("$"))
            own[same[0] if same else name + "_" * pattern] = name  # Polars would expand a pattern
        known |= dict.fromkeys(own)
    return aligned


def _even_chunks(frames: Iterable[pl.DataFrame], text: str) -> Iterator[pl.DataFrame]:
    """Cut rows into chunks by their texts alone, however the readers happened to batch them."""
    held: list[pl.DataFrame] = []
    rows = size = 0
    for frame in frames:
        while frame.height:
            sizes = frame[text].head(CHUNK_ROWS - rows).str.len_bytes().cast(pl.Int64).cum_sum()
            take = min(int((sizes < CHUNK_BYTES - size).sum()) + 1, len(sizes))
            held.append(frame.head(take))
            frame, rows, size = frame.slice(take), rows + take, size + sizes[take - 1]
            if rows == CHUNK_ROWS or size >= CHUNK_BYTES:
                yield pl.concat(held, rechunk=True)
                held, rows, size = [], 0, 0
    if held:
        yield pl.concat(held, rechunk=True)
