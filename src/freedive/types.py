"""Type aliases for annotating labeling functions, mappers and settings."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

DataPoint: TypeAlias = Any
DataPoints: TypeAlias = Sequence[DataPoint]
Field: TypeAlias = Any
FieldMap: TypeAlias = Mapping[str, Field]
HashingFunction: TypeAlias = Callable[[Any], Hashable]
Config = NamedTuple
