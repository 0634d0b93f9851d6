from .fit import Weighing as Weighing
from .fit import weigh_sources as weigh_sources
from .model import SourceModel as SourceModel
