"""Labeling functions whose records carry a spaCy `Doc`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from freedive.errors import InputError, listing
from freedive.preprocess.core import BasePreprocessor
from freedive.preprocess.nlp import EN_CORE_WEB_SM, SpacyPreprocessor
from freedive.rules.functions.function import LabelingFunction, labeling_function
from freedive.types import HashingFunction


class SpacyPreprocessorParameters(NamedTuple):
    """The arguments of a `SpacyPreprocessor`, in order."""

    text_field: str
    doc_field: str
    language: str
    disable: list[str] | None
    pre: list[BasePreprocessor]
    memoize: bool
    memoize_key: HashingFunction | None
    gpu: bool


class SpacyPreprocessorConfig(NamedTuple):
    """A preprocessor, and the arguments that made it."""

    nlp: SpacyPreprocessor
    parameters: SpacyPreprocessorParameters


class BaseNLPLabelingFunction(LabelingFunction):
    """A function that shares one `SpacyPreprocessor` with all others of its class.

    Parameters
    ----------
    name, f, resources
        See `LabelingFunction`.
    pre, text_field, doc_field, language, disable, memoize, memoize_key, gpu
        See `SpacyPreprocessor`. They must be the same throughout a class; for a second pipeline,
        define a subclass.
    """

    _nlp_config: SpacyPreprocessorConfig

    def __init__(
        self,
        name: str,
        f: Callable[..., Any],
        resources: Mapping[str, Any] | None = None,
        pre: list[BasePreprocessor] | None = None,
        text_field: str = "text",
        doc_field: str = "doc",
        language: str = EN_CORE_WEB_SM,
        disable: list[str] | None = None,
        memoize: bool = True,
        memoize_key: HashingFunction | None = None,
        gpu: bool = False,
    ) -> None:
        wanted = SpacyPreprocessorParameters(
            text_field, doc_field, language, disable, pre or [], memoize, memoize_key, gpu
        )
        cls = type(self)
        if "_nlp_config" not in vars(cls):
            cls._nlp_config = SpacyPreprocessorConfig(cls._create_preprocessor(wanted), wanted)
        nlp, shared = cls._nlp_config
        if odd := [key for key in wanted._fields if getattr(wanted, key) != getattr(shared, key)]:
            raise InputError(
                f"Every {cls.__name__} shares one pipeline, and {name!r} asks for different "
                f"parameters: {listing(odd)}. For a second pipeline, define a subclass."
            )
        super().__init__(name, f, resources, [nlp])

    @classmethod
    def _create_preprocessor(cls, parameters: SpacyPreprocessorParameters) -> SpacyPreprocessor:
        return SpacyPreprocessor(*parameters)


class NLPLabelingFunction(BaseNLPLabelingFunction):
    """A labeling function that finds the parsed text in `x.doc`. Each text is parsed once."""


class base_nlp_labeling_function(labeling_function):
    """A decorator that takes the parameters of `BaseNLPLabelingFunction`."""

    def __init__(
        self,
        name: str | None = None,
        resources: Mapping[str, Any] | None = None,
        pre: list[BasePreprocessor] | None = None,
        text_field: str = "text",
        doc_field: str = "doc",
        language: str = EN_CORE_WEB_SM,
        disable: list[str] | None = None,
        memoize: bool = True,
        memoize_key: HashingFunction | None = None,
        gpu: bool = False,
    ) -> None:
        super().__init__(name, resources, pre)
        self._options = (text_field, doc_field, language, disable, memoize, memoize_key, gpu)

    def __call__(self, f: Callable[..., Any]) -> LabelingFunction:
        if self._lf_cls is LabelingFunction:
            raise NotImplementedError(f"{type(self).__name__} must set _lf_cls.")
        return super().__call__(f)


class nlp_labeling_function(base_nlp_labeling_function):
    """Decorate a function to make it an `NLPLabelingFunction`."""

    _lf_cls = NLPLabelingFunction
