"""One spelling for texts that look the same."""

import re
import unicodedata
from collections.abc import Mapping

import polars as pl

# Composing is slow, and leaves alone the Latin letters, punctuation and emoji of most texts.
_MAY_COMPOSE = r"[\u0300-\u2001\u20d0-\u20ff\u2126-\U0001efff\U0002f800-\U0002fa1f]"
_CASELESS = dict(zip("ıάέήίόύώΐΰ", "iαεηιουωϊϋ", strict=True))
_FOLDED = {"ς": "σ", "ß": "ss", "i\u0307": "i"}
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_PLAIN = {"‘": "'", "’": "'", "ʼ": "'", "\r\n": "\n"}


def tidy(texts: pl.Series) -> pl.Series:
    """Compose accents, straighten apostrophes and end lines with a line feed. Null becomes "".

    >>> tidy(pl.Series(["cafe\\u0301 isn\\u2019t", None])).to_list()
    ["café isn't", '']
    """
    texts = texts.cast(pl.String).fill_null("")
    rows = beyond_ascii(texts)
    rows = rows.filter(texts.gather(rows).str.contains(_MAY_COMPOSE))
    if len(rows):
        texts = texts.clone().scatter(rows, texts.gather(rows).str.normalize("NFC"))
    return replace_rare(texts, _PLAIN)


def fold_case(texts: pl.Series, format1: bool = False) -> pl.Series:
    """Remove the differences that keywords ignore, but for the length of runs of white space.

    Turkish has two small letters for I, and Greek capitals have no accents, so those go too, but
    not for a rule of file format 1.
    """
    texts = tidy(texts).str.to_lowercase()
    rows = beyond_ascii(texts)
    if rows.is_empty():
        return texts
    changed = texts.gather(rows).str.replace_all(r"[\s--[:ascii:]]", " ")
    changed = replace_rare(changed, _FOLDED)
    if not format1 and changed.str.contains(f"[{''.join(_CASELESS)}]").any():
        changed = changed.str.replace_many(_CASELESS)
    return texts.scatter(rows, changed)


def tidy_text(text: str) -> str:
    """Do as `tidy` for one text, a hundred times sooner than a column of one."""
    return _replace(unicodedata.normalize("NFC", text), _PLAIN)


def fold_text(tidied: str) -> str:
    """Do as `fold_case` for one text that is tidy already."""
    text = tidied.lower()
    return text if text.isascii() else _replace(_WIDE_SPACE.sub(" ", text), _FOLDED | _CASELESS)


def _replace(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def beyond_ascii(texts: pl.Series) -> pl.Series:
    """Return the positions of the texts that are not all ASCII."""
    return (texts.str.len_bytes() != texts.str.len_chars()).arg_true()


def replace_rare(texts: pl.Series, replacements: Mapping[str, str]) -> pl.Series:
    """Replace a few strings in turn. A search for one is fifty times faster than for several."""
    for old, new in replacements.items():
        if texts.str.contains(old, literal=True).any():
            texts = texts.str.replace_all(old, new, literal=True)
    return texts
