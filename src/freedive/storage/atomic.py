"""Writes that either finish or leave the earlier output as it was."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from freedive.errors import InputError

StrPath = str | os.PathLike[str]
STAGING_PREFIX = ".freedive-partial-"


@contextmanager
def atomic_file(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path to write to. It replaces `path` only if the block succeeds."""
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device, such as /dev/stdout, cannot be replaced
        return
    target = Path(path).resolve()
    with staging(target.parent) as scratch:
        written = scratch / target.name
        yield written
        _settle(written, target)
        written.replace(target)


@contextmanager
def atomic_folder(path: StrPath, names: Iterable[str]) -> Iterator[Path]:
    """Yield a scratch folder whose files replace `names` in `path` if the block succeeds.

    Other files in `path` are left alone. No system call replaces several files at once, so all
    the old files are moved aside before any new one is moved in: two runs never mix.
    """
    folder, names = Path(path), list(names)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{path} is a file. Name a folder to write to.")
    for name in names:
        if (folder / name).is_dir():
            raise InputError(f"{folder / name} is a folder, where a file is to be written.")
    with staging(folder) as scratch:
        new, old = scratch / "new", scratch / "earlier"
        new.mkdir()
        old.mkdir()
        yield new
        for file in new.iterdir():
            _settle(file, folder / file.name)
        moves = [(folder / name, old / name) for name in names if (folder / name).exists()]
        moves += [(file, folder / file.name) for file in new.iterdir()]
        try:
            for source, target in moves:
                source.replace(target)
        except BaseException:
            for source, target in reversed(moves):
                if not source.exists():
                    target.replace(source)
            raise


def refuse_overwrite(outputs: Iterable[StrPath], inputs: Iterable[StrPath]) -> None:
    """Raise an error if writing any of `outputs` would destroy one of `inputs`."""
    existing = {_identity(output): output for output in outputs if Path(output).is_file()}
    for source in inputs if existing else ():
        with suppress(OSError):
            if output := existing.get(_identity(source)):
                raise InputError(f"{output} is both an input and an output. Write elsewhere.")


def _identity(path: StrPath) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    return status.st_dev, status.st_ino


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder in `folder`. A failure removes the folders that were made for it."""
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    scratch = folder / f"{STAGING_PREFIX}{uuid4().hex[:8]}"
    # On Windows, files would inherit a private folder's rights, and keep them when they are moved.
    scratch.mkdir(0o777 if sys.platform == "win32" else 0o700, parents=True)
    try:
        yield scratch
        made = []
    finally:
        shutil.rmtree(scratch)
        for parent in made:
            if not any(parent.iterdir()):
                parent.rmdir()


def _settle(written: Path, target: Path) -> None:
    """Flush a file to disk, and give it the permissions of the file that it will replace."""
    with written.open("rb+") as file:
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, written)
