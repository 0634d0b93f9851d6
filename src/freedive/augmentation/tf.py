"""Transformation functions: mappers that make a variant of a record."""

from freedive.map.core import BaseMapper, LambdaMapper, Mapper, lambda_mapper

BaseTransformationFunction = BaseMapper


class TransformationFunction(Mapper):
    """A `Mapper` that makes a variant of a record. `run` returns None where it has none."""


class LambdaTransformationFunction(LambdaMapper):
    """A transformation made from a function of a record."""


class transformation_function(lambda_mapper):
    """Decorate a function that changes a record and returns it, or returns None to pass.

    Examples
    --------
    >>> @transformation_function()
    ... def shout(x):
    ...     x["text"] = x["text"].upper()
    ...     return x
    >>> shout({"text": "hi"})
    {'text': 'HI'}
    """
