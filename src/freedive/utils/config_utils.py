"""Changing nested settings."""

from collections.abc import Mapping
from typing import Any, TypeVar

from freedive.errors import InputError, did_you_mean, listing

Settings = TypeVar("Settings", bound=Any)


def merge_config(config: Settings, config_updates: Mapping[str, Any]) -> Settings:
    """Return a named tuple with some fields changed. A dict changes a nested tuple's fields.

    Examples
    --------
    >>> from collections import namedtuple
    >>> Fit, Step = namedtuple("Fit", "epochs step"), namedtuple("Step", "rate decay")
    >>> merge_config(Fit(3, Step(0.1, 0)), {"step": {"rate": 0.5}})
    Fit(epochs=3, step=Step(rate=0.5, decay=0))
    """
    changes = {}
    for name, value in config_updates.items():
        if name not in config._fields:
            raise InputError(
                f"{type(config).__name__} has no setting {name!r}, only {listing(config._fields)}."
                + did_you_mean(name, config._fields)
            )
        current = getattr(config, name)
        is_nested = isinstance(value, Mapping) and hasattr(current, "_fields")
        changes[name] = merge_config(current, value) if is_nested else value
    return config._replace(**changes)
