"""A corpus's main themes, for someone who has no rules yet."""

import warnings

import numpy as np
import polars as pl

from freedive.report.phrases import phrases
from freedive.report.scored import SEED
from freedive.report.wording import Figures

MAX_TEXTS, MAX_CHARACTERS = 4_000, 2_000
THEMES, WORDS = 12, 7
COMMON = 0.4  # a word in more than this share of the texts marks no theme


def themes(texts: pl.Series) -> list[Figures]:
    """Return each theme's `share` of the documents and its typical `words`, the largest first.

    The method is non-negative matrix factorisation of TF-IDF (Xu, Liu and Gong 2003).
    """
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer

    texts = texts.sample(min(len(texts), MAX_TEXTS), seed=SEED).str.head(MAX_CHARACTERS)
    names, matrix = phrases(texts, 2 + len(texts) // 1000)
    plain = ~names.str.contains("[ ']") & ~names.is_in(list(ENGLISH_STOP_WORDS))
    kept = plain.to_numpy() & (np.diff(matrix.indptr) <= COMMON * len(texts))
    if (size := min(THEMES, int(len(texts) ** 0.5 / 2), kept.sum() // WORDS)) < 2:
        return []
    names, model = names.filter(kept), NMF(size, init="nndsvd", tol=1e-3, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # it need not converge to show the themes
        parts = model.fit_transform(TfidfTransformer().fit_transform(matrix[:, kept]))
    parts *= np.linalg.norm(model.components_, axis=1)
    shares = np.bincount(parts.argmax(axis=1)[parts.any(axis=1)], minlength=size) / len(texts)
    return [
        {
            "share": float(shares[t]),
            "words": names.gather(np.argsort(-model.components_[t])[:WORDS]).to_list(),
        }
        for t in np.argsort(-shares)
        if shares[t]
    ]
