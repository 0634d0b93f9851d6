"""What every measure can do: one document, a corpus as a frame, or a corpus as CSV."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import polars as pl

from freedive.corpus import Document
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, listing
from freedive.ml.documents import as_corpus
from freedive.ml.results import results, write_results
from freedive.storage import StrPath


class Measure:
    """A count or a score of a text. A subclass supplies `columns` and `measure`.

    `measure(texts, ...)` takes a Polars column and the options, and returns a column for each name.
    """

    columns: ClassVar[tuple[str, ...]]
    measure: ClassVar[Callable[..., list[pl.Series]]]
    threads: ClassVar[bool] = False  # whether `measure` gains from threads, and is safe in them

    @classmethod
    def get_columns(cls, args: Mapping[str, Any]) -> tuple[str, ...]:
        """Return the names of the columns that these options give."""
        return cls.columns

    @classmethod
    def process_document(cls, doc: Document, *args: Any, **options: Any) -> tuple[Any, ...]:
        """Return a document's index, followed by its values. `table` is far quicker for many."""
        columns = cls.measure(pl.Series([doc.text], dtype=pl.String), *args, **options)
        return (*as_tuple(doc.index), *(column[0] for column in columns))

    @classmethod
    def table(cls, corpus: Any, **options: Any) -> pl.DataFrame:
        """Measure a driver, or anything that `open_corpus` takes. The id columns come first."""
        corpus = as_corpus(corpus)
        names = [*(corpus.id_columns or ["id"]), *cls.get_columns(options)]
        if len(set(names)) < len(names):
            raise InputError(f"A frame cannot have the columns {listing(names)}: a name repeats.")
        chunks = results(corpus, partial(cls.measure, **options), cls.threads)
        return pl.concat(pl.DataFrame(dict(zip(names, chunk, strict=True))) for chunk in chunks)

    @classmethod
    def write(cls, corpus: Any, outfile: StrPath | None = None, **options: Any) -> None:
        """Write what `table` returns as CSV, to a file or else to stdout, in constant memory."""
        names = cls.get_columns(options)
        write_results(
            as_corpus(corpus), names, partial(cls.measure, **options), outfile, threads=cls.threads
        )
