"""List the documents in a folder."""

import os
from collections.abc import Container, Iterator

from freedive.corpus.decoding import unreadable
from freedive.errors import InputError
from freedive.storage import StrPath

SYSTEM_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "__pycache__"}
SYSTEM_NAMES |= {"$recycle.bin", "system volume information", "lost+found"}
SYSTEM_NAMES |= {"_success", "_metadata", "_common_metadata", "_temporary"}  # Spark's
# Hidden files, unfinished output, Office's lock files, and Databricks' marks.
SYSTEM_STARTS = (".", "~$", "_committed_", "_started_")
RUN_OUTPUT = {"model.freedive", "report.html", "report.json"}
RUN_LABELS = {"labels.csv", "labels.parquet", "documents.csv", "shares.csv", "answers.csv"}

Parts = tuple[str, ...]


def walk(folder: StrPath, above: Parts = (), seen: Parts = ()) -> Iterator[tuple[Parts, str]]:
    """Yield each file's names below the folder, and its path: depth first, by code point.

    System files and the output of an earlier run are passed over.
    """
    real = os.path.realpath(folder)
    if real in seen:
        raise InputError(f"{folder} is a link to a folder that contains it.")
    try:
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
    except OSError as error:
        raise unreadable(folder, error) from error
    names = entries.keys()
    for name in sorted(names - RUN_OUTPUT - RUN_LABELS if names >= RUN_OUTPUT else names):
        if is_system_file(name) or belongs_to_page(name, names):
            continue
        entry = entries[name]
        if entry.is_file():
            yield (*above, name), entry.path
        elif entry.is_dir():
            yield from walk(entry.path, (*above, name), (*seen, real))
        else:
            raise InputError(f"{entry.path} is a broken link or a device, not a document.")


def belongs_to_page(folder: str, beside: Container[str]) -> bool:
    """Tell whether a folder is where a browser saved a page's pictures and scripts."""
    return folder.endswith("_files") and any(
        folder[:-6] + end in beside for end in (".html", ".htm")
    )


def is_system_file(name: str) -> bool:
    """Tell whether a file or a folder is a program's own, and no document."""
    return name.startswith(SYSTEM_STARTS) or name.lower() in SYSTEM_NAMES


def suffix_of(name: str) -> str:
    """Return a file's suffix in lower case. A `Path` would cost as much as reading a short file."""
    return name[name.rfind(".") :].lower()


def printable(name: str) -> str:
    """Spell out the bytes of a file's name that are not UTF-8, which no table could hold."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
