"""Settings of the optimisers. The fields are PyTorch's arguments of the same names."""

from typing import NamedTuple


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
