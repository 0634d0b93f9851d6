from .convert import as_votes as as_votes
from .core import Votes as Votes
from .outcomes import Outcomes as Outcomes
