"""The order in which an epoch draws batches from several loaders."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from freedive.classification.data import Batch, DictDataLoader

BatchIterator = Iterator[tuple[Batch, DictDataLoader]]


class Scheduler(ABC):
    """An order of batches."""

    @abstractmethod
    def get_batches(self, dataloaders: Sequence[DictDataLoader]) -> BatchIterator:
        """Yield every batch once, each with the loader that it came from."""


class SequentialScheduler(Scheduler):
    """Finish each loader before the next."""

    def get_batches(self, dataloaders: Sequence[DictDataLoader]) -> BatchIterator:
        for loader in dataloaders:
            for batch in loader:
                yield batch, loader


class ShuffledScheduler(Scheduler):
    """Interleave the loaders at random. Each keeps the order of its own batches.

    Without a `seed`, the order is drawn from Python's `random`, so `random.seed` repeats it.
    """

    def __init__(self, *, seed: int | None = None) -> None:
        self._shuffle = random.shuffle if seed is None else random.Random(seed).shuffle

    def get_batches(self, dataloaders: Sequence[DictDataLoader]) -> BatchIterator:
        streams = [(iter(loader), loader) for loader in dataloaders]
        turns = [stream for stream in streams for _ in range(len(stream[1]))]
        if len(streams) > 1:
            self._shuffle(turns)
        for batches, loader in turns:
            yield next(batches), loader


batch_schedulers = {"sequential": SequentialScheduler, "shuffled": ShuffledScheduler}
