"""Applying slicing functions in parallel, with Dask. Needs the `dask` extra."""

from freedive.labeling.apply.dask import DaskLFApplier, PandasParallelLFApplier
from freedive.slicing.apply.core import BaseSFApplier


class DaskSFApplier(BaseSFApplier, DaskLFApplier):
    """Apply slicing functions to a Dask frame."""


class PandasParallelSFApplier(BaseSFApplier, PandasParallelLFApplier):
    """Apply slicing functions to the parts of a pandas frame, in parallel."""
