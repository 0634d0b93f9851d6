from .core import encode_labels as encode_labels
from .core import filter_labels as filter_labels
from .core import preds_to_probs as preds_to_probs
from .core import probs_to_preds as probs_to_preds
from .core import to_int_label_array as to_int_label_array
