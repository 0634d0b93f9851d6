"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Corpus = Annotated[
    list[Path],
    Argument(
        metavar="CORPUS...",
        help="CSV, TSV, JSON Lines, JSON, Parquet or xlsx files, or a folder of text files or with "
        "a driver.py.",
    ),
]
Text = Annotated[str | None, Option(metavar="COL", help="The text column, if it is not evident.")]
Id = Annotated[str | None, Option(metavar="COL", help="The column that identifies a document.")]
Columns = Annotated[
    str | None, Option(metavar="A,B", help="Names for the columns of a file with no header.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The files' encoding, if it is detected wrongly.")
]
Sheet = Annotated[
    list[str] | None, Option(metavar="NAME", help="A workbook's sheet to read. May be repeated.")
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
Multilabel = Annotated[bool, Option("--multilabel", help="Decide each class on its own.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Cache = Annotated[bool, Option(help="Keep text features between runs.")]


def reading(
    text: str | None,
    id: str | None,
    columns: str | None,
    encoding: str | None,
    sheet: list[str] | None,
) -> dict[str, object]:
    """Return the options that say how to read a corpus, as the library takes them."""
    names = None if columns is None else [name.strip() for name in columns.split(",")]
    return {"text": text, "id": id, "columns": names, "encoding": encoding, "sheet": sheet}
