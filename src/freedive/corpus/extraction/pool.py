"""Extract many files on every core, and each only once."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import cache
from itertools import repeat
from pathlib import Path

from freedive.corpus.extraction import Unreadable, extract
from freedive.corpus.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MB

Job = tuple[str, str]  # a file's path and its suffix
Result = tuple[str, str | None]  # its text, and why it has none


class Extractor:
    """Gives files' texts, and keeps them in a folder under a hash of the files' content."""

    def __init__(self, folder: Path, encoding: str | None) -> None:
        self._folder, self._encoding = folder, encoding
        self._entries: dict[Job, Path] = {}

    def read(self, jobs: Sequence[Job]) -> list[Result]:
        """Return each file's text, or else the reason why it has none."""
        found = {job: self._kept(job) for job in jobs}
        if missing := [job for job, result in found.items() if result is None]:
            for job, result in zip(missing, self._extract(missing), strict=True):
                found[job] = result
                with suppress(OSError):  # a full disk only costs time
                    opened = os.open(
                        self._entries[job], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600
                    )
                    with os.fdopen(opened, "w", encoding="ascii") as file:
                        json.dump(result, file)
        return [found[job] or ("", None) for job in jobs]

    def _kept(self, job: Job) -> Result | None:
        path, suffix = Path(job[0]), job[1]
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                return "", f"is larger than the limit of {MAX_FILE_BYTES // MB} MB"
            if job not in self._entries:
                digest = hashlib.sha256(_method() + f"{suffix} {self._encoding} ".encode())
                digest.update(path.read_bytes())
                self._entries[job] = self._folder / f"{digest.hexdigest()}.cache"
        except OSError as error:
            return "", f"cannot be opened ({error.strerror})"
        with suppress(OSError, ValueError, TypeError):
            text, problem = json.loads(self._entries[job].read_bytes())
            os.utime(self._entries[job])
            return text, problem
        return None

    def _extract(self, jobs: list[Job]) -> list[Result]:
        """Work in other processes, since a parser that crashes takes its process with it."""
        from joblib.externals.loky import cpu_count, get_reusable_executor

        absolute = [(os.path.abspath(path), suffix) for path, suffix in jobs]  # noqa: PTH100
        try:
            pool = get_reusable_executor(cpu_count(), timeout=5)
            size = min(len(jobs) // (4 * cpu_count()) + 1, 8)
            return list(pool.map(_result, absolute, repeat(self._encoding), chunksize=size))
        except BrokenExecutor:
            if (half := len(jobs) // 2) == 0:
                return [("", "is damaged (it crashed its reader)")]
            return self._extract(jobs[:half]) + self._extract(jobs[half:])


def _result(job: Job, encoding: str | None) -> Result:
    try:
        content = extract(Path(job[0]).read_bytes(), job[1], encoding).encode(errors="replace")
    except Unreadable as error:
        return "", str(error)
    if len(content) > MAX_DOCUMENT_BYTES:
        return "", f"has more text than the limit of {MAX_DOCUMENT_BYTES // MB} MB"
    return (content.decode(), None) if content.strip() else ("", "has no text")


@cache
def _method() -> bytes:
    """Hash the code that extracts, so that a change to it retires what it made."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
