"""One spelling for texts that look the same."""

import polars as pl

_MAY_CHANGE = r"[\r\u02bc\u0300-\U0010ffff]"


def tidy(texts: pl.Series) -> pl.Series:
    """Compose accents, straighten apostrophes and end lines with a line feed. Null becomes "".

    >>> tidy(pl.Series(["cafe\\u0301 isn\\u2019t", None])).to_list()
    ["café isn't", '']
    """
    texts = texts.cast(pl.String).fill_null("")
    rows = texts.str.contains(_MAY_CHANGE).arg_true()  # normalising is slow, and few rows need it
    if rows.is_empty():
        return texts
    changed = texts.gather(rows).str.normalize("NFC")
    changed = changed.str.replace_many(["‘", "’", "ʼ", "\r\n"], ["'", "'", "'", "\n"])
    return texts.clone().scatter(rows, changed)
