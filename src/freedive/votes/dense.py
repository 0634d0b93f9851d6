"""Finding the votes in a dense numeric matrix, at close to the speed of memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from freedive.votes.core import offsets
from freedive.workers.blocks import for_blocks, sum_blocks

_NO_VALUES = np.zeros((0, 0), np.int64)


@dataclass(frozen=True)
class Scan:
    """What one pass over a matrix found. NaN counts as the lowest value.

    Attributes
    ----------
    flags : uint64 array of shape (words, rows)
        One bit for each cell that is a vote.
    n_columns, highest : int
    too_low, fractional : bool
        Whether any cell is below the lowest value, or is not a whole number.
    """

    flags: np.ndarray
    n_columns: int
    highest: int
    too_low: bool
    fractional: bool

    def __len__(self) -> int:
        return self.flags.shape[1]

    @property
    def covered(self) -> np.ndarray:
        """Whether each row has a vote."""
        return np.bitwise_or.reduce(self.flags) > 0

    def column_counts(self) -> np.ndarray:
        """Count each column's votes."""
        from freedive.votes.kernels import count_flags

        def count(rows: slice) -> np.ndarray:
            return count_flags(np.ascontiguousarray(self.flags[:, rows]), self.n_columns)

        return sum_blocks(count, len(self), 8 * self.flags.size)


def scan(matrix: np.ndarray, lowest: int, threshold: float) -> Scan:
    """Flag the cells above `threshold`, and learn enough about the rest to validate them."""
    from freedive.votes import kernels

    flags = np.empty((-(-matrix.shape[1] // 64), len(matrix)), np.uint64)
    found = []
    if matrix.dtype.kind != "f":
        threshold = int(threshold // 1)

    def flag(rows: slice) -> None:
        block = np.zeros_like(flags[:, rows], order="C")
        kernel: Any
        if matrix.flags.f_contiguous:
            kernel, cells, start = kernels.scan_columns, _frozen(matrix.T), rows.start
        else:
            kernel, cells, start = kernels.scan_rows, _frozen(np.ascontiguousarray(matrix[rows])), 0
        found.append(kernel(cells, start, lowest, threshold, block))
        flags[:, rows] = block

    for_blocks(flag, len(matrix), matrix.size)
    highest, too_low, fractional = map(max, zip(*found, strict=True))
    return Scan(flags, matrix.shape[1], highest, bool(too_low), bool(fractional))


def compress(
    flags: np.ndarray, matrix: np.ndarray = _NO_VALUES, width: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List the flagged cells in compressed rows, and say which codes occur.

    A cell's code is its column or, given a matrix of values under `width`, column * width + value.
    """
    from freedive.votes import kernels

    indptr = offsets(np.bitwise_count(flags).sum(axis=0, dtype=np.int32))
    codes = np.empty(indptr[-1], np.int32)
    seen = np.zeros(matrix.shape[1] * width, bool)

    def fill(rows: slice) -> None:
        block, values = np.ascontiguousarray(flags[:, rows]), np.ascontiguousarray(matrix[rows])
        part = codes[indptr[rows.start] : indptr[rows.stop]]
        kernels.list_cells(block, _frozen(values), width, part, seen)

    for_blocks(fill, flags.shape[1], max(matrix.size, flags.size + len(codes)))
    return indptr, codes, seen


def _frozen(values: np.ndarray) -> np.ndarray:
    """Return a read-only view, so that Numba compiles one version for it and a writable array."""
    view = values.view()
    view.flags.writeable = False
    return view
