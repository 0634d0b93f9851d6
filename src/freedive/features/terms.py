"""Split texts into terms, and count them.

A term is a word, a word's stem, a mark, or one syllable or two, as `words` defines them. A word
with many digits counts only by its length, since it may be a secret that a model would give away.
A term's number is a hash. Saved models hold those, so other terms need a new `version`.
"""

import threading
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.classes import is_missing
from freedive.errors import InputError
from freedive.features import format1
from freedive.features.spelling import tidy
from freedive.features.words import LETTER, MARK, SPACE, SYLLABLE, kinds
from freedive.workers.compiling import compiled

N_TERMS = 2**22
_SEED, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)
LONG_NUMBER = 5  # digits
STEM = 4  # a word's first letters are a term too, which its other forms share
_kept = threading.local()


def as_texts(texts: Any) -> pl.Series:
    """Return a list, an array or a column of texts as a Polars column. A missing text is empty."""
    if isinstance(texts, pl.Series) and texts.dtype == pl.String:
        return texts.fill_null("")
    flat = len(getattr(texts, "shape", "1")) == 1 and hasattr(texts, "__iter__")
    if not flat or isinstance(texts, str | bytes | dict | set):
        raise InputError(f"texts must be a list or one column, not a {type(texts).__name__}.")
    values = texts.tolist() if hasattr(texts, "tolist") else list(texts)
    for row, value in enumerate(values):
        if not isinstance(value, str):
            if not is_missing(value):
                raise InputError(f"The text of row {row} is {value!r:.60}, which is not a string.")
            values[row] = ""
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:  # half of a surrogate pair, as in a text cut inside an emoji
        return pl.Series([value.encode(errors="replace").decode() for value in values])


def count_terms(texts: pl.Series, version: int = 2) -> sp.csr_array:
    """Count each text's terms, whatever their case, in a matrix of shape (texts, N_TERMS).

    `version` is the file format whose terms are wanted. Format 1 kept long numbers whole.

    >>> count_terms(pl.Series(["To be, or not to be"])).data
    array([2., 2., 1., 1., 1.], dtype=float32)
    """
    texts = tidy(texts).str.to_lowercase()
    ends = np.cumsum(texts.str.len_bytes().to_numpy(), dtype=np.int64)
    data = np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8)
    table, long_number = (format1.KINDS, len(data) + 1) if version == 1 else (kinds(), LONG_NUMBER)
    # NumPy's zeros cost nothing until they are touched, unlike Numba's.
    latest = np.zeros(N_TERMS, np.int32)
    cells = _scan(data, ends, table, latest, long_number)
    return sp.csr_array(cells, shape=(len(texts), N_TERMS))


def terms_of(tidied: str) -> tuple[np.ndarray, np.ndarray]:
    """Return one tidy text's terms and their counts, as `count_terms` does, but sooner."""
    data = np.frombuffer(tidied.lower().encode(), np.uint8)
    # Fresh pages would cost more than the scan, so each thread keeps a table, and clears it.
    if (latest := vars(_kept).pop("latest", None)) is None:
        latest = np.zeros(N_TERMS, np.int32)
    counts, terms, _ = _scan(data, np.array([len(data)]), kinds(), latest, LONG_NUMBER)
    latest[terms], _kept.latest = 0, latest
    return terms, counts


@compiled()
def _scan(
    data: np.ndarray, ends: np.ndarray, kinds: np.ndarray, latest: np.ndarray, long_number: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read UTF-8 texts that stop at `ends`. `latest` is where each term was last stored, plus 1."""
    terms, counts = np.empty(len(data), np.int32), np.empty(len(data), np.float32)
    indptr, found = np.zeros(len(ends) + 1, np.int32), np.empty(3, np.uint64)
    at = size = 0
    for row, end in enumerate(ends):
        word = stem = alone = _SEED
        before, letters, digits = SPACE, 0, 0
        while at < end or before == LETTER:
            character: Any = 0
            if at < end:
                character, at = np.int64(data[at]), at + 1
                if character >= 0xC0:
                    more = 1 + (character >= 0xE0) + (character >= 0xF0)
                    character &= 0x3F >> more
                    for _ in range(more):
                        character, at = character << 6 | data[at] & 0x3F, at + 1
            kind, code, n_found = kinds[min(character, len(kinds) - 1)], np.uint64(character), 0
            if kind == LETTER:
                word = ((word if letters else _SEED) ^ code) * _PRIME
                letters, digits = letters + 1, digits + (character <= 0x39)
                if letters == STEM:
                    stem = word * _PRIME
            elif before == LETTER:
                if digits >= long_number:
                    found[0], n_found = (_PRIME ^ np.uint64(letters)) * _PRIME, 1
                elif letters >= STEM:
                    found[0], found[1], n_found = stem, word, 2
                else:
                    found[0], n_found = word, 1
                letters = digits = 0
            elif before == SYLLABLE and kind == SYLLABLE:
                found[0], n_found = (alone ^ code) * _PRIME, 1
            if kind >= MARK:
                alone = (_SEED ^ code) * _PRIME
                found[n_found], n_found = alone, n_found + 1
            before = kind
            for i in range(n_found):
                term = found[i] >> np.uint64(42)
                if latest[term] <= indptr[row]:
                    terms[size], counts[size] = term, 0
                    latest[term] = size = size + 1
                counts[latest[term] - 1] += 1
        indptr[row + 1] = size
    return counts[:size].copy(), terms[:size].copy(), indptr
