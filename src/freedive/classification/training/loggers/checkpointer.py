"""Saving a model as it trains, and keeping the best."""

import math
import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from freedive.classification.multitask_classifier import MultitaskClassifier
from freedive.errors import InputError, listing
from freedive.models.moments.config import merge_config
from freedive.storage import atomic_file


class CheckpointerConfig(NamedTuple):
    """Where and when to save a model.

    Parameters
    ----------
    checkpoint_dir
        The folder. For None, a trainer that logs uses its log's folder.
    checkpoint_factor
        The number of evaluations from one checkpoint to the next.
    checkpoint_metric
        What decides the best model, as "task/dataset/split/metric:min" or "...:max".
    checkpoint_task_metrics
        More metrics, for each of which a best model is kept too.
    checkpoint_runway
        How many units pass before the first checkpoint.
    checkpoint_clear
        Whether to keep only the best models at the end.
    """

    checkpoint_dir: str = "checkpoints"
    checkpoint_factor: int = 1
    checkpoint_metric: str = "model/all/train/loss:min"
    checkpoint_task_metrics: Sequence[str] | None = None
    checkpoint_runway: int = 0
    checkpoint_clear: bool = True


class Checkpointer:
    """Write checkpoint_<iteration>.pth and best_model_<metric>.pth, both as plain arrays.

    Parameters
    ----------
    counter_unit, evaluation_freq
        The `LogManager`'s.
    **kwargs
        Fields of `CheckpointerConfig`.

    Attributes
    ----------
    best_metric_dict : dict
        Each watched metric's best value so far.
    """

    def __init__(self, counter_unit: str, evaluation_freq: float, **kwargs: Any) -> None:
        self.config = config = merge_config(CheckpointerConfig(), kwargs)
        self.checkpoint_unit = counter_unit
        self.checkpoint_dir = config.checkpoint_dir
        self.checkpoint_clear = config.checkpoint_clear
        self.checkpoint_runway = config.checkpoint_runway
        self.checkpoint_factor = config.checkpoint_factor
        self.checkpoint_freq = evaluation_freq * config.checkpoint_factor
        if self.checkpoint_freq <= 0:
            raise InputError(
                f"Invalid checkpoint freq {self.checkpoint_freq}: evaluation_freq and "
                "checkpoint_factor must be greater than 0."
            )
        if self.checkpoint_runway < 0:
            raise InputError(f"Invalid checkpoint_runway {self.checkpoint_runway}: it is negative.")
        if self.checkpoint_dir is None:
            raise TypeError("checkpoint_dir is None. Name a folder, or turn logging on.")
        others = config.checkpoint_task_metrics or []
        self.checkpoint_metric = _modes([config.checkpoint_metric])
        self.checkpoint_task_metrics = _modes([others] if isinstance(others, str) else others)
        self.checkpoint_task_metrics.update(self.checkpoint_metric)
        self.best_metric_dict: dict[str, float] = {}
        self._written: list[Path] = []
        self._offered: set[str] = set()
        Path(self.checkpoint_dir).mkdir(parents=True, exist_ok=True)

    def checkpoint(
        self, iteration: float, model: MultitaskClassifier, metric_dict: Mapping[str, float]
    ) -> None:
        """Save `model`, once past the runway, and keep it for each metric in which it is best."""
        if iteration < self.checkpoint_runway:
            return
        path = Path(self.checkpoint_dir, f"checkpoint_{iteration}.pth")
        model.save(path)
        self._written.append(path)
        self._offered.update(metric_dict)
        for metric, mode in self.checkpoint_task_metrics.items():
            value, best = metric_dict.get(metric, math.nan), self.best_metric_dict.get(metric)
            if math.isnan(value):
                continue
            if best is None or (value > best if mode == "max" else value < best):
                with atomic_file(self._best_path(metric)) as scratch:
                    shutil.copyfile(path, scratch)
                self.best_metric_dict[metric] = value

    def clear(self) -> None:
        """Delete the checkpoints that this object wrote, but for the best, if set to."""
        while self.checkpoint_clear and self._written:
            self._written.pop().unlink(missing_ok=True)

    def load_best_model(self, model: MultitaskClassifier) -> MultitaskClassifier:
        """Give `model` the weights that were best by `checkpoint_metric`, and return it."""
        (metric,) = self.checkpoint_metric
        if metric in self.best_metric_dict:
            model.load(self._best_path(metric))
        elif self._offered:
            warnings.warn(
                f"{metric!r} never had a value, so the model keeps its last weights. "
                f"The metrics were {listing(sorted(self._offered))}.",
                stacklevel=2,
            )
        return model

    def _best_path(self, metric: str) -> Path:
        return Path(self.checkpoint_dir, f"best_model_{metric.replace('/', '_')}.pth")


def _modes(specifications: Sequence[str]) -> dict[str, str]:
    """Split each "metric:mode" at its last colon, since a slice task's name has one too."""
    modes = {}
    for specification in specifications:
        metric, colon, mode = specification.rpartition(":")
        if not colon:
            raise InputError(f"{specification!r} must be of the form 'metric_name:mode'.")
        if mode not in ("min", "max"):
            raise InputError(
                f"Unrecognized checkpoint metric mode in {specification!r}: use 'min' or 'max'."
            )
        if metric.count("/") < 3:
            raise InputError(
                f"checkpoint_metric must be formatted as 'task/dataset/split/metric:mode', "
                f"unlike {specification!r}."
            )
        modes[metric] = mode
    return modes
