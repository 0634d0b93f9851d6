"""SQL conditions, held to what one document can answer.

A condition travels in model files, so it must not be able to read files, as a subquery can. Nor
may it look at other rows, since its answer would change with the chunk that a document is in.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate, count
from operator import or_
from typing import Self

import polars as pl

from freedive.corpus.columns import find_column, matching
from freedive.errors import InputError, listing
from freedive.features.spelling import tidy
from freedive.rules import cells, operands
from freedive.rules.base import Rule
from freedive.rules.documents import Documents
from freedive.rules.hits import Hits

MAX_TOKENS = 2_000

_TOKEN = re.compile(r"""(?<![\w&])'(?:[^']|'')*'|"[^"]*"|\w+|--|/\*|\S""")
_SYMBOLS = set("()[],.:+-*/%<>=!~|^&")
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
            with rule._blamed(documents.first_row):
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
    named = _columns(condition, documents.columns)
    kinds = operands.uses(_TOKEN.findall(condition), named)
    table: dict[str, pl.Series] = {" row": pl.int_range(len(documents), eager=True)}
    unknown, positions = set(), count()

    def rewrite(token: re.Match[str]) -> str:
        """Point a column's name at its cells as they are read there. Values get texts' spelling."""
        if (at := next(positions)) not in kinds:
            return _tidy_value(token[0]) if token[0][0] == "'" else token[0]
        column = documents.column(named[token[0].strip('"')])
        if (name := f"{column.name} as {kinds[at]}".replace('"', "")) not in table:
            table[name] = _READERS[kinds[at]](column) if cells.is_plain(column) else column
            unknown.update([name] * (kinds[at] == operands.UNKNOWN and cells.is_plain(column)))
        return f'"{name}"'

    sql = _TOKEN.sub(rewrite, condition)
    if not unknown or not re.search("[<>=]", sql):
        return _run(sql, table, documents)
    # Columns that are compared with each other are numbers in the rows where all of them are.
    numbers = {name: cells.numbers(table[name]) for name in unknown}
    is_text = reduce(or_, (table[n].is_not_null() & numbers[n].is_null() for n in unknown))
    try:
        as_numbers = _run(sql, table | numbers, documents)
    except pl.exceptions.PolarsError:  # they are compared with a function's text
        return _run(sql, table, documents)
    if not is_text.any():
        return as_numbers
    return _run(sql, table, documents).zip_with(is_text, as_numbers)


def _run(sql: str, table: dict[str, pl.Series], documents: Documents) -> pl.Series:
    try:
        found = pl.DataFrame(table).sql(f'SELECT " row", ({sql}) AS " fired" FROM self')[" fired"]
    except pl.exceptions.ColumnNotFoundError as error:
        cause = re.split("[;\n]", str(error))[0]
        known = listing(documents.all_columns or documents.columns)
        raise InputError(
            f"{cause}. The columns are {known}; text goes in single quotes."
        ) from error
    if found.dtype != pl.Boolean:
        raise InputError(f"the condition must be true or false, and it gives {found.dtype}.")
    return found


def _tidy_cells(column: pl.Series) -> pl.Series:
    texts = cells.as_text(column)
    return tidy(texts).zip_with(texts.is_not_null(), texts)


_READERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    operands.NUMBER: cells.as_number,
    operands.LONG_NUMBER: partial(cells.as_number, kind=pl.Int128),
    operands.DATE: cells.as_date,
    operands.TRUTH: cells.as_truth,
    operands.TEXT: _tidy_cells,
    operands.UNKNOWN: _tidy_cells,
}


def _tidy_value(quoted: str) -> str:
    value = tidy(pl.Series([quoted[1:-1].replace("''", "'")])).item()
    return "'" + value.replace("'", "''") + "'"
