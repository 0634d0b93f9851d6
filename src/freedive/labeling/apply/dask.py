"""Applying rules in parallel, with Dask. Needs the `dask` extra."""

import itertools
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from freedive.errors import InputError, require
from freedive.labeling.apply.engine import Answers
from freedive.labeling.apply.partitions import PartitionedApplier
from freedive.workers.frames import is_from

dask = require("dask", "dask")


class DaskLFApplier(PartitionedApplier):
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
        parts = [(part, 0, f"Partition {i}: ") for i, part in enumerate(df.to_delayed())]
        return self._join(self._compute(parts, fault_tolerant, scheduler), return_meta)

    def _compute(
        self, parts: Iterable[tuple], fault_tolerant: bool, scheduler: Any, **options: Any
    ) -> list[Answers]:
        applier = _opaque(self)
        work = dask.delayed(PartitionedApplier._work, pure=False)
        tasks = [work(applier, part, fault_tolerant, start, where) for part, start, where in parts]
        # By default a local process takes six tasks at a time, which leaves the others idle.
        options = {"chunksize": 1, **options} if isinstance(scheduler, str) else {}
        return list(dask.compute(*tasks, scheduler=scheduler, **options))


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
        parts = [(_opaque(df.iloc[a:b]), a, "") for a, b in itertools.pairwise(bounds)]
        results = self._compute(parts, fault_tolerant, scheduler, num_workers=n_parallel)
        return self._join(results, return_meta)


def _opaque(value: Any) -> Any:
    """Put a value in the graph once, under a new name, so that Dask neither hashes nor walks it."""
    return dask.delayed(value, name=f"{type(value).__name__}-{uuid4().hex}", traverse=False)
