"""The whole job as functions: documents and rules in, labels and a classifier out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
