"""Statistics of a monopolar matrix: one column per source, 0 for silence, more for a vote.

Each function takes a list, an array, a SciPy sparse matrix, a pandas or Polars frame, or `Votes`.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from freedive.votes import Votes, agreements, outcome_counts, tally
from freedive.votes.dense import Scan
from freedive.votes.monopolar import (
    from_monopolar,
    monopolar_table,
    read_monopolar,
    scan_monopolar,
)
from freedive.workers.frames import is_from


def summary(L: Any, polarities: Any, digits: int = 3, normalize: bool = False) -> pd.DataFrame:
    """Tabulate each source's polarity, coverage, confidence, overlaps, matches and conflicts.

    The last three are shares of all rows or, with `normalize`, of the rows that the source covers.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)
    polarities : sequence of shape (sources,)
        The class that each source votes for.
    digits : int
        The decimal places to round to.
    normalize : bool

    Returns
    -------
    pandas.DataFrame with a row per source

    Examples
    --------
    >>> summary([[1, 1], [1, 0], [0, 0], [1, 0]], polarities=[0, 1])
       polarity  coverage  confidence  overlaps  matches  conflicts
    0         0      0.75         1.0      0.25      0.0       0.25
    1         1      0.25         1.0      0.25      0.0       0.25
    """
    votes = from_monopolar(L, polarities)
    found = tally(votes)
    total = found.votes if normalize else len(votes)
    columns = {
        "coverage": _share(found.votes, len(votes)),
        "confidence": _confidence(votes, found.votes),
        "overlaps": _share(found.overlaps, total),
        "matches": _share(agreements(votes), total),
        "conflicts": _share(found.conflicts, total),
    }
    rounded = {name: values.round(digits) for name, values in columns.items()}
    return pd.DataFrame({"polarity": np.asarray(polarities)} | rounded, _sources(L))


def coverage(L: Any) -> pd.Series:
    """Return the share of rows on which each source votes.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)

    Returns
    -------
    pandas.Series of shape (sources,)

    Examples
    --------
    >>> coverage([[1, 0], [1, 1]]).tolist()
    [1.0, 0.5]
    """
    found = _flag(L)
    counts = outcome_counts(found) if isinstance(found, Votes) else found.column_counts()
    return pd.Series(_share(counts, len(found)), _sources(L))


def total_coverage(L: Any) -> float:
    """Return the share of rows that have a vote.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)

    Returns
    -------
    float

    Examples
    --------
    >>> total_coverage([[1, 0], [0, 0]])
    0.5
    """
    covered = _flag(L).covered
    return float(_share(np.count_nonzero(covered), len(covered)))


def confidence(L: Any) -> pd.Series:
    """Return the mean value of each source's votes; NaN if it has none.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)

    Returns
    -------
    pandas.Series of shape (sources,)

    Examples
    --------
    >>> confidence([[1, 0.5], [0, 0]]).tolist()
    [1.0, 0.5]
    """
    votes = read_monopolar(L, None)
    return pd.Series(_confidence(votes, outcome_counts(votes)), _sources(L))


def overlaps(L: Any) -> pd.Series:
    """Return, for each source, the share of all rows on which it and another source vote.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)

    Returns
    -------
    pandas.Series of shape (sources,)

    Examples
    --------
    >>> overlaps([[1, 1], [1, 0]]).tolist()
    [0.5, 0.5]
    """
    votes = read_monopolar(L, None)
    return pd.Series(_share(tally(votes).overlaps, len(votes)), _sources(L))


def matches(L: Any, polarities: Any) -> pd.Series:
    """Return, for each source, the share of all rows on which another votes for its class too.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)
    polarities : sequence of shape (sources,)
        The class that each source votes for.

    Returns
    -------
    pandas.Series of shape (sources,)

    Examples
    --------
    >>> matches([[1, 1], [1, 0]], [0, 0]).tolist()
    [0.5, 0.5]
    """
    votes = from_monopolar(L, polarities)
    return pd.Series(_share(agreements(votes), len(votes)), _sources(L))


def conflicts(L: Any, polarities: Any) -> pd.Series:
    """Return, for each source, the share of all rows on which another votes against it.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)
    polarities : sequence of shape (sources,)
        The class that each source votes for.

    Returns
    -------
    pandas.Series of shape (sources,)

    Examples
    --------
    >>> conflicts([[1, 1], [1, 0]], [0, 1]).tolist()
    [0.5, 0.5]
    """
    votes = from_monopolar(L, polarities)
    return pd.Series(_share(tally(votes).conflicts, len(votes)), _sources(L))


def is_labeled(L: Any) -> pd.Series:
    """Return whether each row has a vote.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)

    Returns
    -------
    pandas.Series of bool, of shape (rows,)

    Examples
    --------
    >>> is_labeled([[1, 0], [0, 0]]).tolist()
    [True, False]
    """
    return pd.Series(_flag(L).covered, L.index if isinstance(L, pd.DataFrame) else None)


def filter_labeled(L: Any) -> Any:
    """Keep the rows that have a vote.

    Parameters
    ----------
    L : monopolar matrix of shape (rows, sources)

    Returns
    -------
    matrix
        Of the same type, but a list or an array gives a pandas frame indexed by row number.

    Examples
    --------
    >>> filter_labeled([[0, 0], [1, 0]]).index.tolist()
    [1]
    """
    covered = _flag(L).covered
    if is_from(L, "polars", "DataFrame"):
        return L.filter(covered)
    if isinstance(L, Votes | pd.DataFrame):
        return L[covered]
    if sp.issparse(L):
        return L.tocsr()[covered]
    return pd.DataFrame(np.asarray(L)[covered], np.flatnonzero(covered), copy=False)


def _flag(L: Any) -> Scan | Votes:
    """Find the votes. For a dense matrix, stop before listing them, which costs as much again."""
    if isinstance(L, Votes) or sp.issparse(L):
        return read_monopolar(L, None)
    return scan_monopolar(monopolar_table(L))


def _confidence(votes: Votes, counts: np.ndarray) -> np.ndarray:
    if votes.confidence is None:
        return _share(counts, counts)
    return _share(votes.matrix.sum(axis=0), counts)


def _share(part: Any, whole: Any) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.divide(part, whole)


def _sources(L: Any) -> Any:
    return L.outcomes.source_names if isinstance(L, Votes) else getattr(L, "columns", None)
