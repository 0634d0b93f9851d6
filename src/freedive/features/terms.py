"""Split texts into terms, and count them.

Saved models hold term numbers, so nothing here may change: not the hash, nor what a token is.
"""

from typing import Any

import numba
import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.errors import InputError

N_TERMS = 2**21


def as_texts(texts: Any) -> pl.Series:
    """Return a list, an array or a column of texts as a Polars column. A missing text is empty."""
    if isinstance(texts, pl.Series) and texts.dtype == pl.String:
        return texts.fill_null("")
    if isinstance(texts, str | bytes) or len(getattr(texts, "shape", "1")) != 1:
        raise InputError(f"texts must be a list or one column, not a {type(texts).__name__}.")
    values = texts.fillna("").tolist() if hasattr(texts, "fillna") else list(texts)
    for row, value in enumerate(values):
        if not isinstance(value, str):
            if value is not None and value == value:
                raise InputError(f"The text of row {row} is {value!r}, which is not a string.")
            values[row] = ""
    return pl.Series(values, dtype=pl.String)


def count_terms(texts: pl.Series) -> sp.csr_array:
    """Count each text's terms, in a matrix of shape (texts, N_TERMS)."""
    texts = texts.str.to_lowercase()
    ends = texts.str.len_bytes().cast(pl.Int64).cum_sum().to_numpy()
    data = np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8)
    return sp.csr_array(_scan(data, ends), shape=(len(texts), N_TERMS))


@numba.njit(cache=True, nogil=True)
def _scan(data: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    terms, counts = np.empty(len(data), np.int32), np.empty(len(data), np.float32)
    indptr, where = np.zeros(len(ends) + 1, np.int32), np.full(N_TERMS, -1, np.int32)
    at = size = 0
    for row, end in enumerate(ends):
        while at < end:
            start, code = at, 2166136261
            while at < end and (data[at] > 127 or 97 <= data[at] <= 122 or 48 <= data[at] <= 57):
                at += 1
            at = max(at, start + 1)
            if data[start] > 32:
                for byte in data[start:at]:
                    code = ((code ^ byte) * 16777619) & 0xFFFFFFFF
                term = (code ^ code >> 21) % N_TERMS
                if where[term] < indptr[row]:
                    where[term], terms[size], counts[size] = size, term, 0
                    size += 1
                counts[where[term]] += 1
        indptr[row + 1] = size
    return counts[:size], terms[:size], indptr
