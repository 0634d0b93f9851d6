"""Tell whether gold labels are the top of a sorted file, or one folder of several."""

import numpy as np
import scipy.sparse as sp

ONE_PART = "they all lie in one part of the corpus, whose words differ from the rest's"
FEWEST = 15  # so many random draws all fall in one half less than once in a thousand
MOST = 1_000  # units that are compared
UNLIKE = 2.5  # standard deviations


def lie_apart(
    vectors: sp.csr_array, weights: np.ndarray, drawn: np.ndarray, units: np.ndarray
) -> bool:
    """Say whether some rows leave out half of the corpus in one piece, and differ in their words.

    Neither is enough alone, since the top of a shuffled file is a fair draw. The words are tested
    as in Chen and Qin (2010): under a fair draw, two rows' centred vectors have a product of 0
    on average.

    Parameters
    ----------
    vectors : sparse matrix of shape (rows, terms), in the corpus's order
    weights : array of shape (rows,)
        How many documents each row stands for.
    drawn : bool array of shape (rows,)
    units : int array of shape (drawn rows,)
        Of the rows with one number, which were drawn together, the first stands for all.
    """
    rows = np.flatnonzero(drawn)[np.sort(np.unique(units, return_index=True)[1])]
    if len(rows) < FEWEST:
        return False
    shares = weights / weights.sum()
    places = shares.cumsum()[rows]
    if np.diff(places, append=places[0] + 1).max() < 0.5:
        return False
    mean, own = shares @ vectors, vectors[rows[:: len(rows) // MOST + 1]]
    along = own @ mean
    products = (own @ own.T).toarray() - along[:, None] - along + mean @ mean
    np.fill_diagonal(products, 0)
    return bool(products.sum() > UNLIKE * np.sqrt(2 * (products**2).sum()))
