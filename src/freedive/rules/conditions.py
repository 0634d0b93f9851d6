"""SQL conditions, held to what one document can answer.

A condition travels in model files, so it must not be able to read files, as a subquery can. Nor
may it look at other rows, since its answer would change with the chunk that a document is in.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import polars as pl

from freedive.corpus.columns import find_column, matching
from freedive.errors import InputError, listing
from freedive.features.spelling import tidy
from freedive.rules.base import Rule
from freedive.rules.documents import Documents
from freedive.rules.hits import Hits

MAX_TOKENS = 2_000

_TOKEN = re.compile(r"""(?<![\w&])'(?:[^']|'')*'|"[^"]*"|\w+|--|/\*|\S""")
_SYMBOLS = set("()[],.:+-*/%<>=!~|^&")
_DATE = r"\d{4}-\d\d-\d\d"
_BETWEEN = re.compile(rf"(?i)[<>=!]|between|not|'{_DATE}.*|and")
_OTHER_ROWS = re.compile(
    r"select|over|values|table|with|read_\w+|array_agg|string_agg|avg|corr|count|covar\w*|first\w*|"
    r"lag|last\w*|lead|max|median|min|quantile\w*|\w*rank|row_number|stde?dev\w*|sum|var\w*|columns",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class WhereRule(Rule):
    """Fires where an SQL condition on the document's columns is true.

    Parameters
    ----------
    name, label, negated : as for `Rule`
    where : str
        A Polars SQL expression about one document.

    Examples
    --------
    >>> WhereRule("angry", "negative", "stars IN (1, 2)")({"stars": 2})
    'negative'
    """

    where: str

    @classmethod
    def hits(cls, rules: Sequence[Self], documents: Documents) -> Hits:
        """Evaluate each condition in turn."""
        rows = []
        for rule in rules:
            with rule._blamed():
                rows.append(_evaluate(rule.where, documents).arg_true().to_numpy())
        return Hits.each(rules, rows)

    def _reads(self, text: str, available: list[str]) -> list[str]:
        with self._blamed():
            return list(_columns(self.where, available).values())

    def _check(self) -> None:
        if not isinstance(self.where, str):
            raise InputError(f"where must be an SQL condition in quotes, not {self.where!r}.")
        _check(self.where)


def _check(condition: str) -> None:
    """Raise an error unless the text is one SQL expression about one row."""
    tokens = _TOKEN.findall(condition)
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"the condition passes the limit of {MAX_TOKENS:,} words and symbols.")
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if not (token in _SYMBOLS or re.fullmatch(r"""\w+|['"].*['"]""", token, re.DOTALL)):
            raise InputError(f"the condition cannot have {token!r} outside quotes.")
        if _OTHER_ROWS.fullmatch(token) and (following == "(" or token.lower() == "select"):
            raise InputError(f"a condition is about one document, so it cannot use {token}.")
    depths = [0, *accumulate((token == "(") - (token == ")") for token in tokens)]
    if min(depths) < 0 or depths[-1]:
        raise InputError("the condition's parentheses do not pair up.")
    with suppress(pl.exceptions.ColumnNotFoundError):  # some operators ask for the columns' types
        pl.sql_expr(condition)


def _columns(condition: str, available: Iterable[str]) -> dict[str, str]:
    """Map each name in a condition that stands for one of the available columns to that column."""
    tokens, available = _TOKEN.findall(condition), list(available)
    names = [
        token.strip('"')
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if token[0] == '"' or (token.isidentifier() and following != "(")
    ]
    return {n: find_column(n, available, "the corpus") for n in names if matching(n, available)}


def _evaluate(condition: str, documents: Documents) -> pl.Series:
    """Return the condition's truth for each row."""
    series = [
        documents.column(c).alias(n) for n, c in _columns(condition, documents.columns).items()
    ]
    series = [tidy(s).zip_with(s.is_not_null(), s) if s.dtype == pl.String else s for s in series]
    table = pl.DataFrame([pl.int_range(len(documents), eager=True).alias(" row"), *series])
    _check_dates(condition, table)
    # Quoted values get the spelling that the texts get.
    sql = _TOKEN.sub(lambda m: _tidy_value(m[0]) if m[0][0] == "'" else m[0], condition)
    try:
        found = table.sql(f'SELECT " row", ({sql}) AS " fired" FROM self')[" fired"]
    except pl.exceptions.ColumnNotFoundError as error:
        cause = re.split("[;\n]", str(error))[0]
        known = listing(documents.all_columns or documents.columns)
        raise InputError(
            f"{cause}. The columns are {known}; text goes in single quotes."
        ) from error
    if found.dtype != pl.Boolean:
        raise InputError(f"the condition must be true or false, and it gives {found.dtype}.")
    return found


def _check_dates(condition: str, table: pl.DataFrame) -> None:
    """Refuse to compare a date with texts that do not sort as dates, such as 25/01/2023."""
    tokens = _TOKEN.findall(condition)
    for at in (at for at, token in enumerate(tokens) if re.match(f"'{_DATE}", token)):
        # The column is the nearest name on the operator's side, past any other bound.
        after = tokens[at + 1 :]
        side = after if after[:1] and after[0] in "<>=!" else tokens[:at][::-1]
        name = next((token for token in side if not _BETWEEN.fullmatch(token)), "").strip('"')
        if table.schema.get(name) != pl.String:
            continue
        cells = table[name].str.strip_chars()
        odd = cells.filter(cells.str.contains(r"\d") & ~cells.str.contains(f"^{_DATE}"))
        if len(odd):
            raise InputError(
                f"{name!r} holds {odd[0]!r:.40}, which cannot be compared with {tokens[at]}. Write "
                f"its dates in that way, or say how to read them: STRPTIME(\"{name}\", '%d/%m/%Y')."
            )


def _tidy_value(quoted: str) -> str:
    value = tidy(pl.Series([quoted[1:-1].replace("''", "'")])).item()
    return "'" + value.replace("'", "''") + "'"
