"""Applying rules in parallel, with Dask. Needs the `dask` extra."""

import itertools
from functools import partial
from typing import Any

from freedive.errors import InputError
from freedive.labeling.apply.core import BaseLFApplier
from freedive.workers.dask import DaskParts
from freedive.workers.frames import is_from


class DaskLFApplier(BaseLFApplier):
    """Apply rules and labeling functions to a Dask frame. See `BaseLFApplier` for the settings."""

    def apply(
        self,
        df: Any,
        scheduler: Any = "processes",
        fault_tolerant: bool = False,
        *,
        return_meta: bool = False,
    ) -> Any:
        """Return class numbers of shape (rows, rules), in the order of the partitions' rows.

        Parameters
        ----------
        scheduler : str or distributed.Client
            A cluster's client, or "processes", "threads" or "synchronous" on this machine.
        fault_tolerant, return_meta
            See `LFApplier.apply`.
        """
        if not hasattr(df, "to_delayed"):
            raise InputError(
                f"Expected a Dask frame, not a {type(df).__name__} held in memory. "
                "For a pandas frame, use the PandasParallel applier."
            )
        parts = DaskParts.of(df.to_delayed(), scheduler)
        return self._finish(parts.map(partial(self._run_partition, fault_tolerant)), return_meta)


class PandasParallelLFApplier(DaskLFApplier):
    """Apply rules and labeling functions to the parts of a pandas frame, in parallel.

    Starting processes takes about a second, so this pays only for slow functions.

    Examples
    --------
    >>> import pandas as pd
    >>> from freedive.labeling import LabelingFunction
    >>> applier = PandasParallelLFApplier([LabelingFunction("liked", lambda x: x.stars > 3)])
    >>> applier.apply(pd.DataFrame({"stars": [5, 2]}, index=[1, 0]), scheduler="threads").tolist()
    [[1], [0]]
    """

    def apply(  # type: ignore[override]
        self,
        df: Any,
        n_parallel: int = 2,
        scheduler: Any = "processes",
        fault_tolerant: bool = False,
        *,
        return_meta: bool = False,
    ) -> Any:
        """Cut `df` into `n_parallel` parts, whatever its index. See `DaskLFApplier.apply`."""
        if n_parallel < 2:
            raise InputError("n_parallel should be >= 2. For one process, use PandasLFApplier.")
        if not is_from(df, "pandas", "DataFrame"):
            raise InputError(f"Expected a pandas frame, not a {type(df).__name__}.")
        # Not a Dask frame, which would sort the rows and turn cells such as lists into strings.
        bounds = sorted({len(df) * i // n_parallel for i in range(n_parallel + 1)})
        frames = (df.iloc[start:stop] for start, stop in itertools.pairwise(bounds))
        parts = DaskParts.of(frames, scheduler, num_workers=n_parallel)
        return self._finish(parts.map(partial(self._run_partition, fault_tolerant)), return_meta)
