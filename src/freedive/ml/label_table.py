"""Read the table that `freedive label` writes, as the arguments of `Labels`."""

from typing import Any

import numpy as np
import polars as pl

from freedive.corpus import find_column, read_table, unescape
from freedive.errors import InputError
from freedive.storage import StrPath

PREFIX = "p_"


def read_label_table(path: StrPath, name: str) -> dict[str, Any]:
    """Take the classes from the `label` column, and the weights from the probabilities."""
    table = read_table(path)
    if not str(path).lower().endswith(".parquet"):
        names = unescape(pl.Series(table.columns))
        table = pl.DataFrame(unescape(c).alias(n) for c, n in zip(table, names, strict=True))
    label = find_column("label", table.columns, path)
    at = table.columns.index(label)
    ids, shares = table.columns[:at], [c for c in table.columns[at:] if c.startswith(PREFIX)]
    if not ids or not shares:
        raise InputError(
            f"{path} is not a table from `freedive label`, which has the ids, then 'label', "
            f"then a '{PREFIX}' column for each class."
        )
    # Equal texts share an id. Where their labels differ, the join names the id.
    table = table.with_columns(pl.col(ids).fill_null("")).unique(
        [*ids, label], keep="first", maintain_order=True
    )
    classes = [column.removeprefix(PREFIX) for column in shares]
    numbers = table.select(pl.col(shares).str.replace(",", ".").cast(pl.Float64, strict=False))
    proba, chosen = numbers.to_numpy(), table[label].fill_null("")
    index = table.select(ids).rows()
    joined = (chosen.str.contains("|", literal=True) & ~chosen.is_in(classes)).any()
    if joined or _are_independent(proba):
        return _several_labels(path, index, classes, chosen, proba)
    given = chosen.to_numpy().astype(str)
    agrees = np.array(classes)[np.nan_to_num(proba).argmax(axis=1)] == given
    # A label that someone corrected no longer follows the probabilities, and counts in full.
    weights = np.where(agrees, np.nan_to_num(proba.max(axis=1), nan=1), 1)
    return {
        "index": index,
        "label_names": name,
        "labels": given,
        "classes": classes,
        "weights": weights,
    }


def _are_independent(proba: np.ndarray) -> bool:
    """Tell whether most rows miss a sum of 1 by more than their rounding explains."""
    proba = proba[~np.isnan(proba).any(axis=1)]
    places = next((n for n in range(2, 6) if (proba.round(n) == proba).all()), 6)
    misses = abs(proba.sum(axis=1) - 1) > proba.shape[1] * 10.0**-places
    return bool(2 * misses.sum() > len(proba))


def _several_labels(
    path: StrPath, index: list[Any], classes: list[str], chosen: pl.Series, proba: np.ndarray
) -> dict[str, Any]:
    parts = chosen.str.split("|")
    if stray := set(parts.explode()) - {"", None, *classes}:
        raise InputError(f"{path} has the label {min(stray)!r}, but no '{PREFIX}' column for it.")
    return {
        "index": index,
        "label_names": classes,
        "labels": np.column_stack([parts.list.contains(name) for name in classes]).astype(int),
        "weights": np.nan_to_num(np.maximum(proba, 1 - proba).mean(axis=1), nan=1),
    }
