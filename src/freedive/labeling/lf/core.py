"""Labeling functions, at Snorkel's path."""

from freedive.rules import LabelingFunction, labeling_function

__all__ = ["LabelingFunction", "labeling_function"]
