"""Statistics of votes that add up across chunks with the same outcomes.

They count votes and take no notice of confidences, except that `patterns` keeps them apart.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import scipy.sparse as sp

from freedive.votes.core import Votes
from freedive.workers.blocks import for_blocks, sum_blocks

# SciPy multiplies this many pairs of votes in less time than it takes to load Numba.
FEW_PAIRS = 5_000_000
MAX_DENSE_OUTCOMES = 2_048


@dataclass(frozen=True, eq=False)
class Tally:
    """How often sources vote, overlap and conflict. Add the tallies of chunks with `+`.

    Two votes conflict when no class satisfies both.

    Attributes
    ----------
    rows, covered, overlapped, conflicted : int
        All rows, and those with a vote, with two or more, and with a conflict.
    votes, overlaps, conflicts : int arrays of shape (sources,)
        The rows on which a source votes, votes beside another, and conflicts with another.
    outcomes : int array of shape (outcomes,)
        The votes of each outcome.
    """

    rows: int
    covered: int
    overlapped: int
    conflicted: int
    votes: np.ndarray
    overlaps: np.ndarray
    conflicts: np.ndarray
    outcomes: np.ndarray

    def __add__(self, other: "Tally") -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def tally(votes: Votes) -> Tally:
    """Count coverage, overlaps and conflicts.

    Parameters
    ----------
    votes : Votes

    Returns
    -------
    Tally

    Examples
    --------
    >>> from freedive.votes import as_votes
    >>> found = tally(as_votes([[0, 1, -1], [1, -1, 1], [-1, -1, 0], [-1, -1, -1]]))
    >>> found.covered, found.overlaps.tolist(), found.conflicts.tolist()
    (3, [2, 1, 1], [1, 1, 0])
    """
    return sum_blocks(lambda rows: _tally(votes[rows]), len(votes), len(votes.indices))


def _tally(votes: Votes) -> Tally:
    outcomes, lengths = votes.outcomes, np.diff(votes.indptr)
    counts = _column_sums(votes)
    if _has_open_votes(votes):
        clashes = conflicting(votes)
        conflicts = np.bincount(votes.indices[clashes], minlength=len(outcomes))
        conflicted = np.bincount(votes.rows[clashes], minlength=len(votes)) > 0
    else:
        conflicted = _disagree(votes)
        conflicts = _column_sums(votes, conflicted)
    alone = np.bincount(votes.indices[votes.indptr[:-1][lengths == 1]], minlength=len(outcomes))
    rows = [int(np.count_nonzero(flags)) for flags in (lengths, lengths > 1, conflicted)]
    sources = [outcomes.per_source(values) for values in (counts, counts - alone, conflicts)]
    return Tally(len(votes), rows[0], rows[1], rows[2], sources[0], sources[1], sources[2], counts)


def conflicting(votes: Votes) -> np.ndarray:
    """Say whether each vote, in the order of `indices`, conflicts with another on its row."""
    if not _has_open_votes(votes):
        return np.repeat(_disagree(votes), np.diff(votes.indptr))
    negated = votes.outcomes.negated[votes.indices]
    said, denied = _company(votes, ~negated), _company(votes, negated)
    rows = votes.rows
    plain = np.bincount(rows[~negated], minlength=len(votes))[rows]
    return np.where(negated, said > 0, (said < plain) | (denied > 0))


def _has_open_votes(votes: Votes) -> bool:
    """Say whether a vote can allow several classes. With two classes, "not 0" is just 1."""
    return votes.outcomes.cardinality > 2 and bool(votes.outcomes.negated.any())


def _disagree(votes: Votes) -> np.ndarray:
    """Say whether each row's votes, none open, name several classes: their variance is positive."""
    matrix, label = votes.indicator, (votes.outcomes.label ^ votes.outcomes.negated).astype(float)
    sums = matrix @ label
    squares = sums if label.max(initial=0) <= 1 else matrix @ label**2
    return np.diff(votes.indptr) * squares > sums**2


def _company(votes: Votes, among: np.ndarray | slice) -> np.ndarray:
    """Count, for each vote, the votes `among` that are on its row and about its class."""
    cardinality = votes.outcomes.cardinality
    cells = votes.rows * cardinality + votes.outcomes.label[votes.indices]
    if len(votes) * cardinality > 16 * len(cells):
        cells = np.unique(cells, return_inverse=True)[1]
    return np.bincount(cells[among], minlength=cells.max(initial=0) + 1)[cells]


def _column_sums(votes: Votes, weights: np.ndarray | None = None) -> np.ndarray:
    weights = np.ones(len(votes)) if weights is None else weights.astype(float)
    return (votes.transposed @ weights).astype(np.int64)


def outcome_counts(votes: Votes) -> np.ndarray:
    """Count the votes of each outcome."""
    return sum_blocks(lambda rows: _column_sums(votes[rows]), len(votes), len(votes.indices))


def agreements(votes: Votes) -> np.ndarray:
    """Count, for each source, the rows on which it and another source vote for the same class."""
    outcomes = votes.outcomes

    def count(rows: slice) -> np.ndarray:
        block = votes[rows]
        plain = ~outcomes.negated[block.indices]
        agreed = plain & (_company(block, plain if outcomes.negated.any() else slice(None)) > 1)
        return np.bincount(block.indices, agreed, len(outcomes)).astype(np.int64)

    return outcomes.per_source(sum_blocks(count, len(votes), 4 * len(votes.indices)))


def co_votes(votes: Votes, weights: np.ndarray | None = None) -> sp.csr_array:
    """Count the rows that each pair of outcomes shares, each row `weights` times if given.

    Parameters
    ----------
    votes : Votes
    weights : array of shape (rows,), optional

    Returns
    -------
    sparse matrix of shape (outcomes, outcomes)
        Symmetric, with each outcome's own count on the diagonal.

    Examples
    --------
    >>> from freedive.votes import as_votes
    >>> co_votes(as_votes([[0, 1], [0, 1], [0, -1]])).toarray().tolist()
    [[3.0, 2.0], [2.0, 2.0]]
    """
    size, lengths = len(votes.outcomes), np.diff(votes.indptr).astype(float)
    pairs = np.einsum("i,i", lengths, lengths)
    # Bit sets cost rows * outcomes^2, but with a far smaller factor than the sparse product.
    cheaper = pairs > max(FEW_PAIRS, len(votes) * size**2 / 2**14)
    if weights is not None or size > MAX_DENSE_OUTCOMES or not cheaper:
        transposed = votes.transposed.tocsr()
        if weights is not None:
            transposed.data = np.asarray(weights, float)[transposed.indices]
        return transposed @ votes.indicator
    from freedive.votes.kernels import count_pairs

    def count(rows: slice) -> np.ndarray:
        block = votes[rows]
        return count_pairs(block.indptr, block.indices, size)

    lower = sum_blocks(count, len(votes), len(votes) * min(size, 64)).astype(float)
    return sp.csr_array(lower + np.tril(lower, -1).T)


def patterns(
    votes: Votes, weights: np.ndarray | None = None
) -> tuple[Votes, np.ndarray, np.ndarray]:
    """Merge equal rows.

    The distinct rows do not depend on the order of the input. To merge chunks, call this on their
    concatenated patterns with their counts as `weights`. Rows are compared by a 64-bit hash: among
    a million distinct rows, the chance that any two are confused is under one in ten million.

    Parameters
    ----------
    votes : Votes
    weights : array of shape (rows,), optional

    Returns
    -------
    distinct : Votes
    counts : array of shape (distinct rows,)
        How many rows, or how much weight, each has.
    places : int array of shape (rows,)
        Each row's position in `distinct`.

    Examples
    --------
    >>> from freedive.votes import as_votes
    >>> distinct, counts, places = patterns(as_votes([[0, 1], [-1, 1], [0, 1]]))
    >>> len(distinct), counts[places].tolist()
    (2, [2, 1, 2])
    """
    keys = np.random.default_rng(0).integers(2**64, size=len(votes.outcomes), dtype=np.uint64)
    hashes = np.empty(len(votes), np.uint64)

    def hash_rows(rows: slice) -> None:
        block = votes[rows]
        values = keys.take(block.indices)
        if block.confidence is not None:
            values = _scramble(values ^ block.confidence.astype(float).view(np.uint64))
        sums = np.r_[np.uint64(0), np.cumsum(values)]
        hashes[rows] = np.diff(sums[block.indptr])

    for_blocks(hash_rows, len(votes), 4 * len(votes.indices))
    distinct, places = np.unique(hashes, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[places] = np.arange(len(votes))
    return votes[examples], np.bincount(places, weights, len(distinct)), places


def _scramble(words: np.ndarray) -> np.ndarray:
    """Make every bit of each word depend on every other, as SplitMix64 does."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        words = (words ^ (words >> shift)) * factor
    return words
