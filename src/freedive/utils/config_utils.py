"""Changing nested settings, at Snorkel's path."""

from freedive.models.moments.config import merge_config

__all__ = ["merge_config"]
