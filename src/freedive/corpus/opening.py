"""Turn whatever a user points at into a corpus."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from freedive.classes import fold
from freedive.corpus.archives import is_archive, is_packed
from freedive.corpus.columns import TEXT_NAMES, matching
from freedive.corpus.core import Corpus
from freedive.corpus.decoding import file_encoding, open_text
from freedive.corpus.documents import DocumentFiles, Streamed
from freedive.corpus.extraction import FORMATS
from freedive.corpus.fields import with_fields
from freedive.corpus.frames import Frame, is_frame
from freedive.corpus.partitions import in_order, partitioned
from freedive.corpus.scripts import driver_script, is_driver, load_driver
from freedive.corpus.sources import Hints, Source
from freedive.corpus.structures import as_tuple
from freedive.corpus.tables import JSON, PARQUET, WORKBOOK, decompressed, open_table
from freedive.corpus.walking import Parts, suffix_of, walk
from freedive.errors import InputError, listing

PLAIN = {".txt", ".md"}
TABLES = {".csv", ".tsv"} | JSON | PARQUET | WORKBOOK


def open_corpus(
    sources: Any,
    *,
    text: str | None = None,
    id: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | Sequence[str] | None = None,
    cache: bool = True,
    usual_text: str | None = None,
    usual_id: str | Sequence[str] | None = None,
) -> Corpus:
    """Open documents for reading in chunks.

    Parameters
    ----------
    sources : path, several paths, frame, column of texts, or driver
        A path is a table, a document, a folder or an archive of either, or a folder with a
        `driver.py`. Frames and columns may be pandas' or Polars'.
    text : str, optional
        The column of texts, where it is not evident.
    id : str or sequence of str, optional
        The column that names each document once, or the columns that do so together.
    columns : sequence of str, optional
        The names of the columns of a file with no header.
    encoding : str, optional
        Needed only for files that are not UTF-8, UTF-16 or Windows-1252.
    sheet : str or sequence of str, optional
        The sheets of a workbook to read, where they are not evident.
    cache : bool
        Keep the text of PDF and other such files between runs.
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
    ids, usual_ids = as_tuple(id or ()), as_tuple(usual_id or ())
    hints = Hints(text or usual_text, ids or usual_ids, names, encoding, sheets, cache)
    if is_frame(sources):
        found: list[Source] = [Frame(sources)]
    elif is_driver(sources):
        found = [Streamed(sources)]
    else:
        found = _open_paths(_paths(sources), hints, text)
    own_text = found[0].text if isinstance(found[0], Streamed) else None
    found = [with_fields(source) for source in found]
    if not (text := text or own_text) and usual_text and _are_present([usual_text], found):
        text = usual_text
    ids = ids or (usual_ids if _are_present(usual_ids, found) else ())
    return Corpus(found, text=text, ids=ids, scratch=hints.scratch)


def _are_present(names: Sequence[str], sources: list[Source]) -> bool:
    return all(matching(name, source.schema) for name in names for source in sources)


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
    """Open each path. Documents are named from the nearest folder that holds them all."""
    places = [os.path.abspath(p if p.is_dir() or is_archive(p.name) else p.parent) for p in paths]  # noqa: PTH100
    homes = [Path(place).parts for place in places]
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*homes, strict=False))
    shared = len(list(levels))  # none, for two drives
    opened = {p: decompressed(p, hints) for p in paths if p.is_file() and not is_archive(p.name)}
    plain = [file for file in opened.values() if file.suffix.lower() in PLAIN]
    tabular = hints.columns or fold(text or "text") != "text"
    suffixes = {*FORMATS, *(() if tabular or all(_has_header(f, hints) for f in plain) else PLAIN)}
    found: list[Source | tuple[Parts, Path]] = []
    for path, home in zip(paths, homes, strict=True):
        above, script = tuple(part.rstrip("\\") for part in home[shared:]), driver_script(path)
        if script.suffix == ".py" and script.is_file():
            found.append(Streamed(load_driver(script), script.absolute()))
        elif path.is_dir() or is_archive(path.name):
            found += _open_folder(path, above, hints)
        elif (file := opened.get(path, path)).suffix.lower() in suffixes:
            found.append(((*above, path.name if file is path else path.stem), file))
        else:
            found += open_table(file, hints)
    sources: list[Any] = []
    for is_source, run in groupby(found, lambda item: isinstance(item, Source)):
        items: list[Any] = list(run)
        sources += items if is_source else [DocumentFiles("the files", items, hints)]
    return sources


def _open_folder(folder: Path, above: Parts, hints: Hints) -> list[Source]:
    """Open a folder or an archive, and the archives in a folder."""
    found: list[tuple[Parts, Any]] = []
    for parts, path in walk(folder, above) if folder.is_dir() else [(above, str(folder))]:
        if not is_packed(path):
            found.append((parts, path))
            continue
        inside = hints.scratch.unpack(Path(path))
        stem = re.sub(r"(\.tar)?\.\w+$", "", Path(path).name)
        if is_archive(path) and all(names[:-1][:1] == (stem,) for names, _ in inside):
            inside = [(names[1:], file) for names, file in inside]  # the folder that was packed
        found += [
            ((*(parts if is_archive(path) else parts[:-1]), *names), file) for names, file in inside
        ]
    tables = [(parts, path) for parts, path in found if suffix_of(parts[-1]) in TABLES]
    if not tables:
        return [DocumentFiles(str(folder), found, hints)]
    if len(tables) < len(found):
        raise InputError(
            f"{folder} holds tables ({listing((f'{path}' for _, path in tables), 3)}) beside other "
            "files. To read the tables, name them; to read the other files as documents, move the "
            "tables out."
        )
    files = [(parts, p if isinstance(p, Path) else Path(p)) for parts, p in tables]
    # Spark writes a file for an empty partition too.
    kept = [
        (names, p) for names, p in files if p.stat().st_size or not names[-1].startswith("part")
    ]
    return [
        partitioned(source, parts)
        for parts, path in sorted(kept or files, key=lambda file: in_order(file[0]))
        for source in open_table(path, hints)
    ]


def _has_header(path: Path, hints: Hints) -> bool:
    """Tell a table that was saved as a text file from a document, by its first line."""
    with open_text(path, file_encoding(path, hints.encoding)) as file:
        cells = re.split(r"[\t,;|]", file.readline(2000).strip())
    names = TEXT_NAMES | {fold(hints.text or "text")}
    named = any(fold(cell).strip('"') in names for cell in cells)
    return named and all(len(cell) < 40 for cell in cells)
