from .lf.core import LabelingFunction as LabelingFunction
from .lf.core import labeling_function as labeling_function
