from .classifier import Classifier as Classifier
from .fitting import fit as fit
from .jobs import label as label
from .jobs import predict as predict
from .jobs import write_labels as write_labels
from .jobs import write_predictions as write_predictions
from .run import Run as Run
from .suggestions import suggest as suggest
