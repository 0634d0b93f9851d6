from .classifier import Classifier as Classifier
from .estimator import RuleClassifier as RuleClassifier
from .jobs import fit as fit
from .jobs import label as label
from .jobs import suggest as suggest
from .predicting import predict as predict
from .run import Run as Run
from .workspace import Workspace as Workspace
