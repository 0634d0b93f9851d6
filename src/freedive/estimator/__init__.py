"""The other name that QuantGov's manual uses for `ml`."""

from freedive.ml import __all__ as __all__
from freedive.ml import __dir__ as __dir__
from freedive.ml import __getattr__ as __getattr__
