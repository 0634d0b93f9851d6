"""Labeling functions whose Spark rows carry a spaCy `Doc`."""

from freedive.labeling.lf.nlp import (
    BaseNLPLabelingFunction,
    SpacyPreprocessorParameters,
    base_nlp_labeling_function,
)
from freedive.preprocess.nlp import SpacyPreprocessor
from freedive.preprocess.spark import make_spark_preprocessor


class SparkNLPLabelingFunction(BaseNLPLabelingFunction):
    """An `NLPLabelingFunction` for Spark's rows."""

    @classmethod
    def _create_preprocessor(cls, parameters: SpacyPreprocessorParameters) -> SpacyPreprocessor:
        return make_spark_preprocessor(super()._create_preprocessor(parameters))


class spark_nlp_labeling_function(base_nlp_labeling_function):
    """Decorate a function to make it a `SparkNLPLabelingFunction`."""

    _lf_cls = SparkNLPLabelingFunction
