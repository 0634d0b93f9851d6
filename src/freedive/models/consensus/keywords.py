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
        present = vectors.sign()
        together = (present.T @ hits.T.astype(np.float32)).T
        frequency, n_hits = present.sum(axis=0), hits.sum(axis=1)
        surprise = -together * np.log((n_hits[:, None] + 1) / (hits.shape[1] + 1))
        # Of so many terms, about one is as surprising as this by chance.
        implies = (together >= precision * frequency) & (surprise > np.log(len(frequency) + 1))

        # A term that only ever stands beside a far commoner keyword is that keyword's context.
        columns = np.flatnonzero(implies.any(axis=0))
        cells = present[:, columns].tocoo()
        common, commonest = frequency[columns][cells.col], np.zeros(hits.shape[1], np.float32)
        np.maximum.at(commonest, cells.row, common)
        is_keyword = np.zeros(len(frequency), np.float32)
        is_keyword[columns[cells.col[2 * common >= commonest[cells.row]]]] = 1

        part = vectors @ sp.diags_array(is_keyword, format="csr")
        rest = np.sqrt(np.maximum(1 - part.power(2).sum(axis=1), 0) + LEAST_REST)
        variety = 1 - (together * implies).max(axis=1, initial=0) / np.maximum(n_hits, 1)
        return cls(part, rest, variety)
