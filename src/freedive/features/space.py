"""TF-IDF vectors of texts, and their main directions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.features.terms import N_TERMS, as_texts, count_terms
from freedive.storage import State


@dataclass(frozen=True, eq=False)
class TextSpace:
    """The terms that count, and the weight of each."""

    terms: np.ndarray
    idf: np.ndarray

    def weigh(self, counts: sp.csr_array) -> sp.csr_array:
        matrix = counts[:, self.terms]
        matrix.data = (1 + np.log(matrix.data)) * self.idf[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        return matrix

    def score(self, texts: "pl.Series | TextVectors", weights: np.ndarray) -> np.ndarray:
        if isinstance(texts, TextVectors):
            return texts.matrix @ weights
        return self.weigh(count_terms(texts)) @ weights

    def to_state(self) -> State:
        return {"terms": self.terms, "idf": self.idf}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


@dataclass(frozen=True, eq=False)
class TextVectors:
    """A text space, and the vectors of the texts that it was fitted on."""

    space: TextSpace
    matrix: sp.csr_array
    basis: np.ndarray

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def to_state(self) -> State:
        cells = self.matrix.data, self.matrix.indices, self.matrix.indptr
        return {"space": self.space.to_state(), "cells": cells, "basis": self.basis}

    @classmethod
    def from_state(cls, state: State) -> Self:
        space, cells = TextSpace.from_state(state["space"]), state["cells"]
        matrix = sp.csr_array(cells, shape=(len(cells[2]) - 1, len(space.terms)))
        return cls(space, matrix, state["basis"])


def vectorize(texts: Any, random_state: int = 0) -> TextVectors:
    """Fit a text space on `texts`."""
    counts = count_terms(as_texts(texts))
    frequency = np.bincount(counts.indices, minlength=N_TERMS)
    terms = np.flatnonzero(frequency > 1).astype(np.int32)
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + frequency[terms]))
    space = TextSpace(terms, idf.astype(np.float32))
    matrix = space.weigh(counts)
    sample = matrix[:: 1 + matrix.shape[0] // 20_000]
    basis = np.random.default_rng(random_state).standard_normal((len(terms), 300), np.float32)
    for _ in range(2):
        basis = sample.T @ (sample @ basis)
        values, vectors = np.linalg.eigh(basis.T.astype(float) @ basis)
        keep = values > 1e-9 * values[-1]
        basis = basis @ (vectors[:, keep] / np.sqrt(values[keep])).astype(np.float32)
        if not keep.any():
            break
    return TextVectors(space, matrix, basis)
