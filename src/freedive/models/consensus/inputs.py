"""Checks of what only the consensus model takes: one text, vector, weight or flag per row."""

from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive import features as text_features
from freedive.errors import InputError


def check_texts(texts: Any, n_rows: int) -> "pl.Series | text_features.TextVectors | None":
    """Return texts as a column, or as they are if they are vectors already."""
    if texts is None:
        return None
    if not isinstance(texts, text_features.TextVectors):
        texts = text_features.as_texts(texts)
    _check_length("texts", len(texts), n_rows)
    return texts


def check_features(features: Any, n_rows: int) -> np.ndarray | None:
    """Return features as a finite array of shape (rows, features)."""
    if features is None:
        return None
    if sp.issparse(features):
        raise InputError("features must be dense. Pass the texts themselves as texts=.")
    values = _numbers("features", features)
    if values.ndim != 2 or not values.shape[1]:
        raise InputError(f"features has shape {values.shape}. It needs (rows, features).")
    _check_length("features", len(values), n_rows)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"features has {values[row, column]} in row {row}, column {column}. "
            "Every feature must be a finite number."
        )
    return values


def check_weights(weights: Any, n_rows: int) -> np.ndarray | None:
    """Return how many rows each row stands for."""
    if weights is None:
        return None
    values = _column("weights", weights, n_rows)
    _refuse("weights", values, np.isfinite(values) & (values > 0), "a positive number")
    return values


def check_mask(name: str, mask: Any, n_rows: int) -> np.ndarray | None:
    """Return one boolean per row."""
    if mask is None:
        return None
    values = _column(name, mask, n_rows)
    _refuse(name, values, (values == 0) | (values == 1), "True or False")
    return values == 1


def check_flags(name: str, labels: Any, n_rows: int, cardinality: int) -> np.ndarray:
    """Return multi-label truth as ones and zeros, with a row of -1 where it is unknown."""
    values = np.nan_to_num(_numbers(name, labels), nan=-1)
    if values.shape != (n_rows, cardinality):
        raise InputError(
            f"{name} has shape {values.shape}. It needs a 1 or a 0 for each row and class: "
            f"shape {(n_rows, cardinality)}."
        )
    usable = ((values == 0) | (values == 1)).all(axis=1) | (values == -1).all(axis=1)
    if not usable.all():
        raise InputError(f"{name}, row {usable.argmin()}: give ones and zeros, or all -1.")
    return values.astype(np.int8)


def _numbers(name: str, values: Any) -> np.ndarray:
    try:
        array = np.asarray(values)
        return array if array.dtype == np.float32 else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def _column(name: str, values: Any, n_rows: int) -> np.ndarray:
    column = _numbers(name, values)
    if column.ndim != 1:
        raise InputError(f"{name} has shape {column.shape}. It needs one value per row.")
    _check_length(name, len(column), n_rows)
    return column.astype(float)


def _refuse(name: str, values: np.ndarray, usable: np.ndarray, wanted: str) -> None:
    if not usable.all():
        row = int(usable.argmin())
        raise InputError(f"{name} has {values[row]:g} in row {row}, where {wanted} is needed.")


def _check_length(name: str, found: int, n_rows: int) -> None:
    if found != n_rows:
        raise InputError(f"{name} has {found:,} rows, and the votes have {n_rows:,}.")
