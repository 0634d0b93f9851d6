"""QuantGov's older spelling of `freedive.corpus`."""

from freedive.corpus import *  # noqa: F403
