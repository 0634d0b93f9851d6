"""Votes from flippers' matrix, in which each column can only vote for one class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.classes import check_classes, read_classes
from freedive.errors import InputError
from freedive.votes import dense
from freedive.votes.confidence import as_numbers
from freedive.votes.core import Votes
from freedive.votes.outcomes import Outcomes
from freedive.votes.table import Table, as_table
from freedive.workers.blocks import for_blocks


def from_monopolar(
    L: Any,
    polarities: Any,
    cardinality: int | None = None,
    *,
    classes: Sequence[str] | None = None,
    threshold: float | None = None,
) -> Votes:
    """Read a matrix whose column j votes for the class `polarities[j]`. 0 and NaN are silence.

    A positive cell is a vote with that confidence. Given a `threshold`, a cell above it is a vote
    with confidence 1. Outcome j of the result is column j.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)
    polarities : sequence of shape (sources,)
        The class that each source votes for.
    cardinality, classes : as in `as_votes`
    threshold : float, optional

    Returns
    -------
    Votes

    Examples
    --------
    >>> from_monopolar([[1, 0, 0.5], [0, 0, 0]], polarities=[0, 1, 1]).counts().tolist()
    [[1.0, 0.5], [0.0, 0.0]]
    """
    return read_monopolar(L, polar_outcomes(polarities, cardinality, classes), threshold)


def polar_outcomes(
    polarities: Any, cardinality: int | None = None, classes: Sequence[str] | None = None
) -> Outcomes:
    """Return the outcomes of sources that each vote for one class, given by number or name."""
    cardinality, names = check_classes(cardinality, classes)
    values = np.asarray(polarities)
    if values.ndim != 1 or not len(values):
        raise InputError(f"polarities must list one class per source, not {polarities!r}.")
    label, names = read_classes(values, cardinality, names, lambda at: f"Polarity {at}")
    if label.min() < 0:
        raise InputError(f"Polarity {label.argmin()} names no class. A polarity is 0 or more.")
    cardinality = cardinality or max(int(label.max()) + 1, 2)
    return Outcomes.plain(np.arange(len(label)), label, len(label), cardinality, None, names)


def read_monopolar(L: Any, outcomes: Outcomes | None, threshold: float | None = None) -> Votes:
    """Do as `from_monopolar`, finding the columns by name if both they and `outcomes` have names.

    Without `outcomes`, every column votes for class 0.
    """
    if isinstance(L, Votes):
        return _from_votes(L, outcomes, threshold)
    table = monopolar_table(L)
    cells = table.cells
    outcomes = _in_order(outcomes, table.names, cells.shape[1])
    if sp.issparse(cells):
        _check(table, cells.data, 0)
        votes = Votes(
            cells.indptr, cells.indices, outcomes, np.nan_to_num(cells.data.astype(float))
        )
        return _above(votes, threshold)
    found = scan_monopolar(table, threshold or 0)
    indptr, indices, _ = dense.compress(found.flags)
    votes = Votes(indptr, indices, outcomes)
    if threshold is not None or (found.highest <= 1 and not found.fractional):
        return votes
    confidence = np.empty(len(indices))

    def gather(rows: slice) -> None:
        block = votes[rows]
        confidence[indptr[rows.start] : indptr[rows.stop]] = cells[rows][block.rows, block.indices]

    for_blocks(gather, len(votes), len(indices))
    return replace(votes, confidence=confidence)


def monopolar_table(L: Any) -> Table:
    """Return `L` as a table of numbers."""
    table = as_table(L)
    if table.cells.dtype != object:
        return table
    numbers = as_numbers(table.cells.ravel(), table.where_stored)
    return replace(table, cells=numbers.reshape(table.cells.shape))


def scan_monopolar(table: Table, threshold: float = 0) -> dense.Scan:
    """Validate a dense table, and flag its cells above `threshold`."""
    cells = table.cells
    found = dense.scan(cells, lowest=0, threshold=float(threshold))
    if found.too_low or found.highest >= 2**31:

        def check(rows: slice) -> None:
            _check(table, cells[rows].ravel(), rows.start * cells.shape[1])

        for_blocks(check, len(cells), cells.size)
    return found


def _check(table: Table, values: np.ndarray, before: int) -> None:
    if (wrong := (values < 0) | np.isinf(values)).any():
        first = int(wrong.argmax())
        raise InputError(
            f"{table.where_stored(before + first)}: {values[first].item()!r} cannot be in a "
            "monopolar matrix (flippers' format), where 0 is silence and 1 a vote. If this is a "
            "multipolar matrix (Snorkel's format), where -1 abstains and 0 is a class, convert it "
            "with freedive.multipolar_to_monopolar, or use LabelModel."
        )


def _in_order(outcomes: Outcomes | None, names: tuple[str, ...] | None, n_sources: int) -> Outcomes:
    """Put one outcome per source in the order of a matrix's columns."""
    if outcomes is None:
        outcomes = polar_outcomes(np.zeros(n_sources, int))
    if n_sources != len(outcomes) and not (names and outcomes.source_names):
        raise InputError(f"The votes have {n_sources} sources, and polarities has {len(outcomes)}.")
    label = outcomes.label[outcomes.match_sources(names, n_sources)]
    return replace(outcomes, label=label, source_names=names or outcomes.source_names)


def _from_votes(votes: Votes, outcomes: Outcomes | None, threshold: float | None) -> Votes:
    own = votes.outcomes
    wanted = _in_order(outcomes, own.source_names, own.n_sources)
    if outcomes is not None:
        label = own.labels_in(wanted)
        if (wrong := own.negated | (label != wanted.label[own.source])).any():
            raise InputError(
                f"{own.describe(own.source[wrong][0])} has votes that are not for its polarity, "
                "which a monopolar model cannot use. Use LabelModel or ConsensusModel."
            )
    indices = votes.indices
    if not np.array_equal(own.source, wanted.source):
        indices = own.source.astype(np.int32)[indices]
    return _above(Votes(votes.indptr, indices, wanted, votes.confidence), threshold)


def _above(votes: Votes, threshold: float | None) -> Votes:
    if votes.confidence is None:
        return votes
    kept = votes.keep(votes.confidence > (threshold or 0))
    return kept if threshold is None else replace(kept, confidence=None)
