"""The weights that votes may carry."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from freedive.classes import factorize
from freedive.classes.encoding import Locate
from freedive.errors import InputError
from freedive.votes.core import Votes
from freedive.votes.table import as_table


def with_confidence(votes: Votes, confidence: Any) -> Votes:
    """Weigh each vote by its cell in a (rows, sources) matrix. The other cells are not read."""
    table, outcomes = as_table(confidence), votes.outcomes
    shape = len(votes), outcomes.n_sources
    if table.cells.shape != shape:
        raise InputError(f"confidence has shape {table.cells.shape}, and the votes have {shape}.")
    rows = votes.rows
    columns = np.argsort(outcomes.match_sources(table.names, shape[1]))
    sources = outcomes.source[votes.indices]
    values = table.cells[rows, columns[sources]]
    values = values.toarray() if sp.issparse(values) else values
    return weigh(votes, values, lambda at: f"{outcomes.describe(sources[at])}, row {rows[at]}")


def weigh(votes: Votes, values: np.ndarray, locate: Locate) -> Votes:
    """Give each vote its confidence, and drop those whose confidence is 0."""
    weights = as_numbers(values, locate)
    right = (weights >= 0) & (weights < np.inf)
    if not right.all():
        first = int(right.argmin())
        raise InputError(
            f"{locate(first)}: a confidence must be 0 or more, not {weights[first]:g}."
        )
    if (weights == 1).all():
        return Votes(votes.indptr, votes.indices, votes.outcomes)
    return Votes(votes.indptr, votes.indices, votes.outcomes, weights).keep(weights > 0)


def as_numbers(values: np.ndarray, locate: Locate) -> np.ndarray:
    """Return a column as floats, with NaN for a missing value."""
    if values.dtype.kind in "biuf":
        return values.astype(float)
    codes, distinct = factorize(values)
    numbers = np.full(len(distinct) + 1, np.nan)
    for code, value in enumerate(distinct):
        try:
            numbers[code] = float(value)
        except (TypeError, ValueError):
            first = int((codes == code).argmax())
            raise InputError(f"{locate(first)}: {value!r} is not a number.") from None
    return numbers[codes]
