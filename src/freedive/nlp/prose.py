"""Sentence length and sentiment."""

from functools import cache
from typing import Any

import polars as pl

from freedive.errors import InputError, require
from freedive.features.spelling import tidy
from freedive.nlp.measure import Measure

# Hyphens, full stops and slashes join the parts of a word; apostrophes and brackets part them.
WORD = r"\w+(?:[-./,:]\w+)*"
ABBREVIATIONS = "mr mrs ms dr st jr sr inc co corp ltd vs e.g i.e u.s u.s.c a.m p.m"


class SentenceLength(Measure):
    """The mean number of words in a sentence. Blank with no sentence, or from `threshold` up.

    Examples
    --------
    >>> SentenceLength.table(pl.DataFrame({"id": ["a"], "text": ["Dr. No left. He ran."]})).rows()
    [('a', 2.5)]
    """

    columns = ("sentence_length",)

    @staticmethod
    def measure(texts: pl.Series, precision: int = 2, threshold: float = 100) -> list[pl.Series]:
        lengths = tidy(texts).str.count_matches(WORD) / count_sentences(texts)
        kept = [None if n is None or 0 < threshold <= n else n for n in lengths]
        return [rounded(kept, precision)]


class SentimentAnalysis(Measure):
    """TextBlob's polarity, from -1 to 1, and subjectivity, from 0 to 1."""

    columns = ("sentiment_polarity", "sentiment_subjectivity")

    @staticmethod
    def measure(texts: pl.Series, backend: str = "textblob", precision: int = 2) -> list[pl.Series]:
        if backend != "textblob":
            raise InputError(f"The only sentiment backend is 'textblob', not {backend!r}.")
        sentiment = require("textblob.en", "nlp").sentiment
        scores = [sentiment(text) for text in tidy(texts)]
        return [rounded([score[at] for score in scores], precision) for at in (0, 1)]


def count_sentences(texts: pl.Series) -> pl.Series:
    """Count each text's sentences. A text without a word has a null."""
    spans = _splitter().span_tokenize
    pairs = zip(tidy(texts), texts.str.contains(r"\w"), strict=True)
    counts = [sum(1 for _ in spans(text)) if has_words else None for text, has_words in pairs]
    return pl.Series(counts, dtype=pl.Int64)


def rounded(values: list[Any], precision: int) -> pl.Series:
    """Round as Python does, keeping blanks."""
    numbers = [None if value is None else round(value, int(precision)) + 0.0 for value in values]
    return pl.Series(numbers, dtype=pl.Float64)


@cache
def _splitter() -> Any:
    """Return NLTK's Punkt with common abbreviations, since its trained model is a download."""
    punkt = require("nltk.tokenize.punkt", "nlp")
    parameters = punkt.PunktParameters()
    parameters.abbrev_types = set(ABBREVIATIONS.split())
    return punkt.PunktSentenceTokenizer(parameters)
