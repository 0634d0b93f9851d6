from .descriptions import Descriptions as Descriptions
from .model import ConsensusModel as ConsensusModel
from .scorer import Explanation as Explanation
