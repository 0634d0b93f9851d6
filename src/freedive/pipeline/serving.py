"""Turn what a program gives a classifier into documents."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from freedive import features
from freedive.corpus import to_polars
from freedive.corpus.columns import matching
from freedive.errors import InputError
from freedive.rules import Documents


def as_frame(given: Any, text: str) -> pl.DataFrame:
    """Return texts, records or a frame as a frame. Bare texts get the name `text`."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"Give a list of texts or records, not one {type(given).__name__}.")
    if hasattr(given, "columns"):
        return given if isinstance(given, pl.DataFrame) else to_polars(given)
    items = given if hasattr(given, "shape") else list(given)
    if isinstance(items, list) and any(isinstance(x, Mapping | tuple) for x in items[:1]):
        records = Documents(items, text)
        return pl.DataFrame([records.column(name) for name in records.columns])
    return features.as_texts(items).alias(text).to_frame()


def served(given: Any, text: str, types: dict[str, Any]) -> Documents:
    """Return documents whose texts have the name that they had in the fit, `text`."""
    frame = as_frame(given, text)
    if not matching(text, frame.columns) and "text" in frame.columns:
        frame = frame.with_columns(frame["text"].alias(text))
    return Documents(frame, text, types=types)
