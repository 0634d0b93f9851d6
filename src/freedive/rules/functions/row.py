"""The light record that a function gets for each row of a frame."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat
from types import FunctionType
from typing import Any

import numpy as np

from freedive.errors import did_you_mean, listing


class Origin:
    """What the rows that were built together share."""

    def __init__(self, is_pandas: bool) -> None:
        self.is_pandas = is_pandas
        self.written = False
        self.moulds: dict[tuple, tuple[np.ndarray, Any]] = {}


class _unless_field:
    """A property that gives way to a field of its name, as it has no `__set__`."""

    def __init__(self, read: Callable[[Any], Any]) -> None:
        self.read = read

    def __get__(self, row: Any, kind: type) -> Any:
        return self if row is None else self.read(row)


class Row:
    """A frame's row that answers `x.text` and `x["text"]`, with each column's own type.

    It stands in for a pandas Series, which takes tens of times longer to build and to read. A real
    Series is built only when a function uses one of its other methods or operators. A field
    hides a method of the same name.
    """

    __slots__ = ("__dict__", "_label", "_origin", "_series")
    _label: Hashable
    _origin: Origin
    _series: Any
    __hash__ = None  # type: ignore[assignment]

    name = _unless_field(lambda row: row._label)
    loc = _unless_field(lambda row: _Indexer("loc", row))
    iloc = _unless_field(lambda row: _Indexer("iloc", row))
    at = _unless_field(lambda row: _Indexer("at", row))
    iat = _unless_field(lambda row: _Indexer("iat", row))

    def __getitem__(self, key: Any) -> Any:
        try:
            return self.__dict__[key]
        except (KeyError, TypeError):
            if isinstance(key, str):
                raise KeyError(key) from None
        return to_series(self)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is str or (isinstance(key, Hashable) and not isinstance(key, slice)):
            self.__setattr__(key, value, field=True)
        else:
            _change(self, lambda series: series.__setitem__(key, value))

    def __setattr__(self, name: Any, value: Any, field: bool = False) -> None:
        fields = self.__dict__
        if name == "name" and not field and name not in fields:
            _set_label(self, value)
        else:
            fields[name] = value
        self._origin.written = True
        _set_series(self, None)

    def __delitem__(self, name: Any) -> None:
        del self.__dict__[name]
        self._origin.written = True
        _set_series(self, None)

    __delattr__ = __delitem__

    def __getattr__(self, name: str) -> Any:
        if name in Row.__slots__ or name.startswith("__"):
            raise AttributeError(name)
        if self._origin.is_pandas or not name.startswith("_"):
            series = to_series(self)
            member = getattr(type(series), name, None)
            if type(member) is FunctionType:
                return partial(_call, self, name)
            if member is not None or name in vars(series):
                return getattr(series, name)
        fields = self.__dict__
        raise AttributeError(
            f"The row has no field {name!r}; it has {listing(fields)}."
            + did_you_mean(name, map(str, fields))
        )

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Let a pandas frame's row pass `isinstance(x, pandas.Series)`, as functions expect."""
        if not self._origin.is_pandas:
            return Row
        import pandas as pd

        return pd.Series

    def __contains__(self, key: Hashable) -> bool:
        return key in self.__dict__

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__dict__.values())

    def __len__(self) -> int:
        return len(self.__dict__)

    def __reduce_ex__(self, protocol: Any) -> tuple:
        return new_row, (dict(self.__dict__), self._label, Origin(self._origin.is_pandas))

    def get(self, key: Any, default: Any = None) -> Any:
        return self.__dict__.get(key, default)

    def items(self) -> Iterator[tuple[Hashable, Any]]:
        return iter(list(self.__dict__.items()))

    def to_dict(self, **options: Any) -> dict:
        return to_series(self).to_dict(**options) if options else dict(self.__dict__)

    def copy(self, deep: bool = True) -> "Row":
        return new_row(dict(self.__dict__), self._label, self._origin)


_set_fields, _set_label, _set_origin, _set_series = (
    Row.__dict__[slot].__set__ for slot in Row.__slots__
)


def new_row(fields: dict, label: Hashable, origin: Origin) -> Row:
    """Build one row, which takes `fields` as its own."""
    row = Row()
    _set_fields(row, fields)
    _set_label(row, label)
    _set_origin(row, origin)
    _set_series(row, None)
    return row


def new_rows(
    columns: dict[Hashable, list], labels: Sequence[Hashable], origin: Origin
) -> list[Row]:
    """Build a row for each label. Every loop here runs in C."""
    rows = [Row() for _ in labels]
    fields: list[Any] = list(map(vars, rows))
    for name, cells in columns.items():
        _exhaust(map(dict.__setitem__, fields, repeat(name), cells))
    _exhaust(map(_set_label, rows, labels))
    _exhaust(map(_set_origin, rows, repeat(origin)))
    _exhaust(map(_set_series, rows, repeat(None)))
    return rows


def _exhaust(calls: Iterable) -> None:
    deque(calls, maxlen=0)


def from_series(series: Any) -> Row:
    """Return a pandas Series as a row."""
    return new_row(_fields_of(series), series.name, Origin(is_pandas=True))


def to_series(row: Row) -> Any:
    """Return a row as a pandas Series of objects, which is kept until the row changes."""
    if row._series is None:
        # Refilling a Series and copying it is quicker than building one.
        names, moulds = tuple(fields := vars(row)), row._origin.moulds
        if names not in moulds:
            import pandas as pd

            cells = np.empty(len(names), object)
            moulds[names] = cells, pd.Series(cells, list(names), object, copy=False)
        cells, mould = moulds[names]
        cells[:] = np.fromiter(fields.values(), object, len(names))
        series = mould.copy()
        series.name = row._label
        _set_series(row, series)
    return row._series


def _fields_of(series: Any) -> dict:
    return dict(zip(series.index.tolist(), series.tolist(), strict=True))


def _change(row: Row, action: Callable[[Any], Any]) -> Any:
    """Do something that changes a Series in place, and keep the changes in the row."""
    series = to_series(row).copy()
    result = action(series)
    vars(row).clear()
    vars(row).update(_fields_of(series))
    _set_label(row, series.name)
    _set_series(row, None)
    row._origin.written = True
    return result


def _call(row: Row, name: str, /, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("inplace") or name in ("pop", "update"):
        return _change(row, lambda series: getattr(series, name)(*args, **kwargs))
    if args:
        args = tuple(to_series(arg) if type(arg) is Row else arg for arg in args)
    return getattr(to_series(row), name)(*args, **kwargs)


class _Indexer:
    """Answers `x.loc[key]` and its kin; for one cell, without a Series."""

    __slots__ = ("name", "row")

    def __init__(self, name: str, row: Row) -> None:
        self.row, self.name = row, name

    def __getitem__(self, key: Any) -> Any:
        if self.name[0] == "i":
            if type(key) is int:
                return [*self.row.__dict__.values()][key]
        elif type(key) is str:
            return self.row.__dict__[key]
        return getattr(to_series(self.row), self.name)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        _change(self.row, lambda series: getattr(series, self.name).__setitem__(key, value))


def _delegate(name: str) -> None:
    """Python looks operators up on the class, so `__getattr__` never sees them."""
    setattr(Row, name, lambda row, *args, **kwargs: _call(row, name, *args, **kwargs))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"):
    _delegate(f"__{_name}__")
    _delegate(f"__r{_name}__")
for _name in ("and", "or", "xor", "rand", "ror", "rxor", "neg", "abs", "invert", "round"):
    _delegate(f"__{_name}__")
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "array", "repr"):
    _delegate(f"__{_name}__")
