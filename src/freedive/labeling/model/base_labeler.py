"""The base class of the label models, at Snorkel's path."""

from freedive.models.base import BaseLabeler

__all__ = ["BaseLabeler"]
