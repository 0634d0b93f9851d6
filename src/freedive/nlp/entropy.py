"""The variety of a text's words."""

import os
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from freedive.corpus import read_text
from freedive.errors import require
from freedive.nlp.measure import Measure
from freedive.nlp.patterns import PatternLike
from freedive.nlp.prose import rounded
from freedive.nlp.words import find_words
from freedive.storage import StrPath

# Articles, pronouns, auxiliaries, prepositions, conjunctions, and the tails of contractions.
STOPWORDS = """
    a an the this that these those each any all both some few more most other such own same no
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves who whom which what
    be am is are was were been being have has had having do does did doing can will should
    of in on at to for from by with about into through during before after above below between
    against over under up down out off until and or but nor if as because while than so then
    not only very too just now here there when where why how again once further s t d m ll re ve
"""


class ShannonEntropy(Measure):
    """The entropy of a text's words in bits, with case kept and plural nouns made singular.

    `stopwords` are left out: a list, a file, or words with commas or spaces between. By default
    they are English function words. A text with no other word is blank.

    Examples
    --------
    >>> corpus = pl.DataFrame({"id": ["a"], "text": ["the dog and the dogs eat eat"]})
    >>> ShannonEntropy.table(corpus).rows()
    [('a', 1.0)]
    """

    columns = ("shannon_entropy",)

    @staticmethod
    def measure(
        texts: pl.Series,
        word_pattern: PatternLike | None = None,
        precision: int = 2,
        stopwords: Iterable[str] | StrPath | None = None,
    ) -> list[pl.Series]:
        words = pl.DataFrame({"word": find_words(texts, word_pattern)}).with_row_index("row")
        counts = words.explode("word").drop_nulls().group_by("row", "word").len()
        stop = _word_list(STOPWORDS if stopwords is None else stopwords)
        lemmas = {word: ShannonEntropy.lemmatize(word) for word in counts["word"].unique()}
        entropies = dict(
            counts.with_columns(lemma=pl.col("word").replace(lemmas))
            .filter(~pl.col("word").is_in(stop) & ~pl.col("lemma").is_in(stop))
            .group_by("row", "lemma")
            .agg(pl.col("len").sum().cast(pl.Float64))
            .group_by("row")
            .agg(pl.col("len").entropy(base=2))
            .rows()
        )
        return [rounded([entropies.get(row) for row in range(len(texts))], precision)]

    @staticmethod
    @lru_cache(maxsize=100_000)
    def lemmatize(word: str) -> str:
        """Return the singular of a lower-case plural noun, and any other word as it is."""
        tag = require("textblob.en", "nlp").lexicon.get
        if word.islower() and tag(word) in ("NNS", "VBZ"):
            for singular in (word.removesuffix("s"), _singularize(word)):
                if tag(singular) == "NN":
                    return singular
        return word


def _singularize(word: str) -> str:
    return require("textblob.en.inflect", "nlp").singularize(word)


def _word_list(words: Iterable[str] | StrPath) -> pl.Series:
    if isinstance(words, os.PathLike) or (isinstance(words, str) and os.path.isfile(words)):  # noqa: PTH113
        words = read_text(words)
    listed = words.replace(",", " ").split() if isinstance(words, str) else list(words)
    return pl.Series(listed, dtype=pl.String).implode()
