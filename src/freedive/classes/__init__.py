"""Classes and labels: their names, their numbers, and the blanks that stand for none."""

from freedive.classes.choosing import probs_to_preds
from freedive.classes.columns import (
    ABSTAIN,
    as_array,
    as_column,
    check_same_length,
    factorize,
    is_blank,
    is_known,
    is_missing,
)
from freedive.classes.encoding import check_classes, class_numbers, encode_labels, read_classes
from freedive.classes.names import Classes, fold, number_in

__all__ = [
    "ABSTAIN",
    "Classes",
    "as_array",
    "as_column",
    "check_classes",
    "check_same_length",
    "class_numbers",
    "encode_labels",
    "factorize",
    "fold",
    "is_blank",
    "is_known",
    "is_missing",
    "number_in",
    "probs_to_preds",
    "read_classes",
]
