"""When to evaluate, and when to checkpoint."""

from typing import Any, NamedTuple

from freedive.classification.multitask_classifier import MultitaskClassifier
from freedive.classification.training.loggers.checkpointer import Checkpointer
from freedive.classification.training.loggers.log_writer import LogWriter
from freedive.errors import InputError, listing
from freedive.models.moments.config import merge_config

UNITS = {"epochs": "epoch", "batches": "batch", "points": "point"}


class LogManagerConfig(NamedTuple):
    """Evaluate after every `evaluation_freq` of `counter_unit`: "epochs", "batches" or "points"."""

    counter_unit: str = "epochs"
    evaluation_freq: float = 1.0


class LogManager:
    """Count a training run's progress. `**kwargs` are fields of `LogManagerConfig`.

    Attributes
    ----------
    point_count, batch_count, epoch_count, unit_count
        Progress since the last evaluation.
    point_total, batch_total, epoch_total, unit_total
        Progress since the start.

    Examples
    --------
    >>> manager = LogManager(n_batches_per_epoch=2)
    >>> manager.update(batch_size=32)
    >>> manager.epoch_total, manager.trigger_evaluation()
    (0.5, False)
    """

    def __init__(
        self,
        n_batches_per_epoch: int,
        log_writer: LogWriter | None = None,
        checkpointer: Checkpointer | None = None,
        **kwargs: Any,
    ) -> None:
        self.config = merge_config(LogManagerConfig(), kwargs)
        self.counter_unit, self.evaluation_freq = self.config
        if self.counter_unit not in UNITS:
            raise InputError(
                f"Unrecognized counter_unit {self.counter_unit!r}. Choose from {listing(UNITS)}."
            )
        self.n_batches_per_epoch = n_batches_per_epoch
        self.log_writer, self.checkpointer = log_writer, checkpointer
        self.point_total = self.batch_total = self.trigger_count = 0
        self.reset()

    @property
    def epoch_count(self) -> float:
        return self.batch_count / self.n_batches_per_epoch

    @property
    def epoch_total(self) -> float:
        return self.batch_total / self.n_batches_per_epoch

    @property
    def unit_count(self) -> float:
        return getattr(self, f"{UNITS[self.counter_unit]}_count")

    @property
    def unit_total(self) -> float:
        return getattr(self, f"{UNITS[self.counter_unit]}_total")

    def update(self, batch_size: int) -> None:
        """Count one batch."""
        self.point_count += batch_size
        self.point_total += batch_size
        self.batch_count += 1
        self.batch_total += 1

    def trigger_evaluation(self) -> bool:
        """Say whether an evaluation is due. If it is, start counting toward the next."""
        if due := self.unit_count >= self.evaluation_freq:
            self.trigger_count += 1
            self.reset()
        return due

    def trigger_checkpointing(self) -> bool:
        """Say whether a checkpoint is due. If it is, start counting toward the next."""
        if self.checkpointer is None or self.trigger_count < self.checkpointer.checkpoint_factor:
            return False
        self.trigger_count = 0
        return True

    def reset(self) -> None:
        """Start counting toward the next evaluation."""
        self.point_count: int = 0
        self.batch_count: int = 0

    def cleanup(self, model: MultitaskClassifier) -> MultitaskClassifier:
        """Finish the log, clear the checkpoints, and give `model` its best weights."""
        if self.log_writer is not None:
            self.log_writer.cleanup()
        if self.checkpointer is None:
            return model
        self.checkpointer.clear()
        return self.checkpointer.load_best_model(model)
