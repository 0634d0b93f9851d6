"""Tell whether passages were drawn one by one, or a document at a time."""

import numpy as np

EXCESS = 0.5  # more passages of its own document than chance gives a drawn passage


def sampling_units(documents: np.ndarray, weights: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """Number the drawn rows, so that those that were drawn together share a number.

    A document's passages are alike. That costs nothing if each was drawn on its own, even where all
    come from a few documents. But those of a document that was labelled whole are no fresh draws.

    Parameters
    ----------
    documents : int array of shape (rows,)
        The number of each row's document.
    weights : array of shape (rows,)
        How many passages each row stands for.
    drawn : bool array of shape (rows,)

    Returns
    -------
    int array of shape (drawn rows,)

    Examples
    --------
    >>> documents = np.arange(100) // 2
    >>> sampling_units(documents, np.ones(100), documents < 2).tolist()
    [0, 0, 1, 1]
    """
    _, units, sizes = np.unique(documents[drawn], return_inverse=True, return_counts=True)
    n, total = len(units), weights.sum()
    pairs = (np.bincount(documents, weights) ** 2).sum() - (weights**2).sum()
    by_chance = (n - 1) * pairs / max(total * (total - 1), 1)
    companions = (sizes * (sizes - 1)).sum() / max(n, 1)
    return units if companions > 1.5 * by_chance + EXCESS else np.arange(n)
