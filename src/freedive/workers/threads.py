"""Run work that releases the interpreter lock in threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from threading import current_thread
from typing import Any, TypeVar

NAME = "freedive-work"
MAX_THREADS = 8  # memory bandwidth runs out before more cores help

T = TypeVar("T")


def thread_count() -> int:
    """Return how many threads are worth starting for work on arrays."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def map_in_threads(
    function: Callable[[Any], T], items: Iterable[Any], threads: int | None = None
) -> Iterator[T]:
    """Yield the function's results in order, holding only a few items at a time.

    Within one of its own threads it starts no more, since the cores are busy already.

    >>> list(map_in_threads(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    threads, rest = threads or thread_count(), iter(items)
    first = list(islice(rest, 2))
    alone = threads == 1 or len(first) < 2 or current_thread().name.startswith(NAME)
    items = chain((first.pop(0) for _ in range(len(first))), rest)
    if alone:
        yield from map(function, items)
        return
    pending: deque[Future[T]] = deque()
    # A pool that outlived the call would hang in a forked child.
    with ThreadPoolExecutor(threads, NAME) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
