"""PyTorch's states and the trainer's settings, as the plain data that `storage` saves."""

import os
from typing import Any

import numpy as np
import torch


def to_plain(value: Any) -> Any:
    """Turn tensors into arrays, named tuples into dicts and paths into strings, at any depth."""
    if isinstance(value, torch.Tensor):
        # NumPy has no bfloat16. float32 holds it exactly, and loading casts it back.
        return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    return value


def to_tensors(value: Any) -> Any:
    """Turn the arrays in nested dicts into tensors."""
    if isinstance(value, dict):
        return {key: to_tensors(item) for key, item in value.items()}
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value
