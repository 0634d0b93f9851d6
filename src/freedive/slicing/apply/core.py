"""Slicing appliers: the labeling appliers, with membership for a result."""

from collections.abc import Sequence

import numpy as np

from freedive.errors import InputError
from freedive.labeling.apply.core import BaseLFApplier, LFApplier
from freedive.labeling.apply.engine import Answers
from freedive.labeling.apply.pandas import PandasLFApplier
from freedive.labeling.apply.polars import PolarsLFApplier


class BaseSFApplier(BaseLFApplier):
    """Makes `apply` return a record array with a field per slice, 1 for a member and else 0.

    The rows on which a declarative rule fires are a slice too, whatever its label.
    """

    def _result(self, parts: Sequence[Answers]) -> np.recarray:
        labels = {label for part in parts for label in part.labels}
        # 2 marks a name, which only a declarative rule may give.
        marks = {label: 2 if isinstance(label, str) else min(label, 1) for label in labels}
        matrix = self._matrix(parts, marks)
        for j in self._rules:
            matrix[:, j] = matrix[:, j] >= 0
        if 2 in marks.values() and len(named := np.argwhere(matrix == 2)):
            row, j = named[0]
            raise InputError(
                f"The function {self._lf_names[j]!r}, on row {row}, returned a string. "
                "A slicing function returns True or False."
            )
        np.maximum(matrix, 0, out=matrix)
        fields = [(name, np.int64) for name in self._lf_names]
        return np.recarray(len(matrix), fields, buf=matrix.data if matrix.size else None)


class SFApplier(BaseSFApplier, LFApplier):
    """Apply slicing functions to a list of records.

    Examples
    --------
    >>> from freedive.slicing import SlicingFunction
    >>> short = SlicingFunction("short", lambda text: len(text) < 5)
    >>> SFApplier([short]).apply(["hi", "hello there"])["short"]
    array([1, 0])
    """


class PandasSFApplier(BaseSFApplier, PandasLFApplier):
    """Apply slicing functions to a pandas frame."""


class PolarsSFApplier(BaseSFApplier, PolarsLFApplier):
    """Apply slicing functions to a Polars frame."""
