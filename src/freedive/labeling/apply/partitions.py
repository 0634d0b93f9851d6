"""What the Dask and Spark appliers share: one partition's work, and joining the results."""

import traceback
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from freedive.errors import InputError
from freedive.labeling.apply.core import BaseLFApplier
from freedive.labeling.apply.engine import Answers, FunctionError


class WorkerError(InputError):
    """A function failed on a worker. A note holds the traceback from there."""


class PartitionedApplier(BaseLFApplier):
    """An applier whose workers each answer for some consecutive rows."""

    def _work(self, data: Any, fault_tolerant: bool, first_row: int, where: str) -> Answers:
        """Answer on a worker. `where` starts an error, if `first_row` counts within a partition."""
        try:
            answers = self._answer(data, fault_tolerant, first_row)
        except FunctionError as error:
            failure = WorkerError(f"{where}{error}")
            failure.add_note("".join(traceback.format_exception(error.__cause__ or error)))
        else:
            codes = answers.codes.astype(np.min_scalar_type(-1 - len(answers.labels)))
            fault = _moved(answers.first_fault, -first_row)
            return replace(answers, codes=codes, first_fault=fault)
        # Raised out here, so that the function's own exception, which may not pickle, stays behind.
        raise failure

    def _join(self, results: Iterable[Answers], return_meta: bool) -> Any:
        """Make `apply`'s result. Only now is it known at which row each partition starts."""
        parts, start = [], 0
        for part in results:
            parts.append(replace(part, first_fault=_moved(part.first_fault, start)))
            start += len(part.codes)
        return self._finish(parts, return_meta)


def _moved(fault: FunctionError | None, rows: int) -> FunctionError | None:
    return fault and FunctionError(fault.name, fault.row + rows, fault.problem)
