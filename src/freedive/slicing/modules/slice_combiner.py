"""The module that mixes the slices' experts. Needs the `torch` extra."""

from freedive.slicing.aware.combiner import SliceCombinerModule

__all__ = ["SliceCombinerModule"]
