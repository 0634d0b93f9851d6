"""Write a row or several for each document, as CSV, without holding them all."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from freedive import progress
from freedive.corpus import Corpus, write_csv
from freedive.ml.documents import slices
from freedive.storage import StrPath, atomic_file, refuse_overwrite
from freedive.workers.threads import map_in_threads

# Takes texts, and returns columns with the same number of rows for each text, text by text.
Compute = Callable[[pl.Series], Sequence[pl.Series]]


def paths(*arguments: Any) -> list[Path]:
    """Return those arguments that are paths, rather than objects or open files."""
    return [Path(argument) for argument in arguments if isinstance(argument, str | os.PathLike)]


def results(corpus: Corpus, compute: Compute, threads: bool) -> Iterator[list[pl.Series]]:
    """Yield the id columns and the computed columns of each slice of the corpus."""
    with progress.step("Reading") as advance:

        def work(batch: tuple[pl.DataFrame, pl.Series]) -> list[pl.Series]:
            ids, texts = batch
            columns = compute(texts.fill_null(""))
            rows = pl.int_range(len(columns[0]), eager=True) // (len(columns[0]) // len(texts))
            ids, unread = ids[rows], texts.is_null()[rows]
            if unread.any():
                columns = [column.clear(len(rows)).zip_with(unread, column) for column in columns]
            advance(len(texts))
            return [*ids, *columns]

        yield from (map_in_threads if threads else map)(work, slices(corpus))


def write_results(
    corpus: Corpus,
    names: Sequence[str],
    compute: Compute,
    outfile: StrPath | None,
    *,
    inputs: Iterable[StrPath] = (),
    threads: bool = False,
) -> None:
    """Write the results as CSV with CRLF line ends, to a file or else to stdout."""
    with ExitStack() as stack:
        if outfile is None:
            file = sys.stdout.buffer
        else:
            refuse_overwrite([outfile], [*corpus.files, *inputs])
            file = stack.enter_context(stack.enter_context(atomic_file(outfile)).open("wb"))

        def write(columns: Iterable[pl.Series]) -> None:
            # Columns go by position, since a term may have the name of an id column.
            frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
            write_csv(frame, file, header=False, line_terminator="\r\n")

        chunks = results(corpus, compute, threads)
        first = next(chunks, None)  # a corpus that cannot be read prints no header
        write(pl.Series([name]) for name in (*(corpus.id_columns or ["id"]), *names))
        for columns in chain([first] if first else [], chunks):
            write(columns)
        file.flush()
