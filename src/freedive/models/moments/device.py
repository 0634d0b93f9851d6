"""Where a fit runs: NumPy, or PyTorch on any of its devices."""

from types import ModuleType
from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.errors import InputError, require


class Device:
    """An array library, and the way there and back.

    The name "cpu" means NumPy. Any other name, and any `torch.device`, means PyTorch. The
    estimator uses only operations that both libraries spell alike.
    """

    def __init__(self, name: Any = "cpu") -> None:
        self.name = name
        if self.xp is np:
            return
        try:
            self.xp.zeros(1, device=name).cpu()
        except (AssertionError, ImportError, RuntimeError, TypeError) as error:
            raise InputError(
                f"The device {name!r} is not available: PyTorch finds no such GPU ({error}). "
                "Use 'cpu', which needs no PyTorch."
            ) from error

    @property
    def xp(self) -> ModuleType:
        """The array library."""
        return (
            np if isinstance(self.name, str) and self.name == "cpu" else require("torch", "torch")
        )

    def put(self, array: Any, dtype: Any = np.float64) -> Any:
        """Move a NumPy array or a SciPy sparse matrix to the device."""
        array, xp = array.astype(dtype, copy=False), self.xp
        if xp is np:
            return array
        if not sp.issparse(array):
            return xp.tensor(np.ascontiguousarray(array), device=self.name)
        cells = array.tocoo()
        places, values = self.put(np.array(cells.coords), np.int64), self.put(cells.data, dtype)
        return xp.sparse_coo_tensor(places, values, cells.shape, check_invariants=True).coalesce()

    def get(self, array: Any) -> np.ndarray:
        """Bring a dense array back as NumPy float64."""
        return np.asarray(array if self.xp is np else array.cpu(), dtype=float)
