"""Labeling functions: rules written in Python."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from freedive.errors import InputError
from freedive.rules.functions.records import run_chain
from freedive.rules.naming import check_decorator_name

if TYPE_CHECKING:
    from freedive.rules import Documents, Hits

LOST_RECORD = "A preprocessor returned None, where it must return the record."


class LabelingFunction:
    """A named function that votes on one record.

    Parameters
    ----------
    name : str
    f : function of a record
        It returns a class number or a class name, or None or -1 to abstain.
    resources : dict, optional
        Keyword arguments for `f`.
    pre : list of preprocessors, optional
        The record goes through these first.

    Examples
    --------
    >>> def mentions(x, word):
    ...     return "spam" if word in x["text"] else None
    >>> LabelingFunction("free", mentions, {"word": "free"})({"text": "free money"})
    'spam'
    """

    def __init__(
        self,
        name: str,
        f: Callable[..., Any],
        resources: Mapping[str, Any] | None = None,
        pre: list[Any] | None = None,
    ) -> None:
        self.name = name
        self._f = f
        self._resources = resources or {}
        self._pre = pre or []

    @classmethod
    def hits(cls, rules: Sequence[Any], documents: "Documents") -> "Hits":
        """Call some functions on each document."""
        from freedive.rules.functions.calling import call_functions

        return call_functions(rules, documents)

    def __call__(self, x: Any) -> Any:
        """Return the function's answer for one record."""
        if self._pre and (x := run_chain(self._pre, x)) is None:
            raise InputError(LOST_RECORD)
        return self._f(x, **self._resources) if self._resources else self._f(x)

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.name}, Preprocessors: {self._pre}"


class labeling_function:
    """Decorate a function to make it a `LabelingFunction`, by default of the function's name.

    Examples
    --------
    >>> @labeling_function()
    ... def link(x):
    ...     return 1 if "http" in x["text"] else -1
    >>> link({"text": "hello"})
    -1
    """

    _lf_cls: type[LabelingFunction] = LabelingFunction

    def __init__(
        self,
        name: str | None = None,
        resources: Mapping[str, Any] | None = None,
        pre: list[Any] | None = None,
    ) -> None:
        check_decorator_name(self, name)
        self.name, self.resources, self.pre = name, resources, pre
        self._options: tuple = ()

    def __call__(self, f: Callable[..., Any]) -> LabelingFunction:
        return self._lf_cls(self.name or f.__name__, f, self.resources, self.pre, *self._options)
