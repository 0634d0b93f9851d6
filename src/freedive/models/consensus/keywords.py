"""Find the terms that make the rules fire, so that the text can be read without them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

LEAST_REST = 0.05  # added to the squared length of a text's rest, which may be empty


@dataclass(frozen=True, eq=False)
class Keywords:
    """The rules' keywords as the votes show them, which works for every kind of rule.

    Attributes
    ----------
    vectors : sparse matrix of shape (texts, terms)
        The keywords' part of each text's vector.
    rest : array of shape (texts,)
        The length of the other part.
    variety : array of shape (classes,)
        The share of a class's hits that its commonest keyword is not in. At 0, that one keyword
        is all that the rules know, and nothing shows that it misses any row.
    """

    vectors: sp.csr_array
    rest: np.ndarray
    variety: np.ndarray

    @classmethod
    def find(cls, vectors: sp.csr_array, hits: np.ndarray, precision: float) -> Self:
        """Find the terms with which a class's rules fire on at least `precision` of the texts.

        `hits` says where each class's rules fire, and has shape (classes, texts).
        """
        width = vectors.shape[1]
        together = np.array([np.bincount(vectors[rows].indices, minlength=width) for rows in hits])
        frequency, n_hits = np.bincount(vectors.indices, minlength=width), hits.sum(axis=1)
        surprise = -together * np.log((n_hits[:, None] + 1) / (hits.shape[1] + 1))
        # Of so many terms, about one is as surprising as this by chance.
        implies = (together >= precision * frequency) & (surprise > np.log(len(frequency) + 1))

        # A term that only ever stands beside a far commoner keyword is that keyword's context.
        columns = np.flatnonzero(implies.any(axis=0))
        found = vectors[:, columns].tocoo()
        terms = columns[found.col]
        common, commonest = frequency[terms], np.zeros(hits.shape[1], int)
        np.maximum.at(commonest, found.row, common)
        kept = np.isin(terms, terms[2 * common >= commonest[found.row]])

        places = found.row[kept], terms[kept].astype(np.int32)
        part = sp.csr_array((found.data[kept], places), shape=vectors.shape)
        rest = np.sqrt(np.maximum(1 - part.power(2).sum(axis=1), 0) + LEAST_REST)
        variety = 1 - (together * implies).max(axis=1, initial=0) / np.maximum(n_hits, 1)
        return cls(part, rest, variety)
