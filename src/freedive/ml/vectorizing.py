"""Turn texts into vectors, and keep the vectorizer.

A `CountVectorizer` with its default settings is run by Polars, with the same result.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from freedive import storage
from freedive.corpus import Corpus
from freedive.corpus.scripts import is_driver
from freedive.errors import InputError
from freedive.ml.documents import as_corpus, batches
from freedive.ml.persistence import Reader, Trusted, encode
from freedive.ml.trainers import Trainers, as_rows
from freedive.storage import StrPath
from freedive.workers.threads import map_in_threads

# What Python's `re` takes for scikit-learn's default token pattern.
TOKEN = r"[\p{L}\p{N}_]{2,}"
PICKLE_START = b"\x80"


def vectorize(corpus: Any, vectorizer: Any = None) -> tuple[Trainers, Any]:
    """Fit a vectorizer to a corpus.

    Parameters
    ----------
    corpus : a driver, or anything that `open_corpus` takes
    vectorizer : a scikit-learn vectorizer, by default `CountVectorizer()`

    Returns
    -------
    trainers : Trainers
    vectorizer : the fitted vectorizer

    Examples
    --------
    >>> trainers, vectorizer = vectorize(pl.Series(["To be, or not to be"]))
    >>> vectorizer.get_feature_names_out().tolist(), trainers.vectors.toarray()
    (['be', 'not', 'or', 'to'], array([[2, 1, 1, 2]]))
    """
    vectorizer = CountVectorizer() if vectorizer is None else vectorizer
    corpus = corpus if is_driver(corpus) else as_corpus(corpus)
    keys: list[Any] = []

    def chunks() -> Iterable[pl.Series]:
        for batch, texts in batches(corpus):
            keys.extend(batch)
            yield texts

    if _is_default(vectorizer):
        vectors = _fit_counts(vectorizer, list(map_in_threads(_count, chunks())))
    else:
        texts = [text for chunk in chunks() for text in chunk]
        try:
            vectors = vectorizer.fit_transform(texts)
        except ValueError as error:
            raise InputError(f"The vectorizer could not be fitted: {error}") from error
    if isinstance(corpus, Corpus) and not corpus.id_columns:
        # Equal texts without ids of their own share a key, and are one trainer.
        rows = dict(zip(keys, range(len(keys)), strict=True))
        keys, vectors = list(rows), as_rows(vectors)[list(rows.values())]
    return Trainers(tuple(keys), vectors), vectorizer


def transform(vectorizer: Any, texts: Iterable[str]) -> Any:
    """Return what a fitted vectorizer makes of texts."""
    if vectorizer is None or vectorizer == "passthrough":
        return list(texts)
    if not (_is_default(vectorizer) and hasattr(vectorizer, "vocabulary_")):
        return vectorizer.transform(list(texts))
    column = texts if isinstance(texts, pl.Series) else pl.Series(list(texts), dtype=pl.String)
    return _renumber(*_count(column), vectorizer.vocabulary_)


def save_vectorizer(vectorizer: Any, path: StrPath) -> None:
    """Write a fitted vectorizer, without pickle.

    Parameters
    ----------
    vectorizer : a fitted scikit-learn vectorizer
    path : path

    Examples
    --------
    >>> save_vectorizer(vectorize("laws")[1], "vectorizer")  # doctest: +SKIP
    """
    storage.save(path, "vectorizer", {"vectorizer": encode(vectorizer)})


def load_vectorizer(path: StrPath, trusted: Trusted = (), modeldefs: StrPath | None = None) -> Any:
    """Read what `save_vectorizer` wrote.

    Parameters
    ----------
    path : path
    trusted, modeldefs : as for `Estimator.load`

    Returns
    -------
    The fitted vectorizer.

    Examples
    --------
    >>> load_vectorizer("vectorizer").transform(["A new law."])  # doctest: +SKIP
    """
    with Path(path).open("rb") as file:
        if file.read(1) == PICKLE_START:
            raise InputError(
                f"{path} is a pickle, which is not loaded because that would run code. In your "
                "script, replace joblib.dump with freedive.ml.save_vectorizer, and run it again."
            )
    reader = Reader(path, trusted, modeldefs)
    return storage.load(path, "vectorizer", lambda state: reader.read(state["vectorizer"]))


def _is_default(vectorizer: Any) -> bool:
    if type(vectorizer) is not CountVectorizer or vectorizer.vocabulary is not None:
        return False
    # The types matter: max_df=1 is a count, and max_df=1.0 a share.
    return repr(vectorizer.get_params()) == repr(CountVectorizer().get_params())


def _count(texts: pl.Series) -> tuple[list[str], sp.csr_matrix]:
    """Return the distinct tokens of some texts, and their counts in each text."""
    tokens = texts.fill_null("").str.to_lowercase().str.extract_all(TOKEN)
    starts = np.append(0, tokens.list.len().to_numpy().cumsum(dtype=np.int64))
    flat = tokens.explode().drop_nulls()
    terms = flat.unique()
    codes = flat.cast(pl.Enum(terms)).to_physical().to_numpy()
    counts = sp.csr_matrix((np.ones(len(codes), np.int64), codes, starts), (len(texts), len(terms)))
    return terms.to_list(), counts


def _renumber(terms: list[str], counts: sp.csr_matrix, vocabulary: dict[str, int]) -> sp.csr_matrix:
    """Move counts to the vocabulary's columns, and drop the terms that it lacks."""
    columns = np.array([vocabulary.get(term, -1) for term in terms], dtype=int)
    known = np.flatnonzero(columns >= 0)
    ones = np.ones(len(known), np.int64)
    moved = counts @ sp.csr_matrix((ones, (known, columns[known])), (len(terms), len(vocabulary)))
    return moved.tocsc().tocsr()  # sorts each row's columns, in linear time


def _fit_counts(vectorizer: Any, parts: list[tuple[list[str], sp.csr_matrix]]) -> sp.csr_matrix:
    terms = sorted({term for part, _ in parts for term in part})
    if not terms:
        raise InputError("The corpus has no words to learn from.")
    vectorizer.vocabulary_ = {term: column for column, term in enumerate(terms)}
    vectorizer.fixed_vocabulary_ = False
    return sp.vstack([_renumber(*part, vectorizer.vocabulary_) for part in parts], format="csr")
