"""Build the optimiser and the learning-rate schedule that a trainer's settings name."""

from collections.abc import Mapping
from typing import TypeVar

from torch import nn, optim
from torch.optim.lr_scheduler import ExponentialLR, LambdaLR, LRScheduler, StepLR

from freedive.classification.training.config import TrainerConfig
from freedive.errors import InputError, listing

T = TypeVar("T")

OPTIMIZERS = {"sgd": optim.SGD, "adam": optim.Adam, "adamax": optim.Adamax}


def choose(setting: str, name: str, options: Mapping[str, T]) -> T:
    """Look a setting's value up, or say what it may be."""
    if name not in options:
        raise InputError(f"Unrecognized {setting} option {name!r}. Choose from {listing(options)}.")
    return options[name]


def make_optimizer(config: TrainerConfig, model: nn.Module) -> optim.Optimizer:
    """Return an optimiser of the parameters that are not frozen."""
    kind = choose("optimizer", config.optimizer, OPTIMIZERS)
    settings = getattr(config.optimizer_config, f"{config.optimizer}_config")._asdict()
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if kind is optim.Adam and all(parameter.is_floating_point() for parameter in parameters):
        settings["fused"] = True  # one pass over the weights in place of about ten
    return kind(parameters, lr=config.lr, weight_decay=config.l2, **settings)


def count_warmup_steps(config: TrainerConfig, n_batches_per_epoch: int) -> int:
    """Return the warm-up's length in batches."""
    schedule = config.lr_scheduler_config
    if schedule.warmup_steps < 0 or not 0 <= schedule.warmup_percentage <= 1:
        raise InputError("warmup_steps must be 0 or more, and warmup_percentage from 0 to 1.")
    if not schedule.warmup_steps:
        return int(schedule.warmup_percentage * config.n_epochs * n_batches_per_epoch)
    units = {"batches": 1, "epochs": n_batches_per_epoch}
    return int(schedule.warmup_steps * choose("warmup_unit", schedule.warmup_unit, units))


def make_decay(config: TrainerConfig, optimizer: optim.Optimizer, steps: int) -> LRScheduler | None:
    """Return the schedule of the `steps` batches after the warm-up, or None for a constant rate."""
    schedule = config.lr_scheduler_config
    builders = {
        "constant": lambda: None,
        "linear": lambda: LambdaLR(optimizer, lambda done: 1 - done / max(steps, 1)),
        "exponential": lambda: ExponentialLR(optimizer, **schedule.exponential_config._asdict()),
        "step": lambda: StepLR(optimizer, **schedule.step_config._asdict()),
    }
    return choose("lr scheduler", config.lr_scheduler, builders)()
