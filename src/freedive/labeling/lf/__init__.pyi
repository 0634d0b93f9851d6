from .core import LabelingFunction as LabelingFunction
from .core import labeling_function as labeling_function
