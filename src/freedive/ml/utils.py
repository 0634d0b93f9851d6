"""`load_models`, under the name where QuantGov keeps it."""

from freedive.ml.candidates import load_models

__all__ = ["load_models"]
