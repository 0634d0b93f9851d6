"""Slicing functions."""

from freedive.rules.functions.function import LabelingFunction, labeling_function


class SlicingFunction(LabelingFunction):
    """A named function that says whether a record is in a slice.

    True or a positive number means that it is; False, 0, -1 or None, that it is not. The
    parameters are `LabelingFunction`'s.
    """


class slicing_function(labeling_function):
    """Decorate a function to make it a `SlicingFunction`, by default of the function's name.

    Examples
    --------
    >>> @slicing_function()
    ... def short(x):
    ...     return len(x["text"]) < 5
    >>> short({"text": "hi"})
    True
    """

    _lf_cls = SlicingFunction
