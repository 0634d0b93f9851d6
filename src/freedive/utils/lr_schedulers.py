"""Settings of the learning-rate schedules. A step is one batch."""

from typing import NamedTuple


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
