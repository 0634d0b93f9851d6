from .base import BaseLabeler as BaseLabeler
from .consensus import ConsensusModel as ConsensusModel
