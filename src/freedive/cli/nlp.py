"""`freedive nlp`: a count or a measure for each document, as CSV.

A command's parameters are its measure's options, so each passes them on as they were parsed.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from freedive.cli.options import READING, Corpus, reads_corpus, tell

app = Typer(help="Count words and terms, and measure readability.", no_args_is_help=True)

OneCorpus = Annotated[Path, Argument(help="A driver's folder, a folder of texts, or a table.")]
Outfile = Annotated[
    Path | None, Option("-o", "--outfile", help="The CSV file to write, instead of stdout.")
]
Precision = Annotated[int, Option(help="The number of decimal places.")]
Terms = Annotated[list[str], Argument(help="The words and phrases to count, in any case.")]
Total = Annotated[
    str | None, Option("--total_label", metavar="LABEL", help="Add a column with the sum.")
]
Pattern = Annotated[
    str | None, Option(help="A regular expression around the terms, which stand at {}.")
]
WordPattern = Annotated[
    str | None, Option("--word_pattern", "-wp", help="A regular expression for one word.")
]
Threshold = Annotated[int, Option(help="Leave a value at or past this blank. 0 keeps all.")]


def _measure(command: Callable[..., None]) -> None:
    """Add the command of a measure, given a function that declares its options and its help."""

    @functools.wraps(command)
    def run(corpus: Any, **options: Any) -> None:
        from freedive import nlp
        from freedive.corpus import open_corpus

        reading = {name: options.pop(name) for name in READING}
        corpus = open_corpus(corpus, **reading)
        nlp.commands[command.__name__].write(corpus, **options)
        tell(corpus.notes)

    app.command(command.__name__)(reads_corpus(run))


@_measure
def count_words(
    corpus: Corpus,
    word_pattern: WordPattern = None,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Count the words."""


@_measure
def count_occurrences(
    corpus: OneCorpus,
    terms: Terms,
    total_label: Total = None,
    pattern: Pattern = None,
    regex: Annotated[bool, Option("--regex", help="The terms are regular expressions.")] = False,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Count each term. Where terms overlap, the first and longest takes the hit."""


@_measure
def enhanced_count_occurrences(
    corpus: OneCorpus,
    terms: Terms,
    total_label: Total = None,
    pattern: Pattern = None,
    point_pattern: Annotated[
        str | None, Option("--point_pattern", help="A regular expression that finds an item.")
    ] = None,
    line_split: Annotated[
        str, Option("--line_split", help="What separates lines.", show_default=False)
    ] = "\n",
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Count each term, and a term that opens a list once for each item."""


@_measure
def count_conditionals(
    corpus: Corpus,
    case_sensitive: Annotated[
        bool,
        Option(
            "--case_sensitive", "--case-sensitive", help="Count lower case only, as QuantGov does."
        ),
    ] = False,
    rate: Annotated[
        bool, Option("--rate", help="Add a column with the count per sentence.")
    ] = False,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Count "if", "unless", "except" and their like."""


@_measure
def shannon_entropy(
    corpus: Corpus,
    word_pattern: WordPattern = None,
    stopwords: Annotated[
        str | None,
        Option(
            "--stopwords",
            "-sw",
            help="Words to leave out, with commas or spaces between, or a file of them.",
        ),
    ] = None,
    precision: Precision = 2,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Measure the variety of the words, in bits."""


@_measure
def sentence_length(
    corpus: Corpus,
    precision: Precision = 2,
    threshold: Threshold = 100,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Measure the mean number of words in a sentence."""


@_measure
def sentiment_analysis(
    corpus: Corpus,
    backend: Annotated[str, Option(help="The library to use. There is one.")] = "textblob",
    precision: Precision = 2,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Measure polarity and subjectivity."""


@_measure
def flesch_reading_ease(
    corpus: Corpus,
    threshold: Threshold = -100,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Measure Flesch's reading ease."""


@_measure
def text_standard(
    corpus: Corpus,
    outfile: Outfile = None,
    **reading: Any,
) -> None:
    """Give the school grade on which most readability formulas agree."""
