"""Votes from a long table, with one line per vote, as crowd platforms export them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from freedive.classes import as_array, check_classes, factorize, read_classes
from freedive.errors import InputError, listing
from freedive.votes.confidence import as_numbers, weigh
from freedive.votes.core import Votes, offsets
from freedive.votes.outcomes import Outcomes

# A row number beyond both of these is far more likely an id, and would cost memory for nothing.
MAX_ROW, MAX_ROWS_PER_LINE = 10_000_000, 1_000


def is_long(L: Any) -> bool:
    """Say whether `L` is a frame with the columns that `from_long` reads by default."""
    return {"row", "source", "label"} <= set(getattr(L, "columns", ()))


def from_long(
    table: Any,
    cardinality: int | None = None,
    *,
    row: str = "row",
    source: str = "source",
    label: str = "label",
    confidence: str | None = None,
    rows: Sequence[Any] | None = None,
    sources: Sequence[Any] | None = None,
    classes: Sequence[str] | None = None,
) -> Votes:
    """Read a table with one line per vote. A repeated line counts once.

    Parameters
    ----------
    table : pandas or Polars frame, or dictionary of columns
    cardinality, classes
        As in `as_votes`.
    row, source, label, confidence : str
        The columns' names. A column named "confidence" is used unless another is named.
    rows : sequence, optional
        Every row's id, in the order wanted. Without it, whole numbers are row positions, and other
        ids come in order of first appearance.
    sources : sequence, optional
        Every source's name, in the order wanted; by default those in the table, sorted.

    Returns
    -------
    Votes

    Examples
    --------
    >>> table = {"task": ["b", "b", "a"], "worker": ["Al", "Bo", "Al"], "label": [1, 1, 0]}
    >>> from_long(table, row="task", source="worker", rows=["a", "b"]).counts().tolist()
    [[1.0, 0.0], [0.0, 2.0]]
    """
    cardinality, names = check_classes(cardinality, classes)
    if confidence is None and "confidence" in table:
        confidence = "confidence"
    ids, voters, answers = (_column(table, name) for name in (row, source, label))
    if not len(ids) == len(voters) == len(answers):
        raise InputError(f"The columns {listing([row, source, label])} differ in length.")

    def locate(line: int) -> str:
        return f"Source {_plain(voters[line])!r}, row {_plain(ids[line])!r}"

    at, n_rows = _row_positions(ids, rows, row)
    who, source_names = _positions(voters, sources, source, sort=True)
    labels, names = read_classes(answers, cardinality, names, locate)
    weights = np.ones(len(at))
    if confidence is not None:
        weights = as_numbers(_column(table, confidence), locate)

    lines = np.flatnonzero(labels >= 0)
    cells = at[lines] * len(source_names) + who[lines]
    order = np.argsort(cells, kind="stable")
    lines, repeats = lines[order], np.flatnonzero(np.diff(cells[order]) == 0)
    first, second = lines[repeats], lines[repeats + 1]
    if (differ := (labels[first] != labels[second]) | (weights[first] != weights[second])).any():
        one, other = first[differ][0], second[differ][0]
        raise InputError(
            f"{locate(one)}: lines {one} and {other} give different votes, "
            f"{_plain(answers[one])!r} and {_plain(answers[other])!r}. Keep one of them."
        )
    lines = np.delete(lines, repeats)
    outcomes, indices = Outcomes.occurring(
        who[lines],
        labels[lines],
        len(source_names),
        len(names) if names else cardinality,
        tuple(map(str, source_names)),
        names,
    )
    votes = Votes(offsets(np.bincount(at[lines], minlength=n_rows)), indices, outcomes)
    return weigh(votes, weights[lines], lambda vote: locate(lines[vote]))


def _column(table: Any, name: str) -> np.ndarray:
    if name not in table:
        columns = getattr(table, "columns", table)
        raise InputError(f"The table has no column {name!r}. It has {listing(columns)}.")
    return as_array(table[name])


def _row_positions(ids: np.ndarray, rows: Any, name: str) -> tuple[np.ndarray, int]:
    whole = ids.dtype.kind in "iu" or (ids.dtype.kind == "f" and (ids == np.floor(ids)).all())
    if rows is not None or not whole or not len(ids):
        positions, distinct = _positions(ids, rows, name, sort=False)
        return positions, len(distinct)
    if ids.min() < 0 or ids.max() > max(MAX_ROW, MAX_ROWS_PER_LINE * len(ids)):
        raise InputError(
            f"The column {name!r} runs from {ids.min()} to {ids.max()}, so it holds ids and not "
            "row positions. Pass the ids in order, as in from_long(table, rows=ids)."
        )
    return ids.astype(np.int64), int(ids.max()) + 1


def _positions(values: np.ndarray, known: Any, name: str, sort: bool) -> tuple[np.ndarray, list]:
    """Return each value's position among `known`, which is by default the distinct values."""
    codes, distinct = factorize(values)
    if (codes < 0).any():
        raise InputError(f"Line {codes.argmin()} of the table has no {name!r}.")
    if known is None:
        known = sorted(distinct, key=lambda v: (isinstance(v, str), v)) if sort else distinct
    known = list(known)
    position = {str(value): at for at, value in enumerate(known)}
    if len(position) < len(known):
        raise InputError(f"The list of every {name!r} holds a value twice.")
    if unknown := [value for value in distinct if str(value) not in position]:
        raise InputError(f"The column {name!r} holds {listing(unknown)}, beyond the known ones.")
    return np.array([position[str(value)] for value in distinct], np.int64)[codes], known


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
