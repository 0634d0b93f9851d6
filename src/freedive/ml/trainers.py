"""The vectors of the training documents, and their join with labels."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from freedive import storage
from freedive.errors import InputError, listing
from freedive.ml.index import as_index, join, plain
from freedive.ml.labels import Labels
from freedive.ml.targets import Target
from freedive.storage import State, StrPath

log = logging.getLogger(__name__)


class Trainers(NamedTuple):
    """The training documents: their keys, and a row of `vectors` for each.

    `vectors` is a sparse matrix or an array, or the texts if the candidates vectorize them.
    """

    index: Iterable[Any]  # type: ignore[assignment]
    vectors: Any

    def save(self, path: StrPath) -> None:
        """Write the trainers as plain data."""
        index, vectors = _checked(self)
        if sp.issparse(vectors):
            parts = (vectors.data, vectors.indices, vectors.indptr)
            vectors = {"parts": parts, "shape": vectors.shape}
        elif vectors.dtype == object:
            vectors = vectors.tolist()
        storage.save(path, "trainers", {"index": plain(index), "vectors": vectors})

    @classmethod
    def load(cls, path: StrPath) -> "Trainers":
        """Read what `save` wrote."""

        def build(state: State) -> Trainers:
            vectors = state["vectors"]
            if isinstance(vectors, dict):
                vectors = sp.csr_matrix(vectors["parts"], shape=vectors["shape"])
                vectors.check_format(full_check=True)
            return cls(*_checked(cls(state["index"], vectors)))

        return storage.load(path, "trainers", build)


def examples(trainers: Trainers | StrPath, labels: Labels, partial: bool) -> tuple[Any, Target]:
    """Join trainers and labels on the index. Return the labelled rows of both, in one order."""
    if not isinstance(trainers, Trainers):
        trainers = Trainers.load(trainers)
    index, vectors = _checked(trainers)
    positions, target = join(index, labels.index, partial), labels.target
    labelled = np.append(target.labelled, False)[positions]
    if left_out := np.count_nonzero(~labelled):
        log.warning("%d of %d trainers are unlabelled and left out.", left_out, len(index))
    picked = (np.cumsum(target.labelled) - 1)[positions[labelled]]
    weights = None if target.weights is None else target.weights[picked]
    target = target._replace(labelled=labelled, values=target.values[picked], weights=weights)
    check_learnable(target)
    return vectors[labelled], target


def check_learnable(target: Target) -> None:
    """Refuse labels from which nothing can be learnt."""
    found = np.unique(target.values).tolist()
    if len(found) < 2:
        raise InputError(
            f"Training needs two classes or more, and the labels have {listing(found) or 'none'}. "
            "None and -1 mean unlabelled; to make -1 a class, list it in Labels(classes=...)."
        )


def as_rows(vectors: Any) -> Any:
    """Return vectors or texts in a form that an array of row numbers can index."""
    if sp.issparse(vectors):
        return sp.csr_matrix(vectors)
    if hasattr(vectors, "__array__"):
        return np.asarray(vectors)
    rows = list(vectors)
    return np.array(rows, dtype=object if rows and isinstance(rows[0], str) else None)


def _checked(trainers: Trainers) -> tuple[tuple[Any, ...], Any]:
    index, vectors = as_index(trainers.index), as_rows(trainers.vectors)
    if len(index) != vectors.shape[0]:
        raise InputError(
            f"The trainers have {vectors.shape[0]:,} vectors for {len(index):,} index keys. "
            "Take the streamer's index after it has given all its documents."
        )
    return index, vectors
