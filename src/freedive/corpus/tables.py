"""Read a table."""

from pathlib import Path

import polars as pl

from freedive.corpus.decoding import read_text
from freedive.storage import StrPath


def read_table(path: StrPath, *, encoding: str | None = None) -> pl.DataFrame:
    """Read a whole table, as strings."""
    suffix = Path(path).suffix
    if suffix == ".parquet":
        return pl.read_parquet(path).cast(pl.String)
    data = read_text(path, encoding).encode()
    if suffix == ".jsonl":
        return pl.read_ndjson(data).cast(pl.String)
    return pl.read_csv(data, infer_schema=False, separator="\t" if suffix == ".tsv" else ",")
