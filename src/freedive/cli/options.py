"""The arguments that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Corpus = Annotated[
    list[Path],
    Argument(
        metavar="CORPUS...",
        help="Tables (CSV, JSON, Parquet, xlsx), documents (text, PDF, Word, HTML, XML, e-mail), "
        "folders or archives of those, or a folder with a driver.py.",
    ),
]
Text = Annotated[str | None, Option(metavar="COL", help="The text column, if it is not evident.")]
Id = Annotated[
    list[str] | None,
    Option(metavar="COL", help="The column that identifies a document. May be repeated."),
]
Columns = Annotated[
    str | None, Option(metavar="A,B", help="Names for the columns of a file with no header.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The files' encoding, if it is detected wrongly.")
]
Sheet = Annotated[
    list[str] | None, Option(metavar="NAME", help="A workbook's sheet to read. May be repeated.")
]
Rules = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A TOML or Python rules file, or a dictionary. May be repeated."),
]
Split = Annotated[
    str | None,
    Option(metavar="paragraphs|sentences|pages", help="Label passages of the documents."),
]
Keep = Annotated[
    str | None, Option(metavar="A,B|all", help="Copy these columns of the corpus to the labels.")
]
Gold = Annotated[
    str | None, Option(metavar="COL|FILE", help="True labels for some documents, to learn from.")
]
Encoder = Annotated[
    str | None,
    Option(
        metavar="NAME", help="A sentence encoder, such as Xenova/all-MiniLM-L6-v2, or a folder."
    ),
]
Teacher = Annotated[
    str | None,
    Option(metavar="MODEL", help="Ask this language model about the documents that matter most."),
]
TeacherUrl = Annotated[
    str | None,
    Option(
        metavar="URL", help="Its OpenAI-compatible endpoint. Default: OPENAI_BASE_URL, or OpenAI."
    ),
]
Budget = Annotated[int, Option(metavar="N", min=0, help="The most documents that it is sent.")]
Truth = Annotated[str | None, Option(metavar="COL|FILE", help="True labels, used only to score.")]
By = Annotated[
    list[str] | None,
    Option(
        metavar="COL", help="Give shares and scores for each value of a column. May be repeated."
    ),
]
Weight = Annotated[str | None, Option(metavar="COL", help="Give shares of this column's total.")]
Precision = Annotated[
    float | None,
    Option(
        metavar="P", help="Mark labels as sure, so that at least P are right. Needs random gold."
    ),
]
Format = Annotated[str, Option(metavar="csv|parquet", help="The labels' format.")]
Multilabel = Annotated[bool, Option("--multilabel", help="Decide each class on its own.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Cache = Annotated[bool, Option(help="Keep extracted texts, embeddings and answers between runs.")]


READING = {"text": Text, "id": Id, "columns": Columns, "encoding": Encoding, "sheet": Sheet}


def tell(notes: list[str]) -> None:
    """Say on stderr what was chosen or passed over in reading a corpus."""
    from freedive.report.wording import harmless

    for note in notes:
        print(harmless(note, 500), file=sys.stderr)


def reads_corpus(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how to read a corpus. The command gets them in `**reading`."""

    @functools.wraps(command)
    def run(*, columns: str | None, **arguments: Any) -> None:
        command(columns=columns and [name.strip() for name in columns.split(",")], **arguments)

    *own, _ = inspect.signature(command).parameters.values()
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in READING.items()
    ]
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return run
