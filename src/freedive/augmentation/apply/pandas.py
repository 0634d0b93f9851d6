"""Applying transformations to a pandas frame."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from freedive.augmentation.apply.core import BaseTFApplier, starts
from freedive.errors import InputError
from freedive.progress import step
from freedive.rules.functions.batch import batches
from freedive.rules.functions.records import fields_of


class PandasTFApplier(BaseTFApplier):
    """Augment a pandas frame.

    A variant has its original's index label. A column keeps its type if the new values fit it,
    and a field that a transformation sets becomes a column.

    Examples
    --------
    >>> from freedive.augmentation import ApplyOnePolicy, transformation_function
    >>> @transformation_function()
    ... def shout(x):
    ...     x.text = x.text.upper()
    ...     return x
    >>> PandasTFApplier([shout], ApplyOnePolicy()).apply(pd.DataFrame({"text": ["hi"]}))
      text
    0   hi
    0   HI
    """

    def apply(self, df: pd.DataFrame, progress_bar: bool = True) -> pd.DataFrame:
        """Return each row's variants, in the rows' order."""
        with step("Transforming", len(df), progress_bar) as advance:
            return self._augment(df, 0, advance)

    def apply_generator(self, df: pd.DataFrame, batch_size: int) -> Iterator[pd.DataFrame]:
        """Yield the variants of `batch_size` rows at a time."""
        for start in starts(len(df), batch_size):
            yield self._augment(df.iloc[start : start + batch_size], start, lambda done: None)

    def _augment(
        self, df: pd.DataFrame, first_row: int, advance: Callable[[int], None]
    ) -> pd.DataFrame:
        if not isinstance(df, pd.DataFrame):
            raise InputError(f"Expected a pandas frame, not a {type(df).__module__} object.")
        columns: dict[Hashable, list] = {}
        rows: list[int] = []
        start = first_row
        for batch in batches(df):
            variants, origins = self._transform(batch.copies(), start)
            records = list(map(_fields, variants, origins))
            for name in dict.fromkeys(chain.from_iterable(records)):
                cells = columns.setdefault(name, [])
                cells += [np.nan] * (len(rows) - len(cells))
                cells += [record.get(name, np.nan) for record in records]
            rows += origins
            start += len(batch.places)
            advance(len(batch.places))
        if not rows:
            return df.iloc[:0].copy()
        types, index = df.dtypes.to_dict(), df.index.take(np.array(rows) - first_row)
        arrays = {
            name: _column(cells + [np.nan] * (len(rows) - len(cells)), types.get(name))
            for name, cells in columns.items()
        }
        return pd.DataFrame(arrays, copy=False).set_axis(index)


def _fields(variant: Any, row: int) -> dict:
    fields = fields_of(variant)
    if fields is None:
        raise InputError(
            f"A transformation of row {row} returned a {type(variant).__name__}, not the row."
        )
    return fields


def _column(cells: list, dtype: Any) -> pd.Series:
    """Build a column, of its earlier type if that holds every value as it is."""
    objects = pd.Series(np.fromiter(cells, object, len(cells)), dtype=object, copy=False)
    if dtype is not None and pd.api.types.is_object_dtype(dtype):
        return objects
    inferred = objects.infer_objects()
    if dtype is None or inferred.dtype == dtype:
        return inferred
    if isinstance(dtype, pd.CategoricalDtype):
        new = pd.Index(objects.dropna().unique()).difference(dtype.categories, sort=False)
        categories = [*dtype.categories, *new] if len(new) else dtype.categories
        return objects.astype(pd.CategoricalDtype(categories, dtype.ordered))
    # NumPy's numbers are only narrowed, so that 2.0 stays a float and True a bool.
    if not isinstance(dtype, np.dtype) or dtype.kind.replace("u", "i") == inferred.dtype.kind:
        with suppress(TypeError, ValueError, OverflowError):
            cast, known = objects.astype(dtype), objects.notna()
            if cast[known].tolist() == objects[known].tolist():
                return cast
    return inferred
