"""Short quotations of documents, with the words that rules matched."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from freedive.rules import Documents, find_hits

Part = str | tuple[str, list[int]]  # plain text, or a match and the positions of its rules
Match = tuple[int, int, int]  # start and end, and the rule's position

MAX_SEARCHED = 50_000  # characters of a document
MAX_MATCHES = 40  # in a document; each rule's first comes before any rule's second
CONTEXT = 60  # characters on each side of a match
GAP = " … "


def excerpts(texts: pl.Series, rules: Mapping[int, Any], sizes: np.ndarray) -> list[list[Part]]:
    """Quote about `sizes` bytes of each tidy text: its start, and the first match of each rule."""
    heads = texts.str.head(MAX_SEARCHED)
    lengths = (
        sizes * (heads.str.len_chars() / heads.str.len_bytes()).fill_nan(1).to_numpy()
    ).astype(int)
    found = _places(heads, rules)
    first = pl.struct("row", "rule").is_first_distinct()
    found = found.filter(first | (pl.col("end") <= pl.lit(pl.Series(lengths)).gather("row")))
    found = (
        found.with_columns(first=first)
        .filter((~pl.col("first")).rank("ordinal").over("row") <= MAX_MATCHES)
        .drop("first")
    )
    matches: list[list[Match]] = [[] for _ in range(len(texts))]
    for row, start, end, rule in found.iter_rows():
        matches[row].append((start, end, rule))
    return [_quote(*one) for one in zip(heads, matches, lengths.tolist(), strict=True)]


def snippet(text: str, rule: Any) -> str:
    """Quote a rule's first match in a text, with a few words on each side, on one line."""
    _, start, end, _ = _places(pl.Series([text]), {0: rule}).row(0)
    start = _word_start(text, start - CONTEXT * 2 // 3, start)
    end = _word_end(text, end + CONTEXT * 2 // 3)
    return "..." * (start > 0) + " ".join(text[start:end].split()) + "..." * (end < len(text))


def _places(texts: pl.Series, rules: Mapping[int, Any]) -> pl.DataFrame:
    """Ask the rules where their hits stand, and put those in reading order."""
    name = texts.name or "text"
    hits = find_hits(list(rules.values()), Documents(texts.to_frame(name), name, places=True))
    start, end = np.empty((2, 0), np.int64) if hits.places is None else hits.places.T
    columns = {"row": hits.rows, "start": start, "end": end, "rule": hits.moved(list(rules)).rules}
    return pl.DataFrame(columns).sort("row", "start", -pl.col("end"), "rule")


def _quote(content: str, matches: list[Match], size: int) -> list[Part]:
    late = sum(end > size for _, end, _ in matches)
    head = size if len(content) <= size else max(size - 3 * CONTEXT * late, size // 3)
    parts: list[Part] = []
    at, shown_to = 0, _word_end(content, head)
    for start, end, rules in _stretches([(a, min(b, a + size), j) for a, b, j in matches]):
        if end > shown_to:
            if start - CONTEXT > shown_to:
                parts.append(content[at:shown_to] + GAP)
                at = _word_start(content, start - CONTEXT, start)
            shown_to = _word_end(content, end + CONTEXT)
        parts += content[at:start], (content[start:end], rules)
        at = end
    parts.append(content[at:shown_to] + GAP.rstrip() * (shown_to < len(content)))
    return [part for part in parts if part]


def _stretches(matches: list[Match]) -> list[tuple[int, int, list[int]]]:
    """Cut matches, which are in order, where they overlap. Give each piece all its rules."""
    if all(one[1] <= other[0] for one, other in pairwise(matches)):
        return [(start, end, [rule]) for start, end, rule in matches]
    cuts = pairwise(sorted({at for match in matches for at in match[:2]}))
    found = [(a, b, sorted({j for start, end, j in matches if start <= a < end})) for a, b in cuts]
    return [stretch for stretch in found if stretch[2]]


def _word_start(content: str, at: int, before: int) -> int:
    return 0 if at <= 0 else content.find(" ", at, before) + 1 or at


def _word_end(content: str, at: int) -> int:
    if at + 20 >= len(content):
        return len(content)
    space = content.find(" ", at, at + 20)
    return at if space < 0 else space
