"""The schedules' settings, at Snorkel's path."""

from freedive.models.moments.config import (
    ExponentialLRSchedulerConfig,
    LRSchedulerConfig,
    StepLRSchedulerConfig,
)

__all__ = ["ExponentialLRSchedulerConfig", "LRSchedulerConfig", "StepLRSchedulerConfig"]
