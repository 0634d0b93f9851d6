"""A corpus: documents that can be read in chunks, again and again."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus.columns import find_column, matching
from freedive.corpus.decoding import read_text
from freedive.corpus.scripts import load_driver
from freedive.corpus.tables import read_table


class Corpus:
    """Documents in input order."""

    def __init__(
        self, frame: pl.DataFrame, text: str, ids: tuple[str, ...], files: list[Path]
    ) -> None:
        self._frame = frame.with_columns(pl.col(text, *ids).cast(pl.String).fill_null(""))
        self.columns, self.text, self.id_columns, self.files = frame.columns, text, ids, files

    def chunks(self, columns: Iterable[str] | None = None) -> Iterator[pl.DataFrame]:
        """Yield the documents in frames of bounded size."""
        wanted = {self.text, *self.id_columns, *(self.columns if columns is None else columns)}
        yield from self._frame.select(c for c in self.columns if c in wanted).iter_slices(50_000)

    def locate(self, row: int) -> str:
        """Say where a document is."""
        return f"row {row + 1}"


def open_corpus(
    sources: Any,
    *,
    text: str | None = None,
    id: str | None = None,
    columns: Any = None,
    encoding: str | None = None,
) -> Corpus:
    """Open a corpus."""
    files: list[Path] = []
    ids: tuple[str, ...] = ()
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    if isinstance(sources, list | tuple):
        files = [Path(source) for source in sources]
        if (files[0] / "driver.py").exists():
            sources = load_driver(files[0])
        elif files[0].is_dir():
            names = sorted(p.relative_to(files[0]) for p in files[0].rglob("*") if p.is_file())
            sources = pl.DataFrame(
                {
                    "id": [n.as_posix() for n in names],
                    "folder": [n.parts[0] for n in names],
                    "text": [read_text(files[0] / n) for n in names],
                }
            )
        else:
            sources = pl.concat([read_table(file, encoding=encoding) for file in files])
    if hasattr(sources, "stream"):
        ids = tuple(sources.index_labels)
        sources = pl.DataFrame(
            [(*i, t) for i, t in sources.stream()], schema=[*ids, "text"], orient="row"
        )
    if isinstance(sources, pl.Series):
        sources = sources.to_frame("text")
    frame = pl.DataFrame(sources)
    ids = (
        (find_column(id, frame.columns, "the corpus"),)
        if id
        else ids or tuple(matching("id", frame.columns))
    )
    return Corpus(frame, find_column(text or "text", frame.columns, "the corpus"), ids, files)
