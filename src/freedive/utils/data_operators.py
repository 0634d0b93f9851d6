"""The check of names, at Snorkel's path."""

from freedive.rules.naming import check_unique_names

__all__ = ["check_unique_names"]
