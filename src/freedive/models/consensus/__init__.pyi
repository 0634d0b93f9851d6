from .model import ConsensusModel as ConsensusModel
from .scorer import Explanation as Explanation
