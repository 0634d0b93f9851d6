"""Mappers, which turn a record into a changed copy of it."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from types import SimpleNamespace
from typing import Any

from freedive.errors import InputError
from freedive.map.memo import Effect, content_key
from freedive.map.memo import get_hashable as get_hashable
from freedive.map.memo import is_hashable as is_hashable
from freedive.rules.functions.batch import Batch, Failure, call_each
from freedive.rules.functions.records import fields_of, isolated, run_chain
from freedive.rules.functions.row import Row, from_series, to_series
from freedive.rules.naming import check_decorator_name
from freedive.types import DataPoint, FieldMap, HashingFunction
from freedive.workers.frames import is_from

MapFunction = Callable[[DataPoint], DataPoint | None]


def get_parameters(
    f: Callable[..., Any], allow_args: bool = False, allow_kwargs: bool = False
) -> list[str]:
    """Return the names of a function's positional parameters, with a method's `self`."""
    spec = inspect.getfullargspec(f)
    for star, name, allowed in (("*", spec.varargs, allow_args), ("**", spec.varkw, allow_kwargs)):
        if name and not allowed:
            raise InputError(f"{f.__name__} takes {star}{name}, so its fields cannot be told.")
    return spec.args


class BaseMapper:
    """What all mappers do: copy the record, run earlier mappers, and remember results.

    Parameters
    ----------
    name : str
    pre : list of mappers
        These run first. If one returns None, so does this mapper.
    memoize : bool
        Whether to remember the result for each record, until `reset_cache`.
    memoize_key : function of a record, optional
        Records with equal keys get the same changes, and keep their other fields. By default,
        the key is the record's whole content.
    """

    def __init__(
        self,
        name: str,
        pre: list["BaseMapper"],
        memoize: bool,
        memoize_key: HashingFunction | None = None,
    ) -> None:
        self.name = name
        self.memoize = memoize
        self._pre = list(pre)
        self._memoize_key = memoize_key
        self.reset_cache()

    def reset_cache(self) -> None:
        """Forget the remembered results."""
        self._cache: dict[Hashable, Effect] = {}

    def __call__(self, x: DataPoint) -> DataPoint | None:
        """Return the mapped record, or None if the mapper does not apply. `x` is not changed."""
        kind = type(x)
        if kind is not Row and kind is not SimpleNamespace and is_from(x, "pandas", "Series"):
            return self._map_series(x)
        if not self.memoize:
            return self._compute(x)
        key = self._key(x)
        if (effect := self._cache.get(key)) is None:
            effect = self._cache[key] = Effect.between(x, self._compute(x))
        return effect.replay(x, private=True)

    def map_batch(self, batch: Batch) -> Batch:
        """Map many records, as calling the mapper on each would."""
        if type(self).__call__ is not BaseMapper.__call__:
            return batch.map(self)
        if not self.memoize:
            ready = batch.after(self._pre)
            return ready.replace(self._generate_many(ready.copies(), batch.keep_going))
        keys = call_each(self._key, batch.records, batch.keep_going)
        failures: dict[Hashable, Failure] = {key: key for key in keys if type(key) is Failure}
        unknown: dict[Hashable, int] = {}
        for position, key in enumerate(keys):
            if key not in self._cache and key not in failures:
                unknown.setdefault(key, position)
        for key, result in self._compute_some(batch, unknown).items():
            if type(result) is Failure:
                failures[key] = result
            else:
                self._cache[key] = Effect.between(batch.records[unknown[key]], result)
        return batch.replace(
            [
                failures[key] if failures and key in failures else self._cache[key].replay(record)
                for key, record in zip(keys, batch.records, strict=True)
            ]
        )

    def _compute(self, x: DataPoint) -> DataPoint | None:
        if self._pre and (x := run_chain(self._pre, x)) is None:
            return None
        return self._generate_mapped_data_point(isolated(x))

    def _compute_some(self, batch: Batch, positions: dict[Hashable, int]) -> dict[Hashable, Any]:
        if not positions:
            return {}
        ready = batch.after(self._pre)
        found = ready.by_place(ready.records)
        results = {key: found[batch.places[position]] for key, position in positions.items()}
        usable = [key for key, x in results.items() if x is not None and type(x) is not Failure]
        mapped = self._generate_many([isolated(results[key]) for key in usable], batch.keep_going)
        return results | dict(zip(usable, mapped, strict=True))

    def _map_series(self, series: Any) -> DataPoint | None:
        """Go through a row, as a Series would take `x.new = 1` for an attribute and lose it."""
        result = BaseMapper.__call__(self, from_series(series))
        if result is None or type(result) is not Row:
            return result
        return to_series(result) if series.dtype == object else to_series(result).infer_objects()

    def _key(self, x: DataPoint) -> Hashable:
        if self._memoize_key is None:
            return content_key(x)
        key = self._memoize_key(x)
        hash(key)
        # Changes cannot be replayed on a record such as a tuple, so only its equal may share them.
        return (key, content_key(x)) if isinstance(x, tuple) else (key, fields_of(x) is None)

    def _generate_mapped_data_point(self, x: DataPoint) -> DataPoint | None:
        """Map a record that may be changed in place."""
        raise NotImplementedError

    def _generate_many(self, records: list, keep_going: bool) -> list:
        return call_each(self._generate_mapped_data_point, records, keep_going)

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.name}, Pre: {self._pre}"


class Mapper(BaseMapper):
    """A mapper whose `run` method takes fields and returns new ones.

    Parameters
    ----------
    field_names : dict of `run`'s parameter to the record's field, optional
        By default, each parameter gets the field of its own name.
    mapped_field_names : dict of a key of `run`'s result to the field to set, optional
        By default, every key is set under its own name.
    name, pre, memoize, memoize_key
        See `BaseMapper`.

    Examples
    --------
    >>> class Count(Mapper):
    ...     def run(self, text):
    ...         return {"words": len(text.split())}
    >>> Count("count")(SimpleNamespace(text="two words"))
    namespace(text='two words', words=2)
    """

    def __init__(
        self,
        name: str,
        field_names: Mapping[str, str] | None = None,
        mapped_field_names: Mapping[str, str] | None = None,
        pre: list[BaseMapper] | None = None,
        memoize: bool = False,
        memoize_key: HashingFunction | None = None,
    ) -> None:
        if field_names is None:
            field_names = {parameter: parameter for parameter in get_parameters(self.run)[1:]}
        self.field_names = field_names
        self.mapped_field_names = mapped_field_names
        super().__init__(name, pre or [], memoize, memoize_key)

    def run(self, **kwargs: Any) -> FieldMap | None:
        """Return the new fields, or None if the mapper does not apply. Subclasses define it."""
        raise NotImplementedError

    def _generate_mapped_data_point(self, x: DataPoint) -> DataPoint | None:
        return self._store(x, self.run(**self._read(x)))

    def _read(self, x: DataPoint) -> dict[str, Any]:
        if type(x) is not Row and isinstance(x, dict):
            return {parameter: x[field] for parameter, field in self.field_names.items()}
        return {parameter: getattr(x, field) for parameter, field in self.field_names.items()}

    def _store(self, x: DataPoint, results: FieldMap | None) -> DataPoint | None:
        if results is None:
            return None
        if self.mapped_field_names is not None:
            results = {field: results[key] for key, field in self.mapped_field_names.items()}
        return self._update_fields(x, results)

    def _update_fields(self, x: DataPoint, mapped_fields: FieldMap) -> DataPoint:
        by_key = type(x) is Row or isinstance(x, dict)
        for field, value in mapped_fields.items():
            if by_key:
                x[field] = value
            else:
                setattr(x, field, value)
        return x


class LambdaMapper(BaseMapper):
    """A mapper made from a function `f` of a record, which gets a copy that it may change."""

    def __init__(
        self,
        name: str,
        f: MapFunction,
        pre: list[BaseMapper] | None = None,
        memoize: bool = False,
        memoize_key: HashingFunction | None = None,
    ) -> None:
        self._f = f
        super().__init__(name, pre or [], memoize, memoize_key)

    def _generate_mapped_data_point(self, x: DataPoint) -> DataPoint | None:
        result = self._f(x)
        # A Series method's result becomes a row again, so that later mappers can add fields.
        if type(x) is Row and type(result) is not Row and is_from(result, "pandas", "Series"):
            return from_series(result)
        return result


class lambda_mapper:
    """Decorate a function to make it a `LambdaMapper`, by default of the function's name.

    Examples
    --------
    >>> @lambda_mapper()
    ... def shout(x):
    ...     x.text = x.text.upper()
    ...     return x
    >>> shout(SimpleNamespace(text="hi"))
    namespace(text='HI')
    """

    def __init__(
        self,
        name: str | None = None,
        pre: list[BaseMapper] | None = None,
        memoize: bool = False,
        memoize_key: HashingFunction | None = None,
    ) -> None:
        check_decorator_name(self, name)
        self.name, self.pre, self.memoize, self.memoize_key = name, pre, memoize, memoize_key

    def __call__(self, f: MapFunction) -> LambdaMapper:
        return LambdaMapper(self.name or f.__name__, f, self.pre, self.memoize, self.memoize_key)
