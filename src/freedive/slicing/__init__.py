"""Slices: named subsets of the data, to monitor or to train for."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
