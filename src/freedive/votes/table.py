"""Lists, arrays and data frames as one kind of thing: cells with column names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.classes import as_array
from freedive.errors import InputError


@dataclass(frozen=True)
class Table:
    """A matrix with one row per document and one column per source.

    Attributes
    ----------
    cells : array or canonical CSR array of shape (rows, sources)
        Numbers in a type that Numba takes, or else objects.
    names : tuple of str, or None
    """

    cells: Any
    names: tuple[str, ...] | None

    def source(self, column: int) -> str:
        """Name a column for a message."""
        return f"Source {self.names[column]!r}" if self.names else f"Source {column}"

    def where(self, row: int, column: int) -> str:
        """Name a cell for a message."""
        return f"{self.source(column)}, row {row}"

    def where_stored(self, position: int) -> str:
        """Name a sparse matrix's stored value, or a dense one's cell counted in row order."""
        if not sp.issparse(self.cells):
            return self.where(*divmod(position, self.cells.shape[1]))
        row = np.searchsorted(self.cells.indptr, position, side="right") - 1
        return self.where(int(row), int(self.cells.indices[position]))


def as_table(L: Any) -> Table:
    """Read a list of rows, an array, a tensor, a sparse matrix, or a pandas or Polars frame."""
    names = None
    if sp.issparse(L):
        cells = L
    elif hasattr(L, "columns") and hasattr(L, "to_numpy"):
        names, cells = _names(L.columns), L.to_numpy()
    else:
        cells = _array(L)
    if cells.ndim != 2 or not cells.shape[1]:
        raise InputError(
            "The votes need one row per document and one column per source, "
            f"but this {type(L).__name__} has shape {cells.shape}."
        )
    if sp.issparse(cells):
        cells = sp.csr_array(cells, copy=True)
        cells.sum_duplicates()
        cells.eliminate_zeros()
    elif cells.dtype == bool:
        cells = cells.view(np.uint8)
    elif cells.dtype.kind not in "iuf":
        cells = cells.astype(object, copy=False)
    elif cells.dtype in (np.float16, np.longdouble, np.uint64) or not cells.dtype.isnative:
        cells = cells.astype(float)
    return Table(cells, names)


def _names(columns: Any) -> tuple[str, ...]:
    names = tuple(map(str, list(columns)))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two sources are named {twice!r}. Give each column its own name.")
    return names


def _array(L: Any) -> np.ndarray:
    if isinstance(L, np.ma.MaskedArray):
        L = np.where(np.ma.getmaskarray(L), np.nan, L.data)
    elif hasattr(L, "detach"):
        L = L.detach().cpu()
    try:
        return as_array(L)
    except ValueError:
        raise InputError("Every row of votes needs the same number of sources.") from None
