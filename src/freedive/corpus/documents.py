"""Read documents that come one by one: files, and what a driver streams."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from freedive import progress
from freedive.corpus.columns import unique_names
from freedive.corpus.decoding import read_text
from freedive.corpus.extraction import FORMATS
from freedive.corpus.extraction.pool import Extractor
from freedive.corpus.scripts import users_code
from freedive.corpus.sources import PROBLEM, Hints, Source, batched, numbered
from freedive.corpus.structures import as_tuple
from freedive.corpus.walking import Parts, printable, suffix_of
from freedive.errors import InputError
from freedive.storage.cache import cache_folder, trim_cache

FILES_AT_ONCE = 256


class DocumentFiles(Source):
    """A document in each file. Its `id` is its relative path with the levels `folder`, `folder2`...

    Among files whose text is extracted, one that has none keeps its row, with a `PROBLEM`.
    """

    index = ("id",)

    def __init__(self, name: str, found: list[tuple[Parts, Any]], hints: Hints) -> None:
        self.name, self.found, self._hints = name, found, hints
        self._depth = max([1, *(len(parts) - 1 for parts, _ in found)])
        folders = (f"folder{level}" for level in range(2, self._depth + 1))
        self._jobs = {
            row: (os.fspath(path), suffix)
            for row, (parts, path) in enumerate(found)
            if (suffix := suffix_of(parts[-1])) in FORMATS
        }
        own = ("id", "folder", *folders, *[PROBLEM] * bool(self._jobs), "text")
        self.schema = dict.fromkeys(own, pl.String)
        self._problems: dict[int, str] = {}

    @property
    def notes(self) -> list[str]:
        return [
            f"No label: {self.place(row)} {why}." for row, why in sorted(self._problems.items())
        ]

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return numbered(_frames(self._rows(), self.schema), 0)

    def place(self, row: int) -> str:
        return printable(f"{self.found[row][1]}")

    def files(self) -> list[Path]:
        return [Path(path) for _, path in self.found]

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        for row, (text, problem) in enumerate(self._texts()):
            parts = [printable(part) for part in self.found[row][0]]
            if problem:
                self._problems[row] = problem
            levels = parts[:-1] + [None] * (self._depth + 1 - len(parts))
            yield "/".join(parts), *levels, *[problem] * bool(self._jobs), text
        if len(self._problems) == len(self.found) > 0:
            raise InputError(f"No file gives any text. {self.place(0)} {self._problems[0]}.")

    def _texts(self) -> Iterator[tuple[str, str | None]]:
        if not self._jobs:
            yield from ((read_text(path, self._hints.encoding), None) for _, path in self.found)
            return
        with progress.step("Extracting text", len(self.found)) as advance:
            for start in range(0, len(self.found), FILES_AT_ONCE):
                rows = range(start, min(start + FILES_AT_ONCE, len(self.found)))
                extracted = iter(
                    self._extractor.read([self._jobs[r] for r in rows if r in self._jobs])
                )
                yield from (next(extracted) if r in self._jobs else self._plain(r) for r in rows)
                advance(len(rows))
        if self._hints.cache:
            trim_cache()

    def _plain(self, row: int) -> tuple[str, str | None]:
        """Read a text file among extracted ones. A picture or an old .doc does not end the run."""
        path = self.found[row][1]
        try:
            return read_text(path, self._hints.encoding), None
        except InputError as error:
            return "", str(error).removeprefix(f"{path}").strip(",. ")

    @cached_property
    def _extractor(self) -> Extractor:
        with suppress(OSError):
            if self._hints.cache:
                return Extractor(cache_folder(), self._hints.encoding)
        return Extractor(self._hints.scratch.folder, self._hints.encoding)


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
