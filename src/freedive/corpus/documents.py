"""Read documents that come one by one: text files, and what a driver streams."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus.columns import unique_names
from freedive.corpus.decoding import read_text
from freedive.corpus.scripts import users_code
from freedive.corpus.sources import Source, batched, numbered
from freedive.corpus.structures import as_tuple
from freedive.corpus.walking import Parts, printable
from freedive.errors import InputError


class TextFiles(Source):
    """A document in each file. Its `id` is its relative path, and `folder` is the first level."""

    index = ("id",)

    def __init__(self, name: str, found: list[tuple[Parts, str]], encoding: str | None) -> None:
        self.name, self.found, self.encoding = name, found, encoding
        self.schema = dict.fromkeys(("id", "folder", "text"), pl.String)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        rows = (
            (
                printable("/".join(parts)),
                printable(parts[0]) if len(parts) > 1 else None,
                read_text(path, self.encoding),
            )
            for parts, path in self.found
        )
        return numbered(_frames(rows, self.schema), 0)

    def place(self, row: int) -> str:
        return printable(self.found[row][1])

    def files(self) -> list[Path]:
        return [Path(path) for _, path in self.found]


class Streamed(Source):
    """The documents of a driver, with a column for each of its index labels."""

    def __init__(self, driver: Any, script: Path | None = None) -> None:
        self.driver, self.script = driver, script
        self.name = str(script or type(driver).__name__)
        self.index = tuple(unique_names(as_tuple(driver.index_labels)))
        self.text = "text" if "text" not in self.index else "document_text"
        self.schema = dict.fromkeys((*self.index, self.text), pl.String)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        frames = numbered(_frames(self._rows(), self.schema), 1)
        while True:
            with users_code(self.script) if self.script else nullcontext():
                frame = next(frames, None)
            if frame is None:
                return
            yield frame

    def place(self, row: int) -> str:
        return f"{self.name}, document {row}"

    def files(self) -> list[Path]:
        listed: Any = getattr(self.driver, "gen_indices_and_paths", list)()
        named = [self.script, getattr(self.driver, "index", None), *(path for _, path in listed)]
        return [path for path in named if isinstance(path, Path)]

    def _rows(self) -> Iterator[tuple[str, ...]]:
        for number, (index, text) in enumerate(self.driver.stream(), 1):
            parts = as_tuple(index)
            if len(parts) != len(self.index):
                raise InputError(f"The index {parts} does not fit the labels {self.index}.")
            if not isinstance(text, str | None):
                kind = type(text).__name__
                raise InputError(f"The text of document {number}, {parts}, is {kind}, not str.")
            yield (*("" if part is None else printable(str(part)) for part in parts), text or "")


def _frames(rows: Iterator[tuple[Any, ...]], schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
    for batch in batched(rows, lambda row: len(row[-1])):
        yield pl.DataFrame(dict(zip(schema, zip(*batch, strict=True), strict=True)), schema)
