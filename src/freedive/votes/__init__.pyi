from .convert import as_votes as as_votes
from .core import Votes as Votes
from .labels import class_numbers as class_numbers
from .outcomes import Outcomes as Outcomes
