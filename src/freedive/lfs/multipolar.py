"""From Snorkel's matrix to flippers'."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from freedive.errors import InputError, listing
from freedive.votes import as_votes
from freedive.votes.long import is_long
from freedive.workers.blocks import for_blocks


def multipolar_to_monopolar(
    L: Any,
    polarities_mapping: Mapping[Any, Sequence[Any]] | None = {},
) -> tuple[pd.DataFrame, np.ndarray, dict[str, list[Any]]]:
    """Split each source of a matrix of classes (-1 = abstain) into one 0/1 column per class.

    Parameters
    ----------
    L : votes in any form that `freedive.votes.as_votes` accepts
    polarities_mapping : dict, optional
        The classes that each source can vote for, by the source's name. By default, those that it
        votes for in `L`. Pass the mapping of the training matrix to get its columns again.

    Returns
    -------
    The monopolar matrix, each of its columns' class, and the mapping.

    Examples
    --------
    >>> matrix, polarities, mapping = multipolar_to_monopolar([[1, 0], [-1, 1]])
    >>> matrix
       0  1__0  1__1
    0  1     1     0
    1  0     0     1
    >>> polarities, mapping
    (array([1, 0, 1]), {'0': [1], '1': [0, 1]})
    """
    given = {str(name): list(labels) for name, labels in (polarities_mapping or {}).items()}
    named = {label for labels in given.values() for label in labels if isinstance(label, str)}
    votes = as_votes(L, classes=sorted(named) or None)
    outcomes = votes.outcomes
    if outcomes.negated.any():
        who = outcomes.describe(outcomes.source[outcomes.negated][0])
        raise InputError(f"{who} votes against a class, which a monopolar matrix cannot hold.")
    sources = outcomes.source_names or [str(source) for source in range(outcomes.n_sources)]
    classes: Sequence[Any] = outcomes.class_names or range(outcomes.cardinality)
    said = [(sources[s], classes[c]) for s, c in zip(outcomes.source, outcomes.label, strict=True)]
    if unknown := set(given) - set(sources):
        raise InputError(
            f"polarities_mapping names {listing(sorted(unknown))}, "
            f"and the sources are {listing(sources)}."
        )
    mapping = given or _infer(sources, said, classes[0])
    columns = [(source, label) for source, labels in mapping.items() for label in labels]
    position = {column: at for at, column in enumerate(columns)}
    if lost := [column for column in said if column not in position]:
        warnings.warn(
            f"polarities_mapping leaves out these (source, class) votes: {listing(lost)}.",
            stacklevel=2,
        )
    # Votes that are left out go to a spare last column.
    target = np.array([position.get(column, len(columns)) for column in said], np.int64)
    cells = np.zeros((len(columns) + 1, len(votes)), np.int64)

    def mark(rows: slice) -> None:
        block = votes[rows]
        cells[:, rows][target[block.indices], block.rows] = 1

    for_blocks(mark, len(votes), len(votes.indices) + cells.size // 8)
    names = [name if len(mapping[name]) == 1 else f"{name}__{label}" for name, label in columns]
    index = L.index if isinstance(L, pd.DataFrame) and not is_long(L) else None
    matrix = pd.DataFrame(cells[:-1].T, index, names, copy=False)
    return matrix, np.array([label for _, label in columns]), mapping


def _infer(sources: Sequence[str], said: list[tuple[str, Any]], spare: Any) -> dict[str, list[Any]]:
    """List each source's classes. One that never votes keeps a column, under the class `spare`."""
    found: dict[str, list[Any]] = {source: [] for source in sources}
    for source, label in said:
        found[source].append(label)
    return {source: labels or [spare] for source, labels in found.items()}
