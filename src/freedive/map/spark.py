"""Mappers for Spark's rows. Needs the `spark` extra."""

from typing import Any, TypeVar

from freedive.errors import require
from freedive.map.core import Mapper
from freedive.types import FieldMap

sql = require("pyspark.sql", "spark")

AnyMapper = TypeVar("AnyMapper", bound=Mapper)


def make_spark_mapper(mapper: AnyMapper) -> AnyMapper:
    """Make `mapper` build a new Spark `Row`, since one cannot be changed, and return it.

    Examples
    --------
    >>> class Count(Mapper):
    ...     def run(self, text):
    ...         return {"words": len(text.split())}
    >>> make_spark_mapper(Count("count"))(sql.Row(text="two words"))
    Row(text='two words', words=2)
    """
    mapper._update_fields = _with_fields  # type: ignore[method-assign]
    return mapper


def _with_fields(x: Any, mapped_fields: FieldMap) -> Any:
    return sql.Row(**{**x.asDict(), **mapped_fields})
