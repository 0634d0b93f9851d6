"""The label models' base class, at Snorkel's path."""

from freedive.models.base import BaseLabeler

__all__ = ["BaseLabeler"]
