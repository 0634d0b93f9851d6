"""Slice-based learning (Chen et al. 2019): the parts of slicing that need the `torch` extra."""

from freedive.errors import require

require("torch", "torch")
