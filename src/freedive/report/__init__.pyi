from .page import render as render
from .scored import Fit as Fit
from .scored import Scored as Scored
from .scored import is_known as is_known
from .summary import summarize as summarize
from .tally import Tally as Tally
from .terminal import as_text as as_text
