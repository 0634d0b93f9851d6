"""Rules that fire on whole words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from freedive.errors import InputError
from freedive.features.spelling import beyond_ascii, fold_case
from freedive.rules.base import TextRule
from freedive.rules.documents import Documents
from freedive.rules.hits import Hits

if TYPE_CHECKING:
    from freedive.rules.matcher import KeywordMatcher

MAX_CHARACTERS = 2_000_000  # in all the rules on one column


@dataclass(frozen=True)
class KeywordRule(TextRule):
    r"""Fires where any keyword stands as whole words, in any letter case.

    Parameters
    ----------
    name, label, negated : as for `Rule`
    keywords : sequence of str
        Words and phrases. A star at a word's end matches any ending, and `\*` is a star.
    column : str, optional
        The column to search, if not the text.

    Examples
    --------
    >>> promotion = KeywordRule("promotion", "spam", ["check out", "subscribe"])
    >>> promotion("Check  out my channel"), promotion("a checkout line")
    ('spam', -1)
    """

    keywords: Sequence[str]
    column: str | None = None
    # A rule saved in file format 1 has no stars, and matches Korean only between spaces.
    format1: bool = field(default=False, kw_only=True, compare=False, repr=False)

    @classmethod
    def hits(cls, rules: Sequence[Self], documents: Documents) -> Hits:
        """Find the keywords of all the rules on a column in one pass."""
        groups = defaultdict(list)
        for position, rule in enumerate(rules):
            groups[rule.column, rule.format1].append(position)
        parts = (
            _search([rules[j] for j in group], documents).moved(group) for group in groups.values()
        )
        return Hits.join(list(parts))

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


def _search(rules: Sequence[KeywordRule], documents: Documents) -> Hits:
    with rules[0]._blamed():
        matcher, owners = _matcher(tuple(rule.keywords for rule in rules), rules[0].format1)
        found = matcher.find(
            documents.derived(("folded", rules[0].format1), rules[0].column, matcher.pack)
        )
    rows, which = found["row"].to_numpy(), owners[found["keyword"].to_numpy()]
    if documents.places:
        texts, offsets = documents.tidied(rules[0].column), found["start", "end"].to_numpy()
        return Hits.of(rules, rows, which, _characters(texts, rows, offsets, rules[0].format1))
    pairs = pl.Series(rows * len(rules) + which).sort().unique().to_numpy()
    return Hits.of(rules, *np.divmod(pairs, len(rules)))


@lru_cache(maxsize=8)
def _matcher(
    groups: tuple[Sequence[str], ...], format1: bool
) -> "tuple[KeywordMatcher, np.ndarray]":
    """Return a matcher of all the groups' keywords, and each keyword's group."""
    from freedive.rules.matcher import KeywordMatcher  # it imports Numba

    keywords = [keyword for group in groups for keyword in group]
    if sum(map(len, keywords)) > MAX_CHARACTERS:
        raise InputError(f"The keywords pass the limit of {MAX_CHARACTERS:,} characters.")
    return KeywordMatcher(keywords, format1), np.arange(len(groups)).repeat(list(map(len, groups)))


def _characters(
    texts: pl.Series, rows: np.ndarray, offsets: np.ndarray, format1: bool
) -> np.ndarray:
    """Turn offsets in the bytes of folded texts into positions of characters in the texts."""
    wide, places = beyond_ascii(texts).to_numpy(), offsets.copy()
    if (shifted := np.isin(rows, wide)).any():
        characters = texts.gather(wide).str.split("").explode()
        distinct = characters.unique()
        widths = characters.replace_strict(distinct, fold_case(distinct, format1).str.len_bytes())
        before = np.r_[0, widths.cast(pl.Int64).cum_sum()]
        firsts = np.r_[0, texts.gather(wide).str.len_chars().cast(pl.Int64).cum_sum()]
        first = firsts[wide.searchsorted(rows[shifted]), None]
        places[shifted] = before.searchsorted(before[first] + offsets[shifted]) - first
    return places
