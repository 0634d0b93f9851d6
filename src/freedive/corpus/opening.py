"""Turn whatever a user points at into a corpus."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

from freedive.classes import fold
from freedive.corpus.columns import TEXT_NAMES, matching
from freedive.corpus.core import Corpus
from freedive.corpus.decoding import file_encoding, open_text
from freedive.corpus.documents import Streamed, TextFiles
from freedive.corpus.frames import Frame, is_frame
from freedive.corpus.scripts import driver_script, is_driver, load_driver
from freedive.corpus.sources import Hints, Source
from freedive.corpus.tables import JSON, PARQUET, WORKBOOK, open_table
from freedive.corpus.walking import walk
from freedive.errors import InputError, listing

PLAIN = {".txt", ".md"}
TABLES = {".csv", ".tsv"} | JSON | PARQUET | WORKBOOK


def open_corpus(
    sources: Any,
    *,
    text: str | None = None,
    id: str | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | Sequence[str] | None = None,
    usual_text: str | None = None,
    usual_id: str | None = None,
) -> Corpus:
    """Open documents for reading in chunks.

    Parameters
    ----------
    sources : path, several paths, frame, column of texts, or driver
        A path is a CSV, TSV, JSON Lines, JSON, Parquet or xlsx file, a folder of text files, or
        a folder with a `driver.py`. Frames and columns may be pandas' or Polars'.
    text : str, optional
        The column of texts, where it is not evident.
    id : str, optional
        A column that names each document once.
    columns : sequence of str, optional
        The names of the columns of a file with no header.
    encoding : str, optional
        Needed only for files that are not UTF-8, UTF-16 or Windows-1252.
    sheet : str or sequence of str, optional
        The sheets of a workbook to read, where they are not evident.
    usual_text, usual_id : str, optional
        Stand-ins for `text` and `id`, such as a saved model's, used if there are such columns.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import polars as pl
    >>> corpus = open_corpus(pl.DataFrame({"id": [7, 8], "Body": ["Win a prize", None]}))
    >>> corpus.text, corpus.id_columns
    ('Body', ('id',))
    >>> [chunk.rows() for chunk in corpus.chunks()]
    [[('7', 'Win a prize'), ('8', '')]]
    """
    names = columns.split(",") if isinstance(columns, str) else columns
    sheets = [sheet] if isinstance(sheet, str) else sheet or ()
    hints = Hints(text or usual_text, id or usual_id, names, encoding, sheets)
    if is_frame(sources):
        found: list[Source] = [Frame(sources)]
    elif is_driver(sources):
        found = [Streamed(sources)]
    else:
        found = _open_paths(_paths(sources), hints, text)
    own_text = found[0].text if isinstance(found[0], Streamed) else None
    text = text or own_text or _if_present(usual_text, found)
    return Corpus(found, text=text, id=id or _if_present(usual_id, found))


def _if_present(name: str | None, sources: list[Source]) -> str | None:
    return name if name and all(matching(name, source.schema) for source in sources) else None


def _paths(sources: Any) -> list[Path]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes | dict)
    items = list(sources) if several else [sources]
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        raise InputError(
            "A corpus is one or more paths, a pandas or Polars frame or column, or a driver, "
            f"not {sources!r:.60}."
        )
    seen: set[str] = set()
    for item in items:
        if not os.path.exists(item):  # noqa: PTH110 (Path.exists raises if the name is too long)
            prose = isinstance(item, str) and " " in item and not Path(item).suffix.strip(".")
            hint = ' To pass texts, put them in a frame: pl.DataFrame({"text": texts}).' * prose
            raise InputError(f"{os.fspath(item):.200} does not exist.{hint}")
        if (real := os.path.realpath(item)) in seen:
            raise InputError(f"{item} is given twice.")
        seen.add(real)
    return [Path(item) for item in items]


def _open_paths(paths: list[Path], hints: Hints, text: str | None) -> list[Source]:
    """Open each path. Text files are named from the nearest folder that holds them all."""
    homes = [Path(os.path.abspath(p if p.is_dir() else p.parent)).parts for p in paths]  # noqa: PTH100
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*homes, strict=False))
    shared = len(list(levels))  # none, for two drives
    plain = [path for path in paths if path.suffix.lower() in PLAIN and path.is_file()]
    tabular = hints.columns or fold(text or "text") != "text"
    documents = set() if tabular or all(_has_header(path, hints) for path in plain) else set(plain)
    sources: list[Source] = []
    for path, home in zip(paths, homes, strict=True):
        above, script = tuple(part.rstrip("\\") for part in home[shared:]), driver_script(path)
        if script.suffix == ".py" and script.is_file():
            sources.append(Streamed(load_driver(script), script.absolute()))
        elif path.is_dir():
            sources += _open_folder(path, above, hints)
        elif path in documents:
            if not (sources and isinstance(sources[-1], TextFiles)):
                sources.append(TextFiles("the text files", [], hints.encoding))
            cast(TextFiles, sources[-1]).found.append(((*above, path.name), str(path)))
        else:
            sources += open_table(path, hints)
    return sources


def _open_folder(folder: Path, above: tuple[str, ...], hints: Hints) -> list[Source]:
    found = list(walk(folder, above))
    tables = [path for _, path in found if path[path.rfind(".") :].lower() in TABLES]
    if not tables:
        return [TextFiles(str(folder), found, hints.encoding)]
    if len(tables) < len(found):
        raise InputError(
            f"{folder} holds tables ({listing(tables, 3)}) beside other files. To read the tables, "
            "name them; to read the other files as documents, move the tables out."
        )
    return [source for table in tables for source in open_table(Path(table), hints)]


def _has_header(path: Path, hints: Hints) -> bool:
    """Tell a table that was saved as a text file from a document, by its first line."""
    with open_text(path, file_encoding(path, hints.encoding)) as file:
        cells = re.split(r"[\t,;|]", file.readline(2000).strip())
    names = TEXT_NAMES | {fold(hints.text or "text")}
    named = any(fold(cell).strip('"') in names for cell in cells)
    return named and all(len(cell) < 40 for cell in cells)
