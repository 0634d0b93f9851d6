"""Unpack archives and compressed files into a private folder, which goes with the corpus."""

import bz2
import gzip
import lzma
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import zstandard

from freedive.corpus.limits import MAX_EXPANSION, MAX_MEMBERS, MB, most_unpacked
from freedive.corpus.walking import Parts, belongs_to_page, is_system_file
from freedive.errors import InputError

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
OPENERS |= {".zst": zstandard.open}
ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
# zipfile raises a RuntimeError for a password, and for a method that it lacks.
DAMAGE = (EOFError, OSError, RuntimeError, lzma.LZMAError, zlib.error, zstandard.ZstdError)


class Unpacked(type(Path())):  # type: ignore[misc]
    """The path of an unpacked file, which messages show as the place that it came from."""

    shown: str

    def __format__(self, spec: str) -> str:
        return format(getattr(self, "shown", str(self)), spec)


def is_packed(name: str) -> bool:
    """Tell by its name whether a file is an archive or is compressed."""
    return name.lower().endswith((*OPENERS, *ARCHIVES))


def is_archive(name: str) -> bool:
    """Tell by its name whether a file holds several."""
    return name.lower().endswith(ARCHIVES)


class Scratch:
    """A temporary folder that is made when it is first needed, and deleted with this object.

    Attributes
    ----------
    packed : list of Path
        The files that were unpacked.
    """

    def __init__(self) -> None:
        self.packed: list[Path] = []
        self._folder: Path | None = None
        self._count = 0

    @property
    def folder(self) -> Path:
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="freedive-"))
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        return self._folder

    def unpack(self, path: Path) -> list[tuple[Parts, Path]]:
        """Return each file's names within an archive, and where it lies now, sorted by those names.

        A member's own name is never used as a path, so it cannot point outside the folder.
        """
        self.packed.append(path)
        found: list[tuple[Parts, Path]] = []
        room = most_unpacked(path.stat().st_size)
        try:
            for name, member in _members(path, room):
                parts = tuple(
                    part for part in name.replace("\\", "/").split("/") if part.strip(".")
                )
                if not parts or any(map(is_system_file, parts)):
                    continue
                self._count += 1
                target = Unpacked(
                    self.folder, f"{self._count}{''.join(Path(parts[-1]).suffixes[-1:])[:16]}"
                )
                target.shown = f"{path}/{name}" if is_archive(path.name) else f"{path}"
                with target.open("wb") as file:
                    while room >= 0 and (block := member.read(MB)):
                        room -= file.write(block)
                if room < 0 or len(found) == MAX_MEMBERS:
                    raise _too_much(path)
                found.append((parts, target))
        except (*DAMAGE, zipfile.BadZipFile, tarfile.TarError) as error:
            raise InputError(f"{path} cannot be unpacked: {error}") from error
        paths = {"/".join(parts) for parts, _ in found}
        return sorted(
            (parts, file)
            for parts, file in found
            if not any(belongs_to_page("/".join(parts[:n]), paths) for n in range(1, len(parts)))
        )


def _members(path: Path, room: int) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            check_zip(archive, path, room)
            for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
                with archive.open(entry) as member:
                    yield entry.filename, member
    elif is_archive(path.name):
        with tarfile.open(path) as tar:
            for item in tar:
                if item.offset_data + item.size > room:
                    raise _too_much(path)
                if item.isfile() and (content := tar.extractfile(item)):
                    yield item.name, content
                elif not item.isdir():
                    raise InputError(f"{path}/{item.name} is a link or a device, not a document.")
    else:
        with OPENERS[path.suffix.lower()](path, "rb") as member:
            yield path.stem, member


def check_zip(archive: zipfile.ZipFile, where: object, room: int) -> None:
    """Refuse a zip file that says that it holds more than `room` bytes."""
    if sum(entry.file_size for entry in archive.infolist()) > room:
        raise _too_much(where)


def _too_much(where: object) -> InputError:
    return InputError(
        f"{where} unpacks to more than the limit of {MAX_EXPANSION} times its size, or of "
        f"{MAX_MEMBERS:,} files. If you trust it, unpack it yourself."
    )
