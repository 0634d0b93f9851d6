"""Turn bytes into text."""

from pathlib import Path

from charset_normalizer import from_bytes

from freedive.errors import InputError
from freedive.storage import StrPath


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """Read a text file."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    match = from_bytes(
        data, cp_isolation=[encoding] if encoding else ["utf_8", "cp1252", "utf_16"], chunk_size=1
    ).best()
    if match is None:
        raise InputError(f"{path} is not text.")
    return str(match).replace("\r\n", "\n")
