"""`freedive nlp`: a count or a measure for each document, as CSV.

A command's parameters are its measure's options, so each passes them on as they were parsed.
"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from freedive.cli.options import Columns, Corpus, Encoding, Id, Sheet, Text, reading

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


def _run(context: Context) -> None:
    from freedive import nlp
    from freedive.corpus import open_corpus

    options: dict[str, Any] = dict(context.params)
    how: Any = reading(*map(options.pop, ("text", "id", "columns", "encoding", "sheet")))
    corpus = open_corpus(options.pop("corpus"), **how)
    nlp.commands[str(context.info_name)].write(corpus, **options)


@app.command("count_words")
def count_words(
    context: Context,
    corpus: Corpus,
    word_pattern: WordPattern = None,
    outfile: Outfile = None,
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Count the words."""
    _run(context)


@app.command("count_occurrences")
def count_occurrences(
    context: Context,
    corpus: OneCorpus,
    terms: Terms,
    total_label: Total = None,
    pattern: Pattern = None,
    regex: Annotated[bool, Option("--regex", help="The terms are regular expressions.")] = False,
    outfile: Outfile = None,
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Count each term. Where terms overlap, the first and longest takes the hit."""
    _run(context)


@app.command("enhanced_count_occurrences")
def enhanced_count_occurrences(
    context: Context,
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
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Count each term, and a term that opens a list once for each item."""
    _run(context)


@app.command("count_conditionals")
def count_conditionals(
    context: Context,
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
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Count "if", "unless", "except" and their like."""
    _run(context)


@app.command("shannon_entropy")
def shannon_entropy(
    context: Context,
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
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Measure the variety of the words, in bits."""
    _run(context)


@app.command("sentence_length")
def sentence_length(
    context: Context,
    corpus: Corpus,
    precision: Precision = 2,
    threshold: Threshold = 100,
    outfile: Outfile = None,
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Measure the mean number of words in a sentence."""
    _run(context)


@app.command("sentiment_analysis")
def sentiment_analysis(
    context: Context,
    corpus: Corpus,
    backend: Annotated[str, Option(help="The library to use. There is one.")] = "textblob",
    precision: Precision = 2,
    outfile: Outfile = None,
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Measure polarity and subjectivity."""
    _run(context)


@app.command("flesch_reading_ease")
def flesch_reading_ease(
    context: Context,
    corpus: Corpus,
    threshold: Threshold = -100,
    outfile: Outfile = None,
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Measure Flesch's reading ease."""
    _run(context)


@app.command("text_standard")
def text_standard(
    context: Context,
    corpus: Corpus,
    outfile: Outfile = None,
    text: Text = None,
    id: Id = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Give the school grade on which most readability formulas agree."""
    _run(context)
