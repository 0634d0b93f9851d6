"""The compiled loops. Importing this module loads Numba, so import it where it is needed.

Indices are unsigned where a loop is hot: a signed one costs a test for wrap-around on each use.
"""

from typing import Any

import numpy as np
from numba import extending, njit, uint64

from freedive.workers.compiling import compiled

CEILING = 2**31


def _population(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


_count_bits: Any = extending.intrinsic(_population)


@njit
def _inspect(value: Any, lowest: int, found: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
    """Update the highest value, whether any is below `lowest` and whether any is a fraction."""
    if isinstance(value, (float, np.float32)):
        whole = np.int64(min(max(value, -CEILING), CEILING) if value == value else lowest)
        return (
            max(found[0], whole),
            found[1] | (value < lowest),
            found[2] | (abs(value - whole) > 0),
        )
    return max(found[0], np.int64(value)), found[1] | (np.int64(value) < lowest), found[2]


@compiled()
def scan_rows(
    matrix: np.ndarray, start: int, lowest: int, threshold: Any, flags: np.ndarray
) -> tuple[Any, Any, Any]:
    """Set a bit in `flags` (words, rows) for each cell above `threshold`, from row `start` on."""
    found = np.int64(lowest), np.int64(0), np.int64(0)
    for row in range(flags.shape[1]):
        for word in range(flags.shape[0]):
            cells, bits = matrix[start + row, 64 * word : 64 * word + 64], uint64(0)
            for bit in range(len(cells)):
                bits |= uint64(cells[bit] > threshold) << uint64(bit)
                found = _inspect(cells[bit], lowest, found)
            flags[word, row] = bits
    return found


@compiled()
def scan_columns(
    columns: np.ndarray, start: int, lowest: int, threshold: Any, flags: np.ndarray
) -> tuple[Any, Any, Any]:
    """Do as `scan_rows` for a matrix that is stored by column, as data frames are."""
    found = np.int64(lowest), np.int64(0), np.int64(0)
    for column in range(len(columns)):
        cells, bits = columns[column, start : start + flags.shape[1]], flags[column // 64]
        for row in range(len(cells)):
            bits[row] |= uint64(cells[row] > threshold) << uint64(column % 64)
            found = _inspect(cells[row], lowest, found)
    return found


@compiled()
def list_cells(
    flags: np.ndarray, matrix: np.ndarray, width: int, codes: np.ndarray, seen: np.ndarray
) -> None:
    """Write `column * width + value` for each flagged cell, or the column alone if `width` is 0."""
    position = uint64(0)
    for row in range(flags.shape[1]):
        for word in range(flags.shape[0]):
            bits = flags[word, row]
            while bits:
                rest = bits - uint64(1)
                code = uint64(64 * word) + _count_bits(rest & ~bits)
                if width:
                    code = code * uint64(width) + uint64(matrix[row, code])
                codes[position] = code
                position += uint64(1)
                bits &= rest
    if not seen.all():
        for written in codes:
            if not seen[np.uint32(written)]:  # threads that only read do not fight for the cache
                seen[np.uint32(written)] = True


@compiled()
def count_flags(flags: np.ndarray, n_columns: int) -> np.ndarray:
    """Count each column's flags."""
    counts = np.zeros(n_columns, np.int64)
    for column in range(n_columns):
        words, total = flags[column // 64], uint64(0)
        for row in range(len(words)):
            total += words[row] >> uint64(column % 64) & uint64(1)
        counts[column] = total
    return counts


@compiled()
def count_pairs(indptr: np.ndarray, indices: np.ndarray, n_outcomes: int) -> np.ndarray:
    """Count the rows that each pair of outcomes shares, 64 rows at a time, in a lower triangle."""
    n_rows = len(indptr) - 1
    words = np.zeros(((n_rows + 63) // 64, n_outcomes), np.uint64)
    for row in range(n_rows):
        bit, word = uint64(1) << uint64(row % 64), words[row // 64]
        for position in range(indptr[row], indptr[row + 1]):
            word[np.uint32(indices[uint64(position)])] |= bit
    sets = words.T.copy()
    counts = np.zeros((n_outcomes, n_outcomes), np.uint64)
    for first in range(n_outcomes):
        for second in range(first + 1):
            shared = uint64(0)
            for at in range(sets.shape[1]):
                shared += _count_bits(sets[first, at] & sets[second, at])
            counts[first, second] = shared
    return counts
