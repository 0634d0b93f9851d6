"""The folder in which results are kept between runs, each under a hash of what it was made from."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import platformdirs

MAX_BYTES = 4 * 2**30


def cache_folder() -> Path:
    """Return the folder, which only its owner can read. An `OSError` means that there is none."""
    folder = Path(os.environ.get("FREEDIVE_CACHE") or platformdirs.user_cache_dir("freedive"))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def trim_cache() -> None:
    """Delete the entries that were used longest ago, down to the limit."""
    with suppress(OSError):
        entries = [(path.stat(), path) for path in cache_folder().glob("[0-9a-f]" * 64 + ".cache")]
        total = 0
        for stat, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += stat.st_size
            if total > MAX_BYTES:
                path.unlink()


class KeptValues:
    """Small values by their keys, in one SQLite file of the cache. A failure loses them quietly.

    Only files with the usual suffix are ever deleted to make room.
    """

    def __init__(self, topic: str, suffix: str = "cache") -> None:
        self._name = f"{hashlib.sha256(topic.encode()).hexdigest()}.{suffix}"

    def all(self) -> dict[bytes, bytes]:
        """Return every value."""
        return self._run(lambda file: dict(file.execute("SELECT key, value FROM kept"))) or {}

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """Return the values that are there."""
        query = "SELECT key, value FROM kept WHERE key = ?"
        return (
            self._run(lambda file: dict(row for key in keys for row in file.execute(query, [key])))
            or {}
        )

    def put(self, values: Mapping[bytes, bytes]) -> bool:
        """Store values at once, and say whether that worked."""
        query = "REPLACE INTO kept VALUES (?, ?)"
        return self._run(lambda file: file.executemany(query, values.items())) is not None

    def _run(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        with suppress(OSError, sqlite3.OperationalError):  # such as a full disk
            (path := cache_folder() / self._name).touch(0o600)
            try:
                with closing(sqlite3.connect(path, timeout=60)) as file, file:
                    file.execute(
                        "CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB)"
                    )
                    return work(file)
            except sqlite3.DatabaseError as error:
                if type(error) is not sqlite3.DatabaseError:
                    raise
                path.unlink()  # it is damaged
        return None
