"""A set of labeling functions that each take the whole frame."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from freedive.errors import InputError
from freedive.votes.confidence import as_numbers
from freedive.workers.frames import is_from

Function = TypeVar("Function", bound=Callable[[Any], Any])


class LFS:
    """Collect functions that say, for every row of a frame at once, whether they vote.

    Attributes
    ----------
    lfs, polarities : lists
        The functions, and the class that each votes for.

    Examples
    --------
    >>> lfs = LFS()
    >>> @lfs.add(polarity=1)
    ... def offer(df):
    ...     return df["text"].str.contains("free")
    >>> lfs.create_matrix(pd.DataFrame({"text": ["free cash", "hello"]}))
       offer
    0    1.0
    1    0.0
    """

    def __init__(self) -> None:
        self.lfs: list[Callable[[Any], Any]] = []
        self.polarities: list[int | str] = []

    def add(self, polarity: int | str) -> Callable[[Function], Function]:
        """Return a decorator that adds a function which votes for the class `polarity`."""
        if callable(polarity):
            raise TypeError("add needs the function's class, as in @lfs.add(polarity=1).")

        def register(function: Function) -> Function:
            self.lfs.append(function)
            self.polarities.append(polarity)
            return function

        return register

    def create_matrix(self, df: Any) -> pd.DataFrame:
        """Apply the functions to a pandas or Polars frame, and return one column for each.

        A pandas Series that a function returns is aligned by its index. A missing row or value is
        silence. Functions that share a name get the suffixes _2, _3 and so on.
        """
        index = df.index if isinstance(df, pd.DataFrame) else pd.RangeIndex(len(df))
        columns = np.empty((len(self.lfs), len(index)))
        names: dict[str, None] = {}
        for column, function in zip(columns, self.lfs, strict=True):
            name = stem = getattr(function, "__name__", type(function).__name__)
            copies = 1
            while name in names:
                name = f"{stem}_{(copies := copies + 1)}"
            names[name] = None
            column[:] = _as_column(_call(function, df), index, name)
        return pd.DataFrame(columns.T, index, list(names), copy=False)


def _call(function: Callable[[Any], Any], df: Any) -> Any:
    """Call a function on its own view of the frame, so that it cannot change the next one's."""
    if not is_from(df, "polars", "DataFrame"):
        return function(df.copy(deep=False))
    answer = function(df.clone())
    return df.select(answer).to_series() if is_from(answer, "polars", "Expr") else answer


def _as_column(answer: Any, index: pd.Index, name: str) -> np.ndarray:
    if isinstance(answer, pd.DataFrame) and answer.shape[1] == 1:
        answer = answer.iloc[:, 0]
    if isinstance(answer, pd.Series) and not answer.index.equals(index):
        if index.is_unique and answer.index.is_unique and answer.index.isin(index).all():
            answer = answer.reindex(index)
        elif not answer.index.equals(pd.RangeIndex(len(index))):
            raise InputError(
                f"{name!r} returned a Series whose index does not match the frame's. Keep the "
                "frame's index, which must be unique for rows to be reordered, or return an array."
            )
    values = np.asarray(answer)
    if values.shape != (len(index),):
        raise InputError(
            f"{name!r} returned shape {values.shape}. It needs one value for each of the frame's "
            f"{len(index):,} rows."
        )
    if values.dtype == bool:
        return values
    numbers = as_numbers(values, lambda row: f"{name!r}, row {row}")
    return np.where(np.isnan(numbers), 0, numbers)
