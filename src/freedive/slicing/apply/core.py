"""Slicing appliers: the labeling appliers, with membership for a result."""

from collections.abc import Sequence

import numpy as np

from freedive.errors import InputError
from freedive.labeling.apply.core import BaseLFApplier, LFApplier
from freedive.labeling.apply.pandas import PandasLFApplier
from freedive.labeling.apply.polars import PolarsLFApplier
from freedive.rules import Ballots
from freedive.rules.runner import is_declarative


class BaseSFApplier(BaseLFApplier):
    """Makes `apply` return a record array with a field per slice, 1 for a member and else 0.

    The rows on which a declarative rule fires are a slice too, whatever its label.
    """

    def _result(self, parts: Sequence[Ballots]) -> np.recarray:
        marks = {}
        for j, label in (answer for part in parts for answer in part.answers):
            is_rule = is_declarative(self._lfs[j])
            if isinstance(label, str) and not is_rule:
                raise InputError(
                    f"{self._blame(parts, (j, label))}, a string. "
                    "A slicing function returns True or False."
                )
            marks[j, label] = int(is_rule or label != 0)
        matrix = np.maximum(self._matrix(parts, marks), 0)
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
