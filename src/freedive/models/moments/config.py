"""Nested settings of optimisers and learning-rate schedules. A step is one batch.

An optimiser's fields are PyTorch's arguments of the same names.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from freedive.errors import InputError, did_you_mean, listing

Config = TypeVar("Config", bound=Any)


class SGDOptimizerConfig(NamedTuple):
    momentum: float = 0.9


class AdamOptimizerConfig(NamedTuple):
    amsgrad: bool = False
    betas: tuple[float, float] = (0.9, 0.999)


class AdamaxOptimizerConfig(NamedTuple):
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8


class OptimizerConfig(NamedTuple):
    """Each optimiser's own settings. Only those of the one in use are read."""

    sgd_config: SGDOptimizerConfig = SGDOptimizerConfig()
    adam_config: AdamOptimizerConfig = AdamOptimizerConfig()
    adamax_config: AdamaxOptimizerConfig = AdamaxOptimizerConfig()


class ExponentialLRSchedulerConfig(NamedTuple):
    """Multiply the rate by `gamma` at each step."""

    gamma: float = 0.9


class StepLRSchedulerConfig(NamedTuple):
    """Multiply the rate by `gamma` after every `step_size` steps."""

    gamma: float = 0.9
    step_size: int = 5


class LRSchedulerConfig(NamedTuple):
    """The warm-up, in which the rate climbs from 0, and the decay that follows it.

    Parameters
    ----------
    warmup_steps, warmup_unit
        The warm-up's length, in "batches" or "epochs".
    warmup_percentage
        Its length as a share of the training, from 0 to 1, where `warmup_steps` is 0.
    min_lr
        The rate at which the decay stops.
    """

    warmup_steps: float = 0
    warmup_unit: str = "batches"
    warmup_percentage: float = 0.0
    min_lr: float = 0.0
    exponential_config: ExponentialLRSchedulerConfig = ExponentialLRSchedulerConfig()
    step_config: StepLRSchedulerConfig = StepLRSchedulerConfig()


def merge_config(config: Config, config_updates: Mapping[str, Any]) -> Config:
    """Return a named tuple with some fields changed. A dict changes a nested tuple's fields.

    Examples
    --------
    >>> from collections import namedtuple
    >>> Fit, Step = namedtuple("Fit", "epochs step"), namedtuple("Step", "rate decay")
    >>> merge_config(Fit(3, Step(0.1, 0)), {"step": {"rate": 0.5}})
    Fit(epochs=3, step=Step(rate=0.5, decay=0))
    """
    changes = {}
    for name, value in config_updates.items():
        if name not in config._fields:
            raise InputError(
                f"{type(config).__name__} has no setting {name!r}, only {listing(config._fields)}."
                + did_you_mean(name, config._fields)
            )
        current = getattr(config, name)
        is_nested = isinstance(value, Mapping) and hasattr(current, "_fields")
        changes[name] = merge_config(current, value) if is_nested else value
    return config._replace(**changes)
