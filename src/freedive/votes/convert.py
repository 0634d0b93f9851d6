"""Votes from a matrix of classes, and `as_votes`, the one door for every input form."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.classes import check_classes, class_numbers, read_classes
from freedive.classes.encoding import MAX_CLASSES, Names, are_numbers
from freedive.errors import InputError, listing
from freedive.votes import dense
from freedive.votes.confidence import with_confidence
from freedive.votes.core import Votes
from freedive.votes.long import from_long, is_long
from freedive.votes.monopolar import from_monopolar
from freedive.votes.outcomes import Outcomes, check_size
from freedive.votes.table import Table, as_table
from freedive.workers.blocks import for_blocks


def as_votes(
    L: Any,
    cardinality: int | None = None,
    *,
    classes: Sequence[str] | None = None,
    polarities: Any = None,
    confidence: Any = None,
) -> Votes:
    """Validate votes in any form, and return them as `Votes`.

    Parameters
    ----------
    L : matrix of shape (rows, sources), long table or Votes
        A list, array, or pandas or Polars frame holds class numbers or names; -1, NaN, None and ""
        abstain. A SciPy sparse matrix holds the class plus one, so that 0 abstains. A frame whose
        columns are "row", "source" and "label" is read by `from_long`.
    cardinality : int, optional
        The number of classes. By default, as many as the votes need, and at least two.
    classes : sequence of str, optional
        The class names in order. By default, the names in `L`, sorted.
    polarities : sequence of shape (sources,), optional
        Each source's class, if `L` is a flippers matrix. See `from_monopolar`.
    confidence : matrix of shape (rows, sources), optional
        The weight of each vote, normally 1. A vote of confidence 0 is dropped.

    Returns
    -------
    Votes

    Examples
    --------
    >>> votes = as_votes([["spam", None, "spam"], [None, None, None], ["ham", "spam", None]])
    >>> votes.outcomes.class_names
    ('ham', 'spam')
    >>> votes.counts().tolist()
    [[0.0, 2.0], [0.0, 0.0], [1.0, 1.0]]
    """
    cardinality, names = check_classes(cardinality, classes)
    if polarities is not None:
        votes = from_monopolar(L, polarities, cardinality, classes=names)
    elif isinstance(L, Votes):
        votes = _renumber(L, cardinality, names)
    elif is_long(L):
        votes = from_long(L, cardinality, classes=names)
    elif sp.issparse(L):
        votes = _from_sparse(as_table(L), cardinality, names)
    else:
        votes = _from_dense(as_table(L), cardinality, names)
    return votes if confidence is None else with_confidence(votes, confidence)


def _from_dense(table: Table, cardinality: int | None, classes: Names) -> Votes:
    cells = table.cells
    if cells.dtype == object or are_numbers(classes):
        numbers, classes = read_classes(cells.ravel(), cardinality, classes, table.where_stored)
        cells, cardinality = numbers.reshape(cells.shape), len(classes) if classes else cardinality
    found = dense.scan(cells, lowest=-1, threshold=-1)
    if found.too_low or found.fractional or found.highest >= (cardinality or MAX_CLASSES):
        _refuse(table, cardinality, classes)
    n_sources, width = cells.shape[1], max(found.highest + 1, 2)
    check_size(n_sources, cardinality or width)
    indptr, codes, seen = dense.compress(found.flags, cells, width)
    if not seen.all():
        position = np.cumsum(seen, dtype=np.int32) - 1

        def close_gaps(part: slice) -> None:
            codes[part] = position.take(codes[part])

        for_blocks(close_gaps, len(codes), len(codes))
    source, label = np.divmod(np.flatnonzero(seen), width)
    outcomes = Outcomes.plain(source, label, n_sources, cardinality or width, table.names, classes)
    return Votes(indptr, codes, outcomes)


def _refuse(table: Table, cardinality: int | None, classes: Names) -> None:
    """Raise the error for a bad cell, which a scan has shown to exist."""

    def check(rows: slice) -> None:
        before = rows.start * table.cells.shape[1]
        values = table.cells[rows].ravel()
        class_numbers(values, cardinality, classes, lambda at: table.where_stored(before + at))

    for_blocks(check, len(table.cells), table.cells.size)


def _from_sparse(table: Table, cardinality: int | None, classes: Names) -> Votes:
    matrix = table.cells
    stored, limit = matrix.data, cardinality or MAX_CLASSES
    right = (stored >= 1) & (stored <= limit) & (stored % 1 == 0)
    if not right.all():
        first = int(right.argmin())
        raise InputError(
            f"{table.where_stored(first)}: {stored[first].item()!r} is not a vote. A sparse matrix "
            f"holds the class plus one, from 1 to {limit:,}, and 0 to abstain: build it from L + 1."
        )
    labels = stored.astype(np.int32) - 1
    outcomes, indices = Outcomes.occurring(
        matrix.indices, labels, matrix.shape[1], cardinality, None, classes
    )
    return Votes(matrix.indptr, indices, outcomes)


def _renumber(votes: Votes, cardinality: int | None, classes: Names) -> Votes:
    """Give votes that are already valid the classes that are asked for."""
    outcomes, own = votes.outcomes, votes.outcomes.class_names
    if cardinality is None or (cardinality == outcomes.cardinality and classes in (None, own)):
        return votes
    if own and classes is None:
        raise InputError(
            f"The votes' classes are {listing(own)}, but cardinality is {cardinality}."
        )
    said = np.array(own, object)[outcomes.label] if own else outcomes.label
    label = class_numbers(
        said,
        cardinality,
        classes if own else None,
        lambda at: outcomes.describe(outcomes.source[at]),
    )
    renumbered = replace(outcomes, label=label, cardinality=cardinality, class_names=classes)
    return replace(votes, outcomes=renumbered)
