"""Compile a loop with Numba. Importing this module loads Numba, so import it where it is needed."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorate a function to run as machine code, without the interpreter lock.

    The code is kept between runs, unless there is no folder that it may be written to.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:
            return numba.njit(nogil=True, **options)(function)

    return decorate
