"""Readability formulas, on Pyphen's syllables.

Words, sentences and rounding follow textstat 0.7.3, so the figures continue QuantGov's. Later
versions of textstat download a pronouncing dictionary, and give other figures.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from freedive.errors import require
from freedive.features.spelling import tidy
from freedive.nlp.measure import Measure

# Up to the next full stop, question mark or exclamation mark. Under three words is no sentence.
SENTENCE = r"[^\s.!?]+\s+[^\s.!?]+\s+[^\s.!?][^.!?]*"
SAMPLE_WORDS = 100
# The lowest reading ease of each school grade.
EASE_GRADES = (
    (90, (5,)),
    (80, (6,)),
    (70, (7,)),
    (60, (8, 9)),
    (50, (10,)),
    (40, (11,)),
    (30, (12,)),
)


class FleschReadingEase(Measure):
    """Flesch's reading ease, truncated. Blank with no word, or from `threshold` down.

    Examples
    --------
    >>> corpus = pl.DataFrame({"id": ["a", "b"], "text": ["The cat sat.", ""]})
    >>> FleschReadingEase.table(corpus).rows()
    [('a', 119), ('b', None)]
    """

    columns = ("flesch_reading_ease",)

    @staticmethod
    def measure(texts: pl.Series, threshold: float = -100) -> list[pl.Series]:
        scores = [_ease(counts) if counts.words else None for counts in _count(tidy(texts))]
        kept = [None if s is None or (threshold and s <= threshold) else int(s) for s in scores]
        return [pl.Series(kept, dtype=pl.Int64)]


class TextStandard(Measure):
    """The school grade on which most of eight formulas agree. Blank with no word.

    Examples
    --------
    >>> text = "Each applicant shall submit the required documents before the stated deadline."
    >>> TextStandard.table(pl.DataFrame({"id": ["a"], "text": [text]}))["text_standard"][0]
    '...th and ...th grade'
    """

    columns = ("text_standard",)

    @staticmethod
    def measure(texts: pl.Series) -> list[pl.Series]:
        texts = tidy(texts)
        samples = texts.str.extract(rf"^\s*((?:\S+\s*){{0,{SAMPLE_WORDS}}})")
        phrases: list[str | None] = []
        for counts, sample, hard in zip(
            _count(texts), _count(samples), _unfamiliar(texts), strict=True
        ):
            grade = (
                Counter(_grades(counts, sample, hard)).most_common(1)[0][0]
                if counts.words
                else None
            )
            phrases.append(None if grade is None else f"{_nth(grade - 1)} and {_nth(grade)} grade")
        return [pl.Series(phrases, dtype=pl.String)]


class _Counts(NamedTuple):
    words: int
    syllables: int
    long_words: int  # of three syllables or more
    letters: int
    characters: int
    sentences: int


def _count(texts: pl.Series) -> Iterator[_Counts]:
    bare = texts.str.replace_all(r"[^\p{L}\p{N}_\s.!?]+", "")
    words = bare.str.replace_all(r"[.!?]+", "").str.to_lowercase().str.extract_all(r"\S+")
    known = {word: _syllables(word) for word in words.explode().drop_nulls().unique()}
    syllables = words.list.eval(pl.element().replace_strict({"": 0} | known, return_dtype=pl.Int64))
    columns = (
        words.list.len(),
        syllables.list.sum(),
        syllables.list.eval(pl.element() >= 3).list.sum(),
        words.list.join("").str.len_chars(),
        texts.str.len_chars() - texts.str.count_matches(r"\s"),
        bare.str.count_matches(SENTENCE).clip(1),
    )
    return map(_Counts, *columns)


def _ease(counts: _Counts) -> float:
    length, syllables = (
        _round(counts.words / counts.sentences, 1),
        _round(counts.syllables / counts.words, 1),
    )
    return _round(206.835 - 1.015 * length - 84.6 * syllables, 2)


def _grades(counts: _Counts, sample: _Counts, unfamiliar: set[str]) -> Iterator[int]:
    """Yield each formula's votes: its grade, rounded and rounded up."""
    words, sentences = counts.words, counts.sentences
    length, hard_share = _round(words / sentences, 1), 100 * len(unfamiliar) / words
    kincaid = _round(0.39 * length + 11.8 * _round(counts.syllables / words, 1) - 15.59, 1)
    smog = (
        _round(1.043 * math.sqrt(30 * counts.long_words / sentences) + 3.1291, 1)
        if sentences >= 3
        else 0
    )
    coleman_liau = (
        5.8 * _round(counts.letters / words, 2) - 29.6 * _round(sentences / words, 2) - 15.8
    )
    automated = (
        4.71 * _round(counts.characters / words, 2) + 0.5 * _round(words / sentences, 2) - 21.43
    )
    dale_chall = 0.1579 * hard_share + 0.0496 * length + 3.6365 * (hard_share > 5)
    points = (sample.words + 2 * sample.long_words) / sample.sentences
    linsear = (points if points > 20 else points - 2) / 2
    fog = 0.4 * (length + 100 * sum(_syllables(word) >= 3 for word in unfamiliar) / words)
    yield from (int(_round(kincaid, 0)), math.ceil(kincaid))
    ease = _ease(counts)
    yield from next((grades for lowest, grades in EASE_GRADES if lowest <= ease < 100), (13,))
    for grade in (
        smog,
        _round(coleman_liau, 2),
        _round(automated, 1),
        _round(dale_chall, 2),
        linsear,
        _round(fog, 2),
    ):
        yield from (int(_round(grade, 0)), math.ceil(grade))


def _unfamiliar(texts: pl.Series) -> Iterator[set[str]]:
    """Yield each text's distinct words that are not on Dale and Chall's list."""
    words = texts.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}_=']+").list.unique()
    return (set(row) - _familiar() for row in words.to_list())


def _round(number: float, places: int) -> float:
    return math.floor(number * 10**places + 0.5) / 10**places


def _nth(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) or number < 0 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


@lru_cache(maxsize=100_000)
def _syllables(word: str) -> int:
    hyphenator = _hyphenator()
    count = len(hyphenator.positions(word.replace("'", "").replace("=", ""))) + 1
    hyphenator.hd.cache.clear()  # it has no bound
    return count


@cache
def _hyphenator() -> Any:
    return require("pyphen", "nlp").Pyphen(lang="en_US")


@cache
def _familiar() -> frozenset[str]:
    """Read the list from textstat's files. Importing textstat would import all of NLTK."""
    file = distribution("textstat").locate_file("textstat/resources/en/easy_words.txt")
    return frozenset(Path(str(file)).read_text(encoding="utf-8").split())
