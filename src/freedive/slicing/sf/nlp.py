"""Slicing functions whose records carry a spaCy `Doc`."""

from freedive.labeling.lf.nlp import BaseNLPLabelingFunction, base_nlp_labeling_function


class NLPSlicingFunction(BaseNLPLabelingFunction):
    """A slicing function that finds the parsed text in `x.doc`. Each text is parsed once."""


class nlp_slicing_function(base_nlp_labeling_function):
    """Decorate a function to make it an `NLPSlicingFunction`."""

    _lf_cls = NLPSlicingFunction
