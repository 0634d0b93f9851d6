"""The ids under which documents are written and joined."""

from collections.abc import Sequence
from hashlib import blake2b

import polars as pl

from freedive.features.spelling import tidy


def document_ids(frame: pl.DataFrame, text: str, id_columns: Sequence[str]) -> pl.DataFrame:
    """Return the id columns, or where there are none a hash of the text, which survives sorting.

    The hash starts with a letter, so that no spreadsheet takes it for a number.
    """
    if id_columns:
        return frame.select(frame[column] for column in id_columns)
    contents = tidy(frame[text]).cast(pl.Binary).to_list()
    digests = pl.Series("id", [blake2b(c, digest_size=8).digest() for c in contents], pl.Binary)
    return ("d" + digests.bin.encode("hex")).alias("id").to_frame()
