"""Count terms."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.features.spelling import tidy
from freedive.features.words import WORD_LETTER
from freedive.nlp.measure import Measure
from freedive.nlp.patterns import Pattern
from freedive.nlp.prose import count_sentences

TERM_PATTERN = r"\b(?P<match>{})\b"
CONDITIONALS = (
    *("if", "but", "except", "provided", "when", "where", "whenever", "unless"),
    *("notwithstanding", "in the event", "in no event"),
)


class OccurrenceCounter(Measure):
    """Count whole words and phrases, in any case. Each hit goes to one term: the first and longest.

    The options are `terms`; `total_label`, which adds their sum; `regex`, which makes the terms
    regular expressions; and `pattern`, a regular expression in which `{}` stands for a term.

    Examples
    --------
    >>> corpus = pl.DataFrame({"id": ["a"], "text": ["The EPA shall, but others shall not."]})
    >>> terms = ["shall", "shall not", "epa"]
    >>> OccurrenceCounter.table(corpus, terms=terms, total_label="all").rows()
    [('a', 1, 1, 1, 3)]
    """

    threads = True

    @classmethod
    def get_columns(cls, args: Mapping[str, Any]) -> tuple[str, ...]:
        total = args.get("total_label")
        return (*as_tuple(args["terms"]), *([] if total is None else [total]))

    @staticmethod
    def measure(
        texts: pl.Series,
        terms: Iterable[str],
        pattern: str | None = None,
        total_label: str | None = None,
        regex: bool = False,
    ) -> list[pl.Series]:
        terms = as_tuple(terms)
        rows, found = find_terms(texts, terms, pattern, regex)
        return tally(rows, found, None, (len(texts), len(terms)), total_label)


class ConditionalCounter(Measure):
    """Count "if", "unless", "in the event" and the other words that make a rule conditional.

    `case_sensitive` counts lower case only, as QuantGov does. `rate` adds the count per sentence.
    """

    threads = True

    @classmethod
    def get_columns(cls, args: Mapping[str, Any]) -> tuple[str, ...]:
        return ("conditionals", *(["conditionals_per_sentence"] if args.get("rate") else []))

    @staticmethod
    def measure(
        texts: pl.Series, case_sensitive: bool = False, rate: bool = False
    ) -> list[pl.Series]:
        phrases = "|".join(CONDITIONALS).replace(" ", r"\s+")
        cased = texts if case_sensitive else texts.str.to_lowercase()
        counts = cased.str.count_matches(rf"\b(?:{phrases})\b").cast(pl.Int64)
        return [counts, counts / count_sentences(texts)] if rate else [counts]


def find_terms(
    texts: pl.Series, terms: tuple[str, ...], pattern: str | None, regex: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the term of each hit, in reading order. No two hits overlap."""
    if not terms or not all(term.strip() for term in terms):
        raise InputError("Give one term or more, and none that is blank.")
    if regex or pattern not in (None, TERM_PATTERN):
        return _find_by_pattern(texts, terms, pattern, regex)
    hits = _matcher(terms).find(texts).sort("row", "start", "end", descending=[False, False, True])
    rows, found, starts, ends = hits.to_numpy().T
    starts, ends = (rows << 32) + starts, (rows << 32) + ends
    keep = np.append(True, starts[1:] >= np.maximum.accumulate(ends)[:-1])[: len(rows)]
    # A hit that overlaps only hits which were themselves dropped still counts.
    reach, clear_reach = 0, np.maximum.accumulate(ends * keep)
    for at in np.flatnonzero(starts >= clear_reach).tolist():
        if starts[at] >= reach:
            keep[at], reach = True, ends[at]
    return rows[keep], found[keep]


def tally(
    rows: np.ndarray,
    found: np.ndarray,
    weights: np.ndarray | None,
    shape: tuple[int, int],
    total_label: str | None,
) -> list[pl.Series]:
    """Add hits up into a column for each term, and one for their sum if it has a label."""
    cells = np.bincount(found * shape[0] + rows, weights, minlength=shape[0] * shape[1])
    counts = cells.astype(np.int64).reshape(shape[::-1])
    return [pl.Series(c) for c in (*counts, *([] if total_label is None else [counts.sum(axis=0)]))]


@lru_cache(maxsize=8)
def _matcher(terms: tuple[str, ...]) -> Any:
    from freedive.features.spelling import fold_case
    from freedive.rules.matcher import KeywordMatcher

    seen: dict[str, str] = {}
    for term, folded in zip(terms, fold_case(pl.Series(terms)), strict=True):
        if (key := " ".join(folded.split())) in seen:
            raise InputError(
                f"The terms {seen[key]!r} and {term!r} are the same. Give one of them."
            )
        seen[key] = term
    return KeywordMatcher(term.replace("*", r"\*") for term in terms)


def _find_by_pattern(
    texts: pl.Series, terms: tuple[str, ...], pattern: str | None, regex: bool
) -> tuple[np.ndarray, np.ndarray]:
    if pattern in (None, TERM_PATTERN):
        edge = f"(?:(?<!{WORD_LETTER})|(?!{WORD_LETTER}))"  # as a keyword has it
        pattern = edge + "{}" + edge
    elif "{}" not in pattern:
        raise InputError(f"The pattern {pattern!r} must hold {{}}, where the terms go.")
    if regex:
        spelt = [Pattern(term).text for term in terms]
    else:
        spelt = [re.escape(" ".join(term.split())) for term in tidy(pl.Series(terms))]
    order = sorted(range(len(terms)), key=lambda at: -len(terms[at]))
    either = "|".join(f"(?P<term{at}>{spelt[at]})" for at in order)
    parts = (part.replace("{{", "{").replace("}}", "}") for part in pattern.split("{}"))
    compiled = Pattern(f"(?:{either})".join(parts), ignore_case=True)
    hits = [
        (row, at)
        for row, text in enumerate(tidy(texts).str.replace_all(r"\s{2,}|[^\S ]", " "))
        for match in compiled.matches(text)
        for at in [at for at in order if match[f"term{at}"] is not None][:1]
    ]
    rows, found = np.array(hits, dtype=np.int64).reshape(-1, 2).T
    return rows, found
