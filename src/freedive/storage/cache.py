"""The folder in which results are kept between runs, each under a hash of what it was made from."""

import os
from contextlib import suppress
from pathlib import Path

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
