"""Choose the reader for a file, and read small tables whole."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from freedive.corpus.archives import is_archive, is_packed
from freedive.corpus.columns import find_column, matching
from freedive.corpus.decoding import unreadable
from freedive.corpus.delimited import DelimitedFile
from freedive.corpus.fields import with_fields
from freedive.corpus.frames import ParquetFile
from freedive.corpus.inference import convert
from freedive.corpus.jsonfiles import JsonFile
from freedive.corpus.sheets import open_workbook
from freedive.corpus.sources import Hints, Source
from freedive.errors import InputError
from freedive.storage import StrPath

JSON = {".json", ".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq"}
WORKBOOK = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def read_table(
    path: StrPath, *, encoding: str | None = None, ids: Sequence[str] = (), lists: bool = False
) -> pl.DataFrame:
    """Read a whole table of any format, such as gold labels or an index, as strings.

    Cells are as they were typed, an empty one is null, and a list is joined with commas.

    Parameters
    ----------
    path : path
    encoding : str, optional
        Needed only for a file that is not UTF-8, UTF-16 or Windows-1252.
    ids : sequence of str
        The id columns, if not `id`. They help to find the header and to keep numbers exact.
    lists : bool
        Whether lists and objects stay as they are.
    """
    hints = Hints(ids=ids, encoding=encoding)
    sources = [with_fields(source) for source in open_table(decompressed(Path(path), hints), hints)]
    names = [n for n in sources[0].schema if all(matching(n, other.schema) for other in sources)]
    frames = []
    for source in sources:
        own = {name: find_column(name, source.schema, source.name) for name in names}
        for batch in source.batches(list(own.values())):
            frames.append(
                pl.DataFrame({name: _as_text(batch[own[name]].alias(""), lists) for name in names})
            )
    return pl.concat(frames) if frames else pl.DataFrame(schema=dict.fromkeys(names, pl.String))


def decompressed(path: Path, hints: Hints) -> Path:
    """Return the file that a compressed one holds, or any other file itself."""
    if not is_packed(path.name) or is_archive(path.name) or not path.is_file():
        return path
    return next((file for _, file in hints.scratch.unpack(path)), path)


def open_table(path: Path, hints: Hints) -> list[Source]:
    """Return the tables in a file: one, or a workbook's sheets. An unknown suffix means CSV."""
    suffix = path.suffix.lower()
    try:
        path.stat()
        if not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. A table must be an ordinary file.")
        if hints.columns and suffix in JSON | PARQUET:
            raise InputError(f"{path} names its own columns. Leave out --columns.")
        if suffix in WORKBOOK:
            return open_workbook(path, hints)
        if suffix in PARQUET:
            return [ParquetFile(path)]
        return [JsonFile(path, hints) if suffix in JSON else DelimitedFile(path, hints)]
    except OSError as error:
        raise unreadable(path, error) from error


def _as_text(column: pl.Series, lists: bool) -> pl.Series:
    if lists and column.dtype.is_nested():
        return column
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(",")
    return convert(column, pl.String).replace("", None)
