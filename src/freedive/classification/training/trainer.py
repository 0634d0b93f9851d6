"""The training loop."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch.optim.lr_scheduler import LambdaLR

from freedive import storage
from freedive.classification.data import Batch, DictDataLoader
from freedive.classification.multitask_classifier import MultitaskClassifier
from freedive.classification.plain import to_plain, to_tensors
from freedive.classification.training.config import TrainerConfig
from freedive.classification.training.loggers import (
    Checkpointer,
    LogManager,
    LogWriter,
    TensorBoardWriter,
)
from freedive.classification.training.optimization import (
    choose,
    count_warmup_steps,
    make_decay,
    make_optimizer,
)
from freedive.classification.training.schedulers import ShuffledScheduler, batch_schedulers
from freedive.errors import InputError, listing
from freedive.models.moments.config import merge_config
from freedive.progress import step

KIND = "trainer"
WRITERS = {"json": LogWriter, "tensorboard": TensorBoardWriter}


class Trainer:
    """Train a `MultitaskClassifier`. `**kwargs` are fields of `TrainerConfig`.

    Attributes
    ----------
    metrics : dict
        After `fit`: the latest training loss and learning rate, and the validation scores.
    optimizer, lr_scheduler, batch_scheduler, log_manager, log_writer, checkpointer
        The parts of the last `fit`. One that is turned off is None.

    Examples
    --------
    >>> from freedive.classification import DictDataset, Operation, Task
    >>> pool = torch.nn.ModuleDict({"head": torch.nn.Linear(2, 2)})
    >>> model = MultitaskClassifier([Task("spam", pool, [Operation("head", [("_input_", "x")])])])
    >>> data = DictDataset("mail", "train", {"x": torch.eye(2)}, {"spam": torch.tensor([0, 1])})
    >>> Trainer(n_epochs=20, lr=0.1).fit(model, [DictDataLoader(data)])
    >>> model.score([DictDataLoader(data)])
    {'spam/mail/train/accuracy': 1.0}
    """

    def __init__(self, name: str | None = None, **kwargs: Any) -> None:
        self.config = merge_config(TrainerConfig(), kwargs)
        self.name = name or type(self).__name__
        self._resumed: MultitaskClassifier | None = None

    def fit(self, model: MultitaskClassifier, dataloaders: Sequence[DictDataLoader]) -> None:
        """Train `model` in place on the training split, scoring the validation split as it goes."""
        config = self.config
        train, valid = self._split(model, list(dataloaders))
        self.n_batches_per_epoch = sum(map(len, train))
        n_steps = config.n_epochs * self.n_batches_per_epoch
        self._prepare_steps(model, n_steps)
        self._prepare_records()
        model.train()
        try:
            with (
                _seeded(config.seed),
                step("Training", n_steps, config.progress_bar) as advance,
            ):
                for _ in range(config.n_epochs):
                    for batch, _loader in self.batch_scheduler.get_batches(train):
                        self._learn(model, batch)
                        self._record(model, valid, batch)
                        advance(1)
        except BaseException:
            if self.log_writer is not None:
                self.log_writer.cleanup()  # an interrupted run keeps its log and checkpoints
            raise
        self.log_manager.cleanup(model)

    def save(self, trainer_path: storage.StrPath) -> None:
        """Write the settings and the optimiser's state, as plain data."""
        state: storage.State = {"config": self.config, "optimizer": None, "shapes": None}
        if hasattr(self, "optimizer"):
            state.update(optimizer=self.optimizer.state_dict(), shapes=_shapes(self.optimizer))
        storage.save(trainer_path, KIND, to_plain(state))

    def load(self, trainer_path: storage.StrPath, model: MultitaskClassifier | None) -> None:
        """Read saved settings. Given the `model` that was trained, also read the optimiser.

        The next `fit` of that model goes on with the optimiser's moments, under a new schedule.
        """

        def build(state: storage.State) -> tuple[TrainerConfig, torch.optim.Optimizer | None]:
            config = merge_config(TrainerConfig(), state["config"])
            if model is None or state["optimizer"] is None:
                return config, None
            optimizer = make_optimizer(config, model)
            if state["shapes"] != _shapes(optimizer):
                warnings.warn(
                    f"{trainer_path} trained another network, so only its settings are loaded.",
                    stacklevel=4,
                )
                return config, None
            optimizer.load_state_dict(to_tensors(state["optimizer"]))
            return config, optimizer

        self.config, optimizer = storage.load(trainer_path, KIND, build)
        self._resumed = None
        if optimizer is not None:
            self.optimizer, self._resumed = optimizer, model

    def _split(
        self, model: MultitaskClassifier, loaders: list[DictDataLoader]
    ) -> tuple[list[DictDataLoader], list[DictDataLoader]]:
        """Return the training and the validation loaders."""
        splits = (self.config.train_split, self.config.valid_split, self.config.test_split)
        if unknown := [each.dataset.split for each in loaders if each.dataset.split not in splits]:
            raise InputError(
                f"Dataloader splits must be one of {listing(splits)}, not {listing(unknown)}."
            )
        train, valid = ([each for each in loaders if each.dataset.split == s] for s in splits[:2])
        if not any(map(len, train)):
            raise InputError(f"Cannot find any dataloaders with rows of the split {splits[0]!r}.")
        labels = {label for loader in train for label in loader.dataset.Y_dict}
        if not labels & model.task_names:
            raise InputError(
                f"The training labels are named {listing(sorted(labels))}, but the model's tasks "
                f"are {listing(sorted(model.task_names))}, so there is nothing to learn."
            )
        return train, valid

    def _prepare_steps(self, model: MultitaskClassifier, n_steps: int) -> None:
        config = self.config
        order = choose("batch scheduler", config.batch_scheduler, batch_schedulers)
        shuffles = order is ShuffledScheduler
        self.batch_scheduler = ShuffledScheduler(seed=config.seed) if shuffles else order()
        optimizer = make_optimizer(config, model)
        if self._resumed is model and type(optimizer) is type(self.optimizer):
            optimizer.state.update(self.optimizer.state)
        self.optimizer, self._resumed = optimizer, None
        self.warmup_steps = warmup = count_warmup_steps(config, self.n_batches_per_epoch)
        self.lr_scheduler = make_decay(config, optimizer, n_steps - warmup)
        # Made last, since each schedule sets the first rate.
        self.warmup_scheduler = LambdaLR(optimizer, lambda done: done / warmup) if warmup else None

    def _prepare_records(self) -> None:
        config, timing = self.config, self.config.log_manager_config._asdict()
        self.log_writer = self.checkpointer = None
        if config.logging:
            writer = choose("writer", config.log_writer, WRITERS)
            self.log_writer = writer(**config.log_writer_config._asdict())
        if config.checkpointing:
            settings = config.checkpointer_config._asdict()
            if settings["checkpoint_dir"] is None and self.log_writer is not None:
                settings["checkpoint_dir"] = self.log_writer.log_dir
            self.checkpointer = Checkpointer(**timing, **settings)
        self.log_manager = LogManager(
            self.n_batches_per_epoch, self.log_writer, self.checkpointer, **timing
        )
        self.metrics: dict[str, float] = {}
        self._loss_sum, self._n_labels = 0.0, 0

    def _learn(self, model: MultitaskClassifier, batch: Batch) -> None:
        """Take one step of the optimiser, and one of the schedule."""
        (group,) = self.optimizer.param_groups
        for parameter in group["params"]:
            parameter.grad = None
        losses, counts = model.calculate_loss(*batch)
        if losses:
            torch.autograd.backward(list(losses.values()))
            self._loss_sum += sum(loss.item() * counts[task] for task, loss in losses.items())
            self._n_labels += sum(counts.values())
            if self.config.grad_clip:
                _clip(group["params"], self.config.grad_clip)
        self.optimizer.step()
        if self.warmup_scheduler and self.log_manager.batch_total < self.warmup_steps:
            self.warmup_scheduler.step()
        elif self.lr_scheduler:
            self.lr_scheduler.step()
            group["lr"] = max(group["lr"], self.config.lr_scheduler_config.min_lr)

    def _record(
        self, model: MultitaskClassifier, valid: list[DictDataLoader], batch: Batch
    ) -> None:
        """Count a batch, then evaluate, log and checkpoint if that is due."""
        fields, labels = batch
        self.log_manager.update(len(next(iter((labels or fields).values()))))
        loss = self._loss_sum / self._n_labels if self._n_labels else math.nan
        self.metrics["model/all/train/loss"] = loss
        self.metrics["model/all/train/lr"] = self.optimizer.param_groups[0]["lr"]
        if not self.log_manager.trigger_evaluation():
            return
        self.metrics.update(model.score(valid))
        model.train()
        self._loss_sum, self._n_labels = 0.0, 0
        if self.log_writer is not None:
            for name, value in self.metrics.items():
                self.log_writer.add_scalar(name, value, self.log_manager.point_total)
        if self.checkpointer is not None and self.log_manager.trigger_checkpointing():
            self.checkpointer.checkpoint(self.log_manager.unit_total, model, self.metrics)


def _clip(parameters: list[torch.Tensor], limit: float) -> None:
    """Clip the gradient's norm. Most steps are within the limit, and need no second pass."""
    norm = torch.nn.utils.get_total_norm([p.grad for p in parameters if p.grad is not None])
    if norm > limit:
        torch.nn.utils.clip_grads_with_norm_(parameters, limit, norm)


def _shapes(optimizer: torch.optim.Optimizer) -> list[list[int]]:
    return [list(parameter.shape) for parameter in optimizer.param_groups[0]["params"]]


@contextmanager
def _seeded(seed: int | None) -> Iterator[None]:
    """Seed PyTorch's generators for the block alone."""
    with torch.random.fork_rng(range(torch.cuda.device_count()), enabled=seed is not None):
        if seed is not None:
            torch.manual_seed(seed)
        yield
