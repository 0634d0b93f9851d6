"""Any corpus, as documents with an index."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from freedive.corpus import Corpus, CorpusStreamer, Document, load_driver, open_corpus
from freedive.corpus.identity import document_ids
from freedive.corpus.scripts import driver_script, is_driver
from freedive.corpus.sources import PROBLEM

BATCH_DOCUMENTS, BATCH_CHARACTERS = 10_000, 2_000_000


def as_corpus(corpus: Any) -> Corpus:
    """Open a corpus, unless it is open."""
    return corpus if isinstance(corpus, Corpus) else open_corpus(corpus)


def slices(corpus: Corpus) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
    """Yield ids and texts, a few megabytes at a time: their tokens take many times the room.

    A file that gave no text has a null.
    """
    for chunk in corpus.chunks(()):
        ends = chunk[corpus.text].str.len_bytes().cast(pl.Int64).cum_sum()
        start = 0
        for size in (ends // BATCH_CHARACTERS).unique_counts():
            part, start = chunk.slice(start, size), start + size
            texts = part[corpus.text]
            if PROBLEM in part:
                texts = texts.zip_with(part[PROBLEM].is_null(), texts.clear(size))
            yield document_ids(part, corpus.text, corpus.id_columns), texts


def get_streamer(corpus: Any) -> CorpusStreamer:
    """Stream any corpus as documents with an index.

    Parameters
    ----------
    corpus : a driver, a driver's folder, or anything that `open_corpus` takes

    Returns
    -------
    CorpusStreamer

    Examples
    --------
    >>> list(get_streamer(pl.DataFrame({"id": ["007"], "text": ["Shaken."]})))
    [Document(index=('007',), text='Shaken.')]
    """
    if isinstance(corpus, str | os.PathLike):
        script = driver_script(Path(corpus))
        corpus = load_driver(script) if script.suffix == ".py" and script.is_file() else corpus
    if is_driver(corpus):
        return CorpusStreamer(corpus.stream())
    pairs = (pair for keys, texts in batches(corpus) for pair in zip(keys, texts, strict=True))
    return CorpusStreamer(Document(*pair) for pair in pairs)


def batches(corpus: Any, *args: Any, **kwargs: Any) -> Iterator[tuple[list[Any], pl.Series]]:
    """Yield the keys and the texts of a bounded number of documents at a time.

    Further arguments go to a driver's `stream`. A driver's keys stay as it gave them.
    """
    if not (is_driver(corpus) or args or kwargs):
        yield from ((ids.rows(), texts.fill_null("")) for ids, texts in slices(as_corpus(corpus)))
        return
    driver = corpus if is_driver(corpus) else load_driver(corpus)
    keys, texts, size = [], [], 0
    for key, text in driver.stream(*args, **kwargs):
        keys.append(key)
        texts.append(text)
        size += len(text)
        if size >= BATCH_CHARACTERS or len(keys) >= BATCH_DOCUMENTS:
            yield keys, pl.Series(texts, dtype=pl.String)
            keys, texts, size = [], [], 0
    if keys:
        yield keys, pl.Series(texts, dtype=pl.String)
