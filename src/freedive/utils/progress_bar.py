"""The appliers' `progress_bar` argument."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from freedive.progress import step


def optional_step(
    description: str, total: int, shown: bool
) -> AbstractContextManager[Callable[[int], None]]:
    """Like `step`, but silent unless `shown`."""
    return step(description, total) if shown else nullcontext(lambda done: None)
