"""Preprocessors: mappers under the name that labeling functions know them by."""

from freedive.map.core import BaseMapper, LambdaMapper, Mapper, lambda_mapper

BasePreprocessor = BaseMapper


class Preprocessor(Mapper):
    """A `Mapper` that prepares records. An applier runs it once a row, however many use it."""


class LambdaPreprocessor(LambdaMapper):
    """A preprocessor made from a function of a record."""


class preprocessor(lambda_mapper):
    """Decorate a function to make it a preprocessor. The parameters are `BaseMapper`'s.

    Examples
    --------
    >>> @preprocessor(memoize=True)
    ... def split(x):
    ...     x["words"] = x["text"].split()
    ...     return x
    >>> split({"text": "a b"})
    {'text': 'a b', 'words': ['a', 'b']}
    """
