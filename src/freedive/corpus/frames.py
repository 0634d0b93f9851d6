"""Read Parquet files, and frames and columns of pandas and Polars."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus.columns import unique_names
from freedive.corpus.limits import BATCH_BYTES, CHUNK_ROWS
from freedive.corpus.sources import FileSource, Source, first_line, numbered
from freedive.errors import InputError


class ParquetFile(FileSource):
    """A Parquet file, of which only the columns asked for are read."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        # Without this, Polars panics at a zone that is an offset, such as +05:30.
        os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
        self.scan = pl.scan_parquet(Path(path).absolute(), glob=False)
        try:
            self.scan = self.scan.with_columns(
                pl.nth(at).dt.convert_time_zone("UTC")
                for at, kind in enumerate(self.scan.collect_schema().values())
                if ":" in (getattr(kind, "time_zone", None) or "")
            )
            self.schema = dict(self.scan.collect_schema())
            self.rows = self.scan.select(pl.len()).collect().item()
        except pl.exceptions.PolarsError as error:
            raise self._damaged(error) from error

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return numbered(self._slices(columns), 1)

    def _slices(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        # Polars' own batches read far ahead of a slow consumer; slices hold only what is used.
        step = max(1, min(self.rows * 2 * BATCH_BYTES // self.path.stat().st_size, 5 * CHUNK_ROWS))
        scan = self.scan.select(pl.nth(list(self.schema).index(name)) for name in columns)
        try:
            for start in range(0, self.rows, step):
                yield scan.slice(start, step).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: BaseException) -> InputError:
        return InputError(f"{self.path} is not a readable Parquet file: {first_line(error)}")


class Frame(Source):
    """A frame, or a column of texts. Rows are numbered by position, from 0."""

    name = "the frame"

    def __init__(self, data: Any) -> None:
        self.frame = to_polars(data)
        self.schema = dict(self.frame.schema)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return numbered(self.frame.iter_slices(CHUNK_ROWS), 0)


def to_polars(data: Any, *, strings: Iterable[str] = ()) -> pl.DataFrame:
    """Return a pandas or Polars frame as Polars', with no need for PyArrow.

    Parameters
    ----------
    data : frame or column
        A column is called `text`. The named levels of pandas' index become columns.
    strings : iterable of str
        Columns to give as strings, with "" for a missing value, as texts and ids are.
    """
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if len(data.shape) == 1:
        data = data.to_frame("text")
    frame = data if isinstance(data, pl.DataFrame) else _from_pandas(data)
    return frame.with_columns(
        frame[n].cast(pl.String).fill_null("") for n in dict.fromkeys(strings)
    )


def is_frame(data: object) -> bool:
    """Tell whether something is a frame or a column, without importing pandas."""
    return isinstance(data, pl.DataFrame | pl.LazyFrame | pl.Series) or hasattr(type(data), "iloc")


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Convert column by column, since Polars' own conversion needs PyArrow for strings."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        names = unique_names(names)
    return pl.DataFrame({name: _column(frame.iloc[:, i]) for i, name in enumerate(names)})


def _column(column: Any) -> pl.Series:
    if getattr(column.dtype, "isnative", False) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    values = column.to_numpy(dtype=object, copy=True)
    values[column.isna().to_numpy()] = None
    try:
        converted = pl.Series(values.tolist())
        if converted.dtype != pl.Object:
            return converted
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass  # mixed values, which only text can hold
    texts = (None if v is None else str(v).encode(errors="replace").decode() for v in values)
    return pl.Series(list(texts), dtype=pl.String)
