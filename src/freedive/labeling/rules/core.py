"""The three declarative rules, and the one function that fires them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from freedive.corpus.columns import find_column
from freedive.errors import InputError
from freedive.features.spelling import tidy
from freedive.labeling.rules import conditions

if TYPE_CHECKING:
    from freedive.labeling.rules.keywords import KeywordMatcher

MAX_KEYWORD_CHARACTERS = 2_000_000  # in all the rules on one column


@dataclass(frozen=True)
class Rule:
    """A rule that is plain data, so that it runs on whole columns and is saved with a model.

    A subclass with a `__call__` of its own works as a labeling function does.

    Parameters
    ----------
    name : str
    label : int or str
        The class that it votes for, by name or by position.
    negated : bool
        Whether it votes "not this class".
    """

    name: str
    label: int | str
    _: KW_ONLY
    negated: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"A rule's name must be some text, not {self.name!r}.")
        named = isinstance(self.label, str) and self.label.strip()
        if not (named or (isinstance(self.label, Integral) and self.label >= 0)):
            raise InputError(f"Rule {self.name!r}: {self.label!r} is not a class name or number.")
        with _blaming(self):
            if not isinstance(getattr(self, "column", None), str | None):
                raise InputError("column must be a column's name.")
            self._check()

    def __call__(self, record: Any) -> int | str:
        """Return the label if the rule fires on one record, else -1. Its text is `text`."""
        record = record_cells(record, "text")
        cells = {c: [record[c]] for c in needed_columns([self], "text", record)}
        frame = pl.DataFrame(cells or {"text": [""]})
        return self.label if len(fire([self], frame, "text", record)[0]) else -1

    def _check(self) -> None:
        if type(self).__call__ is Rule.__call__:
            raise TypeError("Use KeywordRule, RegexRule or WhereRule, or give a subclass __call__.")


@dataclass(frozen=True)
class KeywordRule(Rule):
    """Fires where any keyword stands as whole words, in any letter case.

    Examples
    --------
    >>> promotion = KeywordRule("promotion", "spam", ["check out", "subscribe"])
    >>> promotion("Check  out my channel"), promotion("a checkout line")
    ('spam', -1)
    """

    keywords: Sequence[str]
    column: str | None = None

    def _check(self) -> None:
        if not isinstance(self.keywords, Iterable) or isinstance(self.keywords, Mapping):
            raise InputError('keywords must be a list, such as ["free", "check out"].')
        keywords = (self.keywords,) if isinstance(self.keywords, str) else tuple(self.keywords)
        if not keywords:
            raise InputError("there are no keywords.")
        for keyword in keywords:
            if not isinstance(keyword, str) or not keyword.strip():
                raise InputError(f"a keyword must be some text in quotes, not {keyword!r}.")
        object.__setattr__(self, "keywords", keywords)


@dataclass(frozen=True)
class RegexRule(Rule):
    """Fires where a regular expression matches anywhere. Its time is linear in the text.

    Examples
    --------
    >>> RegexRule("link", 1, r"https?://")("see http://example.com")
    1
    """

    regex: str
    column: str | None = None

    def _check(self) -> None:
        if not isinstance(self.regex, str) or not self.regex:
            raise InputError(f"regex must be some text, not {self.regex!r}.")
        _search(pl.Series([""]), self.regex)


@dataclass(frozen=True)
class WhereRule(Rule):
    """Fires where an SQL condition on the document's columns is true.

    Examples
    --------
    >>> WhereRule("angry", "negative", "stars IN (1, 2)")({"stars": 2})
    'negative'
    """

    where: str

    def _check(self) -> None:
        if not isinstance(self.where, str):
            raise InputError(f"where must be an SQL condition in quotes, not {self.where!r}.")
        conditions.check(self.where)


def is_declarative(rule: object) -> bool:
    """Say whether a rule is plain data. A subclass is code, and is called as a function is."""
    return type(rule) in (KeywordRule, RegexRule, WhereRule)


def record_cells(record: Any, text: str) -> Mapping:
    """Return one record's cells by their columns' names. A string is the column `text`."""
    if isinstance(record, str):
        return {text: record}
    if isinstance(record, dict):
        return record
    for method in ("to_dict", "_asdict", "asDict"):
        if hasattr(record, method):
            return getattr(record, method)()
    return record if isinstance(record, Mapping) else vars(record)


def needed_columns(rules: Iterable[Rule], text: str, available: Iterable[str]) -> list[str]:
    """Return the available columns that the rules read. `text` is the default column."""
    available = [column for column in available if isinstance(column, str)]
    needed: list[str] = []
    for rule in rules:
        with _blaming(rule):
            if isinstance(rule, WhereRule):
                needed += conditions.columns(rule.where, available).values()
            else:
                needed.append(_column(rule, text, available))
    return list(dict.fromkeys(needed))


def fire(
    rules: Sequence[Rule], frame: pl.DataFrame, text: str, available: Iterable[str] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the rule's position for each time that a rule fires, once a row.

    `available` names the columns for errors, where `frame` holds only some of them.
    """
    pairs = [np.empty(0, np.int64)]  # row * rules + position
    keyword_rules: dict[str, dict[int, KeywordRule]] = defaultdict(dict)
    tidied: dict[str, pl.Series] = {}
    for position, rule in enumerate(rules):
        with _blaming(rule):
            if isinstance(rule, KeywordRule):
                keyword_rules[_column(rule, text, frame.columns)][position] = rule
                continue
            if isinstance(rule, WhereRule):
                fired = conditions.evaluate(rule.where, frame, available or frame.columns)
            elif isinstance(rule, RegexRule):
                if (column := _column(rule, text, frame.columns)) not in tidied:
                    tidied[column] = tidy(frame[column])
                fired = _search(tidied[column], rule.regex)
            else:
                raise InputError("a subclass of Rule needs a __call__ of its own.")
            pairs.append(fired.arg_true().to_numpy().astype(np.int64) * len(rules) + position)
    for column, group in keyword_rules.items():
        matcher = _matcher(tuple(rule.keywords for rule in group.values()))
        owners = np.repeat(list(group), [len(rule.keywords) for rule in group.values()])
        with _blaming(next(iter(group.values()))):
            hits = matcher.find(frame[column])
        found = pl.Series(hits["row"].to_numpy() * len(rules) + owners[hits["keyword"].to_numpy()])
        pairs.append(found.sort().unique().to_numpy())
    return np.divmod(np.concatenate(pairs), max(len(rules), 1))


@lru_cache(maxsize=8)
def _matcher(groups: tuple[Sequence[str], ...]) -> "KeywordMatcher":
    from freedive.labeling.rules.keywords import KeywordMatcher  # it imports Numba

    keywords = [keyword for group in groups for keyword in group]
    if sum(map(len, keywords)) > MAX_KEYWORD_CHARACTERS:
        raise InputError(f"The keywords pass the limit of {MAX_KEYWORD_CHARACTERS:,} characters.")
    return KeywordMatcher(keywords)


def _column(rule: Rule, text: str, available: Iterable[str]) -> str:
    return find_column(getattr(rule, "column", None) or text, available, "the corpus")


def _search(texts: pl.Series, regex: str) -> pl.Series:
    return texts.str.contains(tidy(pl.Series([regex])).item())


@contextmanager
def _blaming(rule: Rule) -> Iterator[None]:
    """Put the rule's name before an error."""
    try:
        yield
    except (InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).split("\n\n")[0].replace("regex error: ", "")
        raise InputError(f"Rule {rule.name!r}: {cause}") from error
