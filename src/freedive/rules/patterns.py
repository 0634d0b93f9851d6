"""Rules that fire on a regular expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from freedive.errors import InputError
from freedive.features.spelling import tidy
from freedive.rules.base import TextRule
from freedive.rules.documents import Documents
from freedive.rules.hits import Hits

_FENCE = "\uffff"  # not a character, so it can be put round matches


@dataclass(frozen=True)
class RegexRule(TextRule):
    """Fires where a regular expression matches anywhere. Its time is linear in the text.

    Parameters
    ----------
    name, label, negated : as for `Rule`
    regex : str
        In the syntax of Rust's regex, which has no look-around and no back-references.
    column : str, optional
        The column to search, if not the text.

    Examples
    --------
    >>> RegexRule("link", 1, r"https?://")("see http://example.com")
    1
    """

    regex: str
    column: str | None = None

    @classmethod
    def hits(cls, rules: Sequence[Self], documents: Documents) -> Hits:
        """Search for each pattern in turn. An empty match has no place."""
        rows, places = [], []
        for rule in rules:
            with rule._blamed():
                texts, pattern = documents.tidied(rule.column), tidy(pl.Series([rule.regex])).item()
                fired = texts.str.contains(pattern).arg_true().to_numpy()
            if documents.places:
                counts, found = _places(texts.gather(fired), pattern)
                fired = fired.repeat(counts)
                places.append(found)
            rows.append(fired)
        return Hits.each(rules, rows, np.concatenate(places) if places else None)

    def _check(self) -> None:
        if not isinstance(self.regex, str) or not self.regex:
            raise InputError(f"regex must be some text, not {self.regex!r}.")
        pl.Series([""]).str.contains(tidy(pl.Series([self.regex])).item())


def _places(texts: pl.Series, pattern: str) -> tuple[np.ndarray, np.ndarray]:
    """Return how many matches each text has, and the start and end of each."""
    fenced = texts.str.replace_all(_FENCE, "\ufffd").str.replace_all(pattern, f"{_FENCE}$0{_FENCE}")
    pieces = fenced.str.replace_all(2 * _FENCE, "").str.split(_FENCE)
    ends = pieces.list.eval(pl.element().str.len_chars().cum_sum().head(pl.len() - 1))
    places = ends.explode().drop_nulls().cast(pl.Int64).to_numpy()
    return pieces.list.len().to_numpy() // 2, places.reshape(-1, 2)
