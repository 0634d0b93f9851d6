"""Read JSON Lines, and JSON by turning it into that."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from freedive.classes import fold
from freedive.corpus.columns import matching
from freedive.corpus.decoding import file_encoding, line_blocks, open_text
from freedive.corpus.inference import merged_types
from freedive.corpus.limits import MAX_JSON_BYTES, MB
from freedive.corpus.sources import ROW, FileSource, Hints, batched, first_line
from freedive.errors import InputError, listing


class JsonFile(FileSource):
    """Objects with a key for each column. A row's number is its line, or its place in the list."""

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path)
        self.encoding = file_encoding(path, hints.encoding)
        self._verbatim = set(map(fold, (*(hints.ids or ["id"]), hints.text or "text")))
        self._records = None if self._has_lines() else self._load()
        self._rewritten: set[int] = set()
        found = [self._survey(number, *block) for number, block in enumerate(self._blocks())]
        self._types = merged_types(found)
        self._keys: dict[str, list[str]] = {}
        for key in self._types:
            same = [known for known in matching(key, self._keys) if fold(key) in self._verbatim]
            self._keys.setdefault(same[0] if same else key, []).append(key)
            if fold(key) in self._verbatim and not self._types[key].is_nested():
                self._types[key] = pl.String()
        self.schema = {name: self._types[name] for name in self._keys}
        if not self.schema:
            raise InputError(f"{path} is empty.")

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        for number, (first, block) in enumerate(self._blocks()):
            if number in self._rewritten:
                block = self._rewrite(first, block)
            lines = pl.Series([block]).str.split("\n")[0]
            rows = lines.str.contains(r"\S").arg_true() + first
            if rows.is_empty():
                continue
            types = {key: self._types[key] for name in columns for key in self._keys[name]}
            try:
                frame = pl.read_ndjson(block.encode(), schema=types)
            except pl.exceptions.PolarsError as error:
                raise self._unfit(error) from error
            at = {key: pl.nth(position) for position, key in enumerate(types)}
            named = (pl.coalesce(at[key] for key in self._keys[n]).alias(n) for n in columns)
            yield frame.select(rows.alias(ROW), *named)

    def _survey(self, number: int, first: int, block: str) -> dict[str, Any]:
        """Return a block's types, and note if Polars cannot read it as it was typed."""
        try:
            types = _infer(block)
            ids = [types[key] for key in types if fold(key) in self._verbatim]
            if all(kind.is_integer() or kind == pl.String for kind in ids):
                return types
        except pl.exceptions.PolarsError:
            pass
        self._rewritten.add(number)
        try:
            return _infer(self._rewrite(first, block))
        except pl.exceptions.PolarsError as error:
            raise self._unfit(error) from error

    def _unfit(self, error: Exception) -> InputError:
        return InputError(f"{self.path} has values that fit no column's type: {first_line(error)}")

    def _rewrite(self, first: int, block: str) -> str:
        lines = enumerate(block.split("\n"), first)
        return "\n".join(line.strip() and self._dump(self._parse(line, n), n) for n, line in lines)

    def _blocks(self) -> Iterator[tuple[int, str]]:
        """Yield blocks of lines, each with the number of its first line."""
        first = 1
        for block in self._records if self._records is not None else self._lines():
            yield first, block
            first += block.count("\n")

    def _lines(self) -> Iterator[str]:
        with open_text(self.path, self.encoding) as file:
            yield from line_blocks(file, self.path)

    def _has_lines(self) -> bool:
        """Tell by the content, since either suffix is put on either kind of file."""
        with open_text(self.path, self.encoding) as file:
            first, _, rest = file.read(MB).lstrip().partition("\n")
        if first.startswith("[") or first.strip() == "{":
            return False
        several = first.rstrip().endswith("}") and rest.lstrip().startswith("{")
        return several or not first or self.path.suffix.lower() != ".json"

    def _load(self) -> list[str]:
        if self.path.stat().st_size > MAX_JSON_BYTES:
            raise InputError(
                f"{self.path} is larger than {MAX_JSON_BYTES // MB} MB, the limit for JSON, which "
                "is read whole. Save it as JSON Lines, which has no limit."
            )
        with open_text(self.path, self.encoding) as file:
            records = _records(self._parse(file.read(), 1), self.path)
        lines = (self._dump(record, number) + "\n" for number, record in enumerate(records, 1))
        return ["".join(batch) for batch in batched(lines, len)]

    def _parse(self, text: str, line: int) -> Any:
        try:
            return DECODER.decode(text)
        except json.JSONDecodeError as error:
            where = f"{self.path}, line {line + error.lineno - 1}, column {error.colno}"
            raise InputError(f"{where} is not valid JSON: {error.msg}.") from error
        except (RecursionError, ValueError) as error:
            raise InputError(
                f"{self.place(line)} is too long a number or nests too deep."
            ) from error

    def _dump(self, record: Any, number: int) -> str:
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            raise InputError(f'{self.place(number)} is not an object such as {{"text": "..."}}.')
        for key, value in record.items():
            if isinstance(value, _Number) and fold(key) in self._verbatim:
                record[key] = value.typed
        return json.dumps(record)


class _Number(float):
    """A number that remembers how it was typed: the id 1.10 is not the id 1.1."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


DECODER = json.JSONDecoder(parse_float=_Number, parse_constant=lambda name: None, strict=False)


def _infer(block: str) -> dict[str, Any]:
    if not block.strip():
        return {}
    data = block.encode()
    types = dict(pl.scan_ndjson(data, infer_schema_length=None).collect_schema())
    # Where booleans and numbers mix, Polars infers a type that it then cannot read.
    if (b"true" not in data and b"false" not in data) or _readable(data, types):
        return types
    return {
        key: kind if _readable(data, {key: kind}) else pl.String() for key, kind in types.items()
    }


def _readable(data: bytes, types: dict[str, Any]) -> bool:
    try:
        pl.read_ndjson(data, schema=types)
    except pl.exceptions.PolarsError:
        return False
    return True


def _all_lists(values: list[Any], length: int) -> bool:
    return all(isinstance(value, list) and len(value) == length for value in values)


def _records(data: Any, path: Path) -> list[Any]:
    """Return the rows of a JSON value: a list, a list under one key, or pandas' layouts."""
    if not isinstance(data, dict):
        return data if isinstance(data, list) else [data]
    values = list(data.values())
    match data:
        case {"columns": [*names], "data": [*cells]} if _all_lists(cells, len(names)):
            return [dict(zip(map(str, names), row, strict=True)) for row in cells]
    tables = [k for k, v in data.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(tables) > 1:
        raise InputError(f"{path} holds several lists, {listing(tables)}. Save the one to read.")
    if tables and not matching("text", data):
        return data[tables[0]]
    if values and isinstance(values[0], list) and _all_lists(values, len(values[0])):
        return [dict(zip(data, row, strict=True)) for row in zip(*values, strict=True)]
    if not values or not all(isinstance(value, dict) for value in values):
        return [data]
    if all(key.isdigit() for key in values[0]) or matching("text", data):
        rows = dict.fromkeys(key for value in values for key in value)
        return [{name: column.get(row) for name, column in data.items()} for row in rows]
    return [{"id": key} | value for key, value in data.items()]
