"""`LabelModel` and its settings, at Snorkel's path."""

from freedive.models.label_model import LabelModel
from freedive.models.moments.training import LabelModelConfig, TrainConfig

__all__ = ["LabelModel", "LabelModelConfig", "TrainConfig"]
