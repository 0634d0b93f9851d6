"""Multi-task classifiers and their trainer, on PyTorch. Needs the `torch` extra."""

import lazy_loader

from freedive.errors import require

require("torch", "torch")
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
