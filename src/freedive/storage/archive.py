"""The file format: a zip archive of one JSON manifest and the arrays that it points to."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from freedive.errors import InputError, MissingExtraError
from freedive.storage.atomic import StrPath, atomic_file

FORMAT_VERSION = 2
MAX_BYTES = 8 * 2**30
MAX_EXPANSION = 100
MANIFEST = "freedive.json"

State = dict[str, Any]
T = TypeVar("T")
_Members = dict[int, tuple[str, Any]]  # by identity, so that an array in two places is stored once

# What reading or rebuilding raises when a file's content is not what was saved.
_DAMAGE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def save(path: StrPath, kind: str, state: State) -> None:
    """Write `state` atomically. Equal states give equal bytes.

    A state is plain data: None, booleans, numbers, strings, bytes and numeric arrays, in lists,
    tuples and dictionaries.
    """
    members: _Members = {}
    manifest = {"version": FORMAT_VERSION, "kind": kind, "state": _encode(state, members)}
    contents = {MANIFEST: json.dumps(manifest).encode(), **dict(members.values())}
    if sum(len(c) if isinstance(c, bytes) else c.nbytes for c in contents.values()) > MAX_BYTES:
        raise InputError(f"{path} would pass the limit of {MAX_BYTES // 2**30} GiB for one file.")
    with atomic_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in contents.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                if isinstance(content, bytes):
                    member.write(content)
                else:
                    np.lib.format.write_array(member, content, (1, 0), allow_pickle=False)


def load(path: StrPath, kind: str, build: Callable[[State], T]) -> T:
    """Read a file of the given kind, and return what `build` makes of its state.

    Nothing in the file is run. If `build` trips over the state, the file is reported as damaged.
    """
    with Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            raise InputError(
                f"{path} is not a freedive file. If it is a pickle, as other tools write, it is "
                "not loaded because that would run code: make it again with freedive."
            )
        try:
            with zipfile.ZipFile(file) as archive:
                return build(_read_state(archive, path, kind))
        except (InputError, MissingExtraError):
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path} is damaged or is not a freedive file ({type(error).__name__}: {error}). "
                "Restore it or make it again."
            ) from error


def _read_state(archive: zipfile.ZipFile, path: StrPath, kind: str) -> State:
    # Saving does not compress, but other tools may have packed the file again.
    limit = min(MAX_BYTES, MAX_EXPANSION * Path(path).stat().st_size)
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(
            f"{path} unpacks to more than the limit: {MAX_BYTES // 2**30} GiB, and "
            f"{MAX_EXPANSION} times its own size."
        )
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {manifest['version']}, and this freedive reads up to "
            f"{FORMAT_VERSION}. Upgrade freedive."
        )
    if manifest["kind"] != kind:
        raise InputError(f"{path} holds {manifest['kind']!r}, where {kind!r} was expected.")

    @cache  # each member is read once, so a manifest cannot multiply the archive's size
    def read(name: str) -> Any:
        return _array(archive.read(name)) if name.endswith(".npy") else archive.read(name)

    return _decode(manifest["state"], read)


def _encode(value: Any, members: _Members) -> Any:
    """Turn a state into JSON. Every JSON object has one key, which names what it stands for."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray):
        return {"array": members.setdefault(id(value), (f"{len(members)}.npy", value))[0]}
    if isinstance(value, bytes):
        return {"bytes": members.setdefault(id(value), (f"{len(members)}.bin", value))[0]}
    if isinstance(value, dict):
        return {"dict": [_encode([key, item], members) for key, item in value.items()]}
    if isinstance(value, list | tuple):
        items = [_encode(item, members) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"A {type(value).__name__} is not plain data, so it cannot be saved.")


def _decode(value: Any, read: Callable[[str], Any]) -> Any:
    match value:
        case {"array": name} | {"bytes": name}:
            return read(name)
        case {"dict": pairs}:
            return dict(_decode(pairs, read))
        case {"tuple": items}:
            return tuple(_decode(items, read))
        case {"float": text}:
            return float(text)
        case dict():
            raise ValueError("unknown entry in the manifest")
        case list():
            return [_decode(item, read) for item in value]
    return value


def _array(content: bytes) -> np.ndarray:
    """Read an array without trusting its header, from which `np.load` would allocate memory."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    values = np.frombuffer(content, dtype, offset=stream.tell())
    return values.reshape(shape, order="F" if fortran else "C").copy(order="K")
