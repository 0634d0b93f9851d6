"""The trainer's settings."""

from typing import NamedTuple

from freedive.classification.multitask_classifier import ClassifierConfig
from freedive.classification.training.loggers import (
    CheckpointerConfig,
    LogManagerConfig,
    LogWriterConfig,
)
from freedive.models.moments.config import LRSchedulerConfig, OptimizerConfig


class TrainerConfig(NamedTuple):
    """How to train. Each `*_config` may be given as a dict of the fields to change.

    Parameters
    ----------
    seed
        Makes shuffling and dropout repeat, and leaves the global generators as they were.
    n_epochs, lr, l2
        Passes over the data, the learning rate before any schedule, and weight decay.
    grad_clip
        The largest norm of the gradient; 0 or None for no limit.
    train_split, valid_split, test_split
        The names of the splits. Validation loaders are scored at each evaluation.
    progress_bar
        Whether to show progress on a terminal.
    checkpointing
        Whether to save checkpoints, and end with the best one's weights.
    logging, log_writer
        Whether to log the metrics, and how: "tensorboard" or "json".
    optimizer
        "adam", "adamax" or "sgd".
    lr_scheduler
        "constant", "linear", "exponential" or "step".
    batch_scheduler
        The order of several loaders' batches: "shuffled" or "sequential".
    """

    seed: int | None = None
    n_epochs: int = 1
    lr: float = 0.01
    l2: float = 0.0
    grad_clip: float = 1.0
    train_split: str = "train"
    valid_split: str = "valid"
    test_split: str = "test"
    progress_bar: bool = True
    model_config: ClassifierConfig = ClassifierConfig()
    log_manager_config: LogManagerConfig = LogManagerConfig()
    checkpointing: bool = False
    checkpointer_config: CheckpointerConfig = CheckpointerConfig()
    logging: bool = False
    log_writer: str = "tensorboard"
    log_writer_config: LogWriterConfig = LogWriterConfig()
    optimizer: str = "adam"
    optimizer_config: OptimizerConfig = OptimizerConfig()
    lr_scheduler: str = "constant"
    lr_scheduler_config: LRSchedulerConfig = LRSchedulerConfig()
    batch_scheduler: str = "shuffled"
