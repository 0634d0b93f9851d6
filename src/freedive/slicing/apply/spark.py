"""Applying slicing functions on Spark. Needs the `spark` extra."""

from freedive.labeling.apply.spark import SparkLFApplier
from freedive.slicing.apply.core import BaseSFApplier


class SparkSFApplier(BaseSFApplier, SparkLFApplier):
    """Apply slicing functions to an RDD or a Spark frame."""
