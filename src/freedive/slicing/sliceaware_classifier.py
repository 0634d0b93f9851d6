"""The slice-aware classifier. Needs the `torch` extra."""

from freedive.slicing.aware.classifier import SliceAwareClassifier

__all__ = ["SliceAwareClassifier"]
