"""QuantGov's older spelling of `freedive.corpus`."""

from freedive import corpus
from freedive.corpus import *  # noqa: F403

__all__ = corpus.__all__
