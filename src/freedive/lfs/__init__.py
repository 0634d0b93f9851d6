"""Functions of a whole frame, and the monopolar matrices that they make, as in flippers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
