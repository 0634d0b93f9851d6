"""The settings of `LabelModel`, and the fit that they select."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from freedive.errors import InputError, did_you_mean, listing
from freedive.models.checks import check_number
from freedive.models.moments.config import LRSchedulerConfig, OptimizerConfig, merge_config
from freedive.models.moments.descend import SGD, Adam, Update, converge, descend
from freedive.models.moments.objective import Objective
from freedive.models.moments.pairs import Pairs

logger = logging.getLogger(__name__)

# Giving any of these asks for those very steps, in place of a run to convergence.
STEP_SETTINGS = frozenset(
    {"n_epochs", "lr", "optimizer", "optimizer_config", "lr_scheduler", "lr_scheduler_config"}
)
CHOICES = {
    "optimizer": ("sgd", "adam", "adamax"),
    "lr_scheduler": ("constant", "linear", "exponential", "step"),
}


class LabelModelConfig(NamedTuple):
    """The settings of `LabelModel` itself."""

    verbose: bool = True
    device: Any = "cpu"


class TrainConfig(NamedTuple):
    """The settings of `LabelModel.fit`, which describes them."""

    n_epochs: int = 100
    lr: float = 0.01
    l2: float = 0.0
    optimizer: str = "sgd"
    optimizer_config: OptimizerConfig = OptimizerConfig()
    lr_scheduler: str = "constant"
    lr_scheduler_config: LRSchedulerConfig = LRSchedulerConfig()
    prec_init: Any = 0.7
    seed: int | None = 0
    log_freq: int = 10
    mu_eps: float | None = None


def train_config(settings: Mapping[str, Any], cardinality: int) -> TrainConfig:
    """Check the keywords of `LabelModel.fit`, and fill in the defaults."""
    for name in settings:
        if name not in TrainConfig._fields:
            hint = did_you_mean(name, TrainConfig._fields)
            raise TypeError(f"fit() got an unexpected keyword argument {name!r}.{hint}")
    config = merge_config(TrainConfig(), settings)
    for name, choices in CHOICES.items():
        if getattr(config, name) not in choices:
            raise InputError(
                f"Unrecognized {name.replace('_', ' ')} option {getattr(config, name)!r}. "
                f"Choose from {listing(choices)}."
            )
    optimizers, schedule = config.optimizer_config, config.lr_scheduler_config
    check_number("n_epochs", config.n_epochs, whole=True)
    check_number("log_freq", config.log_freq, 1, whole=True)
    check_number("step_size", schedule.step_config.step_size, 1, whole=True)
    check_number("mu_eps", config.mu_eps or 0, below=1 / cardinality)
    check_number("momentum", optimizers.sgd_config.momentum, below=1)
    for beta in (*optimizers.adam_config.betas, *optimizers.adamax_config.betas):
        check_number("betas", beta, below=1)
    for name in ("lr", "l2"):
        check_number(name, getattr(config, name))
    for name in ("warmup_steps", "warmup_percentage", "min_lr"):
        check_number(name, getattr(schedule, name))
    if schedule.warmup_steps and schedule.warmup_unit != "epochs":
        raise InputError(
            f"LabelModel does not support warmup_unit={schedule.warmup_unit!r}, since it has no "
            "batches. Set it to 'epochs'."
        )
    return config


def warmup_steps(config: TrainConfig) -> int:
    """Return the number of epochs during which the rate rises from zero."""
    schedule = config.lr_scheduler_config
    return int(schedule.warmup_steps or schedule.warmup_percentage * config.n_epochs)


def train(
    pairs: Pairs,
    balance: np.ndarray,
    belief: np.ndarray,
    config: TrainConfig,
    stepwise: bool,
    verbose: bool,
    progress_bar: bool,
) -> np.ndarray:
    """Return mu[o, y] = P(outcome o | class y), at convergence or after `config`'s steps."""
    loss = Objective(pairs, balance, belief, config.l2)
    if stepwise:
        update, rates = _update(config, pairs.device.xp), _rates(config)
        q, losses = descend(loss, loss.prior, loss.confine, update, rates, progress_bar)
        for epoch in range(0, len(losses) if verbose else 0, config.log_freq):
            logger.info("Epoch %d: loss %.4g", epoch, losses[epoch])
    else:
        q = converge(loss, loss.prior, loss.confine)
    mu = pairs.device.get(q) / balance
    mu *= pairs.coverage[:, None]
    return mu


def _update(config: TrainConfig, xp: Any) -> Update:
    sgd, adam, adamax = config.optimizer_config
    if config.optimizer == "sgd":
        return SGD(sgd.momentum)
    if config.optimizer == "adam":
        return Adam(xp, adam.betas, variant="amsgrad" if adam.amsgrad else "adam")
    return Adam(xp, adamax.betas, adamax.eps, "adamax")


def _rates(config: TrainConfig) -> np.ndarray:
    schedule, warmup = config.lr_scheduler_config, warmup_steps(config)
    epochs = np.arange(config.n_epochs)
    since = np.maximum(epochs - warmup, 0)
    decay = {
        "constant": 1.0,
        "linear": 1 - since / max(config.n_epochs - warmup, 1),
        "exponential": schedule.exponential_config.gamma**since,
        "step": schedule.step_config.gamma ** (since // schedule.step_config.step_size),
    }[config.lr_scheduler]
    settled = np.maximum(config.lr * decay, schedule.min_lr)
    return np.where(epochs < warmup, config.lr * epochs / max(warmup, 1), settled)
