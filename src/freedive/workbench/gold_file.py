"""Write each answer to the user's gold file at once, and keep the rest of that file."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from freedive.corpus import read_table, unescape, write_csv
from freedive.corpus.columns import matching
from freedive.errors import InputError, listing
from freedive.pipeline.known import LABEL_COLUMNS, PICKED
from freedive.report.review import id_cells
from freedive.storage import atomic_file


class GoldLabel(NamedTuple):
    """A gold label as the file spells it, and how its document was picked."""

    label: str
    picked: str


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Return what changes whenever a file is saved."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


class GoldFile:
    """A CSV file of labels, which need not exist yet. `keys` are the corpus's id columns."""

    def __init__(self, path: Path, keys: Sequence[str], encoding: str | None) -> None:
        if path.suffix.lower() != ".csv":
            raise InputError(
                f"The workbench writes its answers to --gold, so {str(path)!r} must be a CSV file."
            )
        self.path, self._keys, self._encoding = path, list(keys), encoding
        self._stamp: object = ()

    def labels(self) -> dict[str, GoldLabel]:
        """Return the labels as the file has them now, by `id_cells`."""
        if (now := stamp(self.path)) != self._stamp:
            self._adopt(self._read(), now)
        return self._labels

    def set(
        self, ids: pl.DataFrame, label: str | None, picked: str, drawn: Collection[str]
    ) -> None:
        """Give the document with these ids a label, or none. Mark the keys in `drawn` as random."""
        self.labels()
        table, keys = self._table, id_cells(self._table[self._ids])
        own = keys == id_cells(ids).item()
        if label is None:
            table = table.filter(~own)
        else:
            how = (
                pl.when(own)
                .then(pl.lit(picked))
                .when(keys.is_in(list(drawn)))
                .then(pl.lit("random"))
            )
            table = table.with_columns(
                pl.when(own).then(pl.lit(label)).otherwise(table[self._label]).alias(self._label),
                how.otherwise(table[self._picked]).alias(self._picked),
            )
            if not own.any():
                row = dict(
                    zip(
                        [*self._ids, self._label, self._picked],
                        [*ids.row(0), label, picked],
                        strict=True,
                    )
                )
                table = pl.concat([table, pl.DataFrame([row])], how="diagonal")
        with atomic_file(self.path) as scratch, scratch.open("wb") as file:
            write_csv(table, file)
        self._adopt(table, stamp(self.path))

    def _read(self) -> pl.DataFrame:
        if not (self.path.exists() and self.path.stat().st_size):
            return pl.DataFrame(schema=dict.fromkeys([*self._keys, "label"], pl.String))
        table = read_table(self.path, encoding=self._encoding, ids=self._keys)
        names = unescape(pl.Series(table.columns))
        return pl.DataFrame(
            [unescape(column).alias(name) for name, column in zip(names, table, strict=True)]
        )

    def _adopt(self, table: pl.DataFrame, now: object) -> None:
        """Find the columns as `--gold` does. Without `picked`, every row was drawn at random."""
        columns = table.columns
        first = matching(self._keys[0], columns) or matching("id", columns)
        ids = first[:1] + [found for key in self._keys[1:] for found in matching(key, columns)[:1]]
        picked = [*matching(PICKED, columns), PICKED][0]
        others = [column for column in columns if column not in (*ids, picked)]
        named = [column for name in ("gold", *LABEL_COLUMNS) for column in matching(name, others)]
        if len(ids) < len(self._keys) or not (named or len(others) == 1):
            raise InputError(
                f"To take answers, {self.path} needs the columns {listing([*self._keys, 'label'])}."
            )
        if picked not in columns:
            table = table.with_columns(pl.repeat("random", table.height, eager=True).alias(picked))
        self._ids, self._label, self._picked = ids, (named or others)[0], picked
        rows = zip(
            id_cells(table[ids]), table[self._label], table[picked].fill_null(""), strict=True
        )
        self._labels = {
            key: GoldLabel(x.strip(), how.strip().lower())
            for key, x, how in rows
            if x and x.strip() not in ("", "-1")
        }
        self._table, self._stamp = table, now
