"""The optimisers' settings, at Snorkel's path."""

from freedive.models.moments.config import (
    AdamaxOptimizerConfig,
    AdamOptimizerConfig,
    OptimizerConfig,
    SGDOptimizerConfig,
)

__all__ = ["AdamOptimizerConfig", "AdamaxOptimizerConfig", "OptimizerConfig", "SGDOptimizerConfig"]
