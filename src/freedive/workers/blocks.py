"""Work on a block of rows at a time, so that temporaries stay in the cache and cores stay busy."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

from freedive.workers.threads import map_in_threads, thread_count

BLOCK_CELLS = 2**19


def sum_blocks(work: Callable[[slice], Any], n_rows: int, cells: int) -> Any:
    """Call `work` on consecutive slices of rows that hold `cells` values in all, and add it up.

    There is always at least one slice. Large jobs run in threads, so `work` should spend its time
    in code that releases the interpreter lock. The first error in row order is raised.
    """
    size = max(1, n_rows * BLOCK_CELLS // max(cells, 1))
    if size >= n_rows:
        return work(slice(0, n_rows))
    blocks = [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
    threads = min(thread_count(), len(blocks))

    def run(thread: int) -> Any:
        share = blocks[len(blocks) * thread // threads : len(blocks) * (thread + 1) // threads]
        return reduce(add, map(work, share))

    return reduce(add, map_in_threads(run, range(threads)))


def for_blocks(work: Callable[[slice], Any], n_rows: int, cells: int) -> None:
    """Like `sum_blocks`, for work that writes its rows of a result."""
    sum_blocks(lambda rows: work(rows) or 0, n_rows, cells)
