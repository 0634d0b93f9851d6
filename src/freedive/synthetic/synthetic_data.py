"""Drawing votes from known conditional probabilities, to test a label model."""

from typing import Any

import numpy as np


def generate_simple_label_matrix(
    n: int, m: int, cardinality: int, abstain_multiplier: float = 1.0, *, seed: int | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Draw `n` true labels, and the votes of `m` sources that are independent given the label.

    Parameters
    ----------
    abstain_multiplier : float
        Scales every source's odds of abstaining.
    seed : int, optional
        Without one, the draws come from `numpy.random`.

    Returns
    -------
    P : array of shape (m, cardinality + 1, cardinality)
        P(answer | class), where answer 0 is an abstention.
    Y : int array of shape (n,)
    L : int array of shape (n, m), with -1 for an abstention

    Examples
    --------
    >>> [part.shape for part in generate_simple_label_matrix(10, 3, 2, seed=0)]
    [(3, 3, 2), (10,), (10, 3)]
    """
    stream: Any = np.random if seed is None else np.random.RandomState(seed)
    tables = stream.random_sample((m, cardinality + 1, cardinality))
    tables[:, 1:] += (cardinality - 1) * np.eye(cardinality)  # sources beat chance
    tables[:, 0] *= abstain_multiplier
    tables /= tables.sum(axis=1, keepdims=True)
    truth = stream.randint(0, cardinality, n)
    draws, votes = stream.random_sample((n, m)), np.full((n, m), -1)
    for bounds in tables.cumsum(axis=1).transpose(1, 2, 0)[:-1]:
        votes += draws >= bounds[truth]
    return tables, truth, votes
