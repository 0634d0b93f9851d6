from .fit import fit_sources as fit_sources
from .model import SourceModel as SourceModel
