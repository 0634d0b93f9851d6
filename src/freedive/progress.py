"""Progress of long steps, on stderr. Nothing is shown unless stderr is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def step(
    description: str, total: int | None = None, shown: bool = True
) -> Iterator[Callable[[int], None]]:
    """Show a step while it runs, and yield a function that adds to its count of work done."""
    if not (shown and description and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich import progress
    from rich.console import Console

    count = "{task.completed:,}" if total is None else "{task.completed:,} of {task.total:,}"
    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn(count),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        task = display.add_task(description, total=total)
        yield lambda done: display.advance(task, done)
