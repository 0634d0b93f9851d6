"""The base of the rules that are plain data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import polars as pl

from freedive.corpus.columns import find_column, matching
from freedive.errors import InputError, RowError
from freedive.rules.documents import Documents
from freedive.rules.hits import Hits


@dataclass(frozen=True)
class Rule:
    """A rule that is plain data, so that it runs on whole columns and is saved with a model.

    A kind of rule is a subclass with one method, `hits`. A subclass with a `__call__` of its own
    works as a labeling function does.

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

    @classmethod
    def hits(cls, rules: Sequence[Self], documents: Documents) -> Hits:
        """Return where some rules of this kind fire. They come together, to share one pass."""
        raise TypeError("Use KeywordRule, RegexRule or WhereRule, or give a subclass `hits`.")

    def __call__(self, record: Any) -> int | str:
        """Return the label if the rule fires on one record, else -1. Its text is `text`."""
        return self.label if len(self.hits([self], Documents([record])).rows) else -1

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"A rule's name must be some text, not {self.name!r}.")
        named = isinstance(self.label, str) and self.label.strip()
        if not (named or (isinstance(self.label, Integral) and self.label >= 0)):
            raise InputError(f"Rule {self.name!r}: {self.label!r} is not a class name or number.")
        with self._blamed():
            if not isinstance(getattr(self, "column", None), str | None):
                raise InputError("column must be a column's name.")
            self._check()

    def _check(self) -> None:
        """Refuse the fields that a subclass adds, if they are wrong."""

    def _reads(self, text: str, available: list[str]) -> list[str]:
        """Return the columns that the rule may read, so that no others need be loaded."""
        return available

    @contextmanager
    def _blamed(self, first_row: int = 0) -> Iterator[None]:
        """Put the rule's name before an error."""
        try:
            yield
        except RowError as error:
            raise RowError(first_row + error.row, f"Rule {self.name!r}: {error.problem}") from error
        except (InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).split("\n\n")[0].replace("regex error: ", "")
            raise InputError(f"Rule {self.name!r}: {cause}") from error


class TextRule(Rule):
    """A rule that searches one column of texts, and so has places. None is the documents' own."""

    column: str | None

    def searches(self, text: str) -> bool:
        """Say whether the rule searches the documents' own texts, which have this name."""
        return self.column is None or bool(matching(self.column, [text]))

    def _reads(self, text: str, available: list[str]) -> list[str]:
        with self._blamed():
            return [find_column(self.column or text, available, "the corpus")]
