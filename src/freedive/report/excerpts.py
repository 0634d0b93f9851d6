"""Short quotations of documents, with the words that rules matched."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from freedive.corpus.columns import matching
from freedive.features.spelling import tidy
from freedive.labeling.rules import KeywordMatcher, KeywordRule, RegexRule, Rule
from freedive.labeling.rules.keywords import fold

Part = str | tuple[str, int]  # plain text, or a match and its rule's position
Match = tuple[int, int, int]  # start and end in bytes, and the rule's position

MAX_SEARCHED = 12_000  # characters of a document
MAX_MATCHES = 30  # in a document
CONTEXT = 60  # bytes on each side of a match
GAP = " … "
_FENCE = "\uffff"  # not a character, so it can be put round matches


def excerpts(
    texts: pl.Series, rules: Mapping[int, Rule], fired: Mapping[int, np.ndarray], sizes: np.ndarray
) -> list[list[Part]]:
    """Quote about `sizes` bytes of each tidy text: its start, and the first match of each rule.

    `fired` gives the rows on which each of the rules fired.
    """
    heads = texts.str.head(MAX_SEARCHED)
    found = pl.concat([_keyword_matches(heads, rules, fired), *_regex_matches(heads, rules, fired)])
    found = found.sort("row", "start", -pl.col("end"), "rule")
    first = pl.struct("row", "rule").is_first_distinct()
    found = found.filter(first | (pl.col("end") <= pl.lit(pl.Series(sizes)).gather("row")))
    found = found.filter(pl.int_range(pl.len()).over("row") < MAX_MATCHES)
    matches: list[list[Match]] = [[] for _ in range(len(texts))]
    for row, start, end, rule in found.iter_rows():
        matches[row].append((start, end, rule))
    contents = heads.cast(pl.Binary).to_list()
    return [_quote(*one) for one in zip(contents, matches, sizes.tolist(), strict=True)]


def snippets(texts: pl.Series, rule: KeywordRule) -> tuple[str, ...]:
    """Quote a rule's first match in each text, with a few words on each side, on one line."""
    hits = _keyword_matches(texts, {0: rule}, {0: np.arange(len(texts))})
    quoted = []
    for row, start, end, _ in hits.unique("row", keep="first", maintain_order=True).iter_rows():
        content = texts[row].encode()
        start = _word_start(content, start - CONTEXT * 2 // 3, start)
        end = _word_end(content, end + CONTEXT * 2 // 3)
        words = " ".join(content[start:end].decode(errors="ignore").split())
        quoted.append("..." * (start > 0) + words + "..." * (end < len(content)))
    return tuple(quoted)


def reads_text(rule: object, texts: pl.Series) -> bool:
    """Say whether a rule reads these texts, and not another column."""
    column = getattr(rule, "column", None)
    return column is None or bool(matching(column, [texts.name]))


def _quote(content: bytes, matches: list[Match], size: int) -> list[Part]:
    def text(start: int, end: int) -> str:
        return content[start:end].decode(errors="ignore")  # a cut may split a character

    late = sum(end > size for _, end, _ in matches)
    head = size if len(content) <= size else max(size - 3 * CONTEXT * late, size // 3)
    parts: list[Part] = []
    at, shown_to, spare = 0, _word_end(content, head), size - head + CONTEXT
    for start, end, rule in matches:
        if start < at:
            continue  # inside the match before it
        end = min(end, start + size)
        if end > shown_to:
            if spare <= 0:
                break
            spare -= 2 * CONTEXT + end - start
            if start - CONTEXT > shown_to:
                parts.append(text(at, shown_to) + GAP)
                at = _word_start(content, start - CONTEXT, start)
            shown_to = _word_end(content, end + CONTEXT)
        parts += text(at, start), (text(start, end), rule)
        at = end
    parts.append(text(at, shown_to) + GAP.rstrip() * (shown_to < len(content)))
    return [part for part in parts if part]


def _word_start(content: bytes, at: int, before: int) -> int:
    return 0 if at <= 0 else content.find(b" ", at, before) + 1 or at


def _word_end(content: bytes, at: int) -> int:
    if at + 20 >= len(content):
        return len(content)
    space = content.find(b" ", at, at + 20)
    return at if space < 0 else space


def _keyword_matches(
    texts: pl.Series, rules: Mapping[int, Rule], fired: Mapping[int, np.ndarray]
) -> pl.DataFrame:
    words = {j: rule.keywords for j, rule in rules.items() if isinstance(rule, KeywordRule)}
    if not words:
        return _matches([], [], [], [])
    rows = np.unique(np.concatenate([fired[j] for j in words]))
    texts = texts.gather(rows)
    hits = KeywordMatcher(word for group in words.values() for word in group).find(texts)
    row, keyword, *offsets = hits.to_numpy().T
    owners = np.repeat(list(words), [len(group) for group in words.values()])
    start, end = _unfolded(texts, row, np.array(offsets))
    return _matches(rows[row], start, end, owners[keyword])


def _unfolded(texts: pl.Series, rows: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Turn offsets in folded texts into offsets in the texts: folding resizes a few characters."""
    joined = texts.str.join()
    content = np.frombuffer(joined.cast(pl.Binary).item(), np.uint8)
    wide = joined.str.extract_all(r"[^\x00-\x7f]").explode().drop_nulls()
    distinct = wide.unique()
    lost = distinct.str.len_bytes().cast(int) - fold(distinct).str.len_bytes()
    if not lost.ne(0).any():
        return offsets
    places = np.flatnonzero(content >= 0xC0)  # where the wide characters start
    before = np.r_[0, wide.replace_strict(distinct, lost).cum_sum()]
    origins = np.r_[0, texts.str.len_bytes().cum_sum()][rows]
    folded = offsets + origins - before[places.searchsorted(origins)]
    return folded + before[(places - before[:-1]).searchsorted(folded)] - origins


def _regex_matches(
    texts: pl.Series, rules: Mapping[int, Rule], fired: Mapping[int, np.ndarray]
) -> Iterator[pl.DataFrame]:
    for j, rule in rules.items():
        if not isinstance(rule, RegexRule):
            continue
        own = texts.gather(fired[j]).str.replace_all(_FENCE, "\ufffd", literal=True)
        fenced = own.str.replace_all(tidy(pl.Series([rule.regex])).item(), f"{_FENCE}$0{_FENCE}")
        fenced = fenced.str.replace_all(2 * _FENCE, "", literal=True)  # empty matches
        pieces = fenced.str.split(_FENCE).list.head(2 * MAX_MATCHES + 1)
        row = np.repeat(fired[j], pieces.list.len().to_numpy() // 2)
        ends = pieces.list.eval(pl.element().str.len_bytes().cum_sum().head(pl.len() - 1))
        start, end = ends.explode().drop_nulls().to_numpy().reshape(-1, 2).T
        yield _matches(row, start, end, np.full(len(row), j))


def _matches(*columns: object) -> pl.DataFrame:
    named = zip(("row", "start", "end", "rule"), columns, strict=True)
    return pl.DataFrame({name: np.asarray(column, np.int64) for name, column in named})
