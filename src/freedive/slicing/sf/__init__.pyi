from .core import SlicingFunction as SlicingFunction
from .core import slicing_function as slicing_function
