"""Turn bytes into text, whole or as a stream. Every kind of line end becomes a line feed."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from io import FileIO
from pathlib import Path
from typing import TextIO

from charset_normalizer import CharsetMatch, from_bytes

from freedive.corpus.limits import BATCH_BYTES, MAX_DOCUMENT_BYTES, too_large
from freedive.errors import InputError
from freedive.storage import StrPath

# Lower is likelier. Almost any bytes are also valid UTF-16, and a short file gives the detector
# too little to go on, so it only rules readings out, and this order chooses among the rest.
ENCODINGS = {"ascii": 0, "utf_8": 0, "utf_16": 0, "utf_32": 0, "cp1252": 1}
ENCODINGS |= {"utf_16_le": 2, "utf_16_be": 2}
PROBE_BYTES = 32
RULED_OUT = 3.0  # the detector's "chaos": 4 for UTF-16 read byte by byte, less for any real text
GARBLED = 0.7  # more than Western text has, and less than Cyrillic or Greek read as Western

BINARY_STARTS = (
    *(b"%PDF-", b"{\\rtf", b"\xd0\xcf\x11\xe0"),  # documents
    *(b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ"),  # archives
    *(b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),  # images
)
# These are named as a guess, and often wrongly, so the text is detected all the same.
WESTERN = {"utf-8", "utf-8-sig", "ascii", "iso8859-1", "cp1252"}
SUPERSETS = {"gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}  # as browsers read them
BOM = "\ufeff"
BOM_STARTS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """Read a text file of up to 64 MB, without its byte-order mark.

    Parameters
    ----------
    path : path
    encoding : str, optional
        Needed only for a file that is not UTF-8, UTF-16 or Windows-1252.
    """
    try:
        with FileIO(path) as file:  # a buffer would cost as much as reading a short file
            if os.fstat(file.fileno()).st_size > MAX_DOCUMENT_BYTES:
                raise too_large(path)
            data = file.readall()
    except OSError as error:
        raise unreadable(path, error) from error
    return decode(data, path, encoding)


def decode(data: bytes, where: object, encoding: str | None = None) -> str:
    """Return the text of one document's bytes. `where` names it in messages."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise too_large(where)
    forced = _forced(data, where, encoding)
    try:
        if forced:
            text = data.decode(forced)
        else:
            reading = _detect(data, where)
            if reading.encoding == "cp1252":
                _refuse_damaged_utf8([data], where)
            text = str(reading)
        text = text.removeprefix(BOM)
    except UnicodeError as error:
        raise _undecodable(where, encoding) from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@cache
def stated_encoding(encoding: str | None) -> str | None:
    """Return the encoding that a driver, a page or a message names, if it is to be believed."""
    try:
        name = encoding and codecs.lookup(encoding).name
    except LookupError:
        raise InputError(f"The stated encoding {encoding!r} is not a known one.") from None
    return None if name is None or name in WESTERN else SUPERSETS.get(name, encoding)


def file_encoding(path: Path, encoding: str | None = None) -> str:
    """Return the encoding of a file of any size, from its first part that is more than ASCII."""
    with path.open("rb") as file:
        sample = file.read(BATCH_BYTES)
        if forced := _forced(sample, path, encoding):
            return forced
        if sample.isascii():
            later = iter(lambda: file.read(BATCH_BYTES), b"")
            sample = next((block for block in later if not block.isascii()), sample)
    end = len(sample)
    if end == BATCH_BYTES:  # the cut may have split a character or a surrogate pair
        while end > 4 and (sample[end - 1] > 0x7F or 0xD8 <= sample[end - 2] <= 0xDB):
            end -= 4
    if (found := _detect(sample[:end], path).encoding) == "cp1252":
        with path.open("rb") as file:
            _refuse_damaged_utf8(iter(lambda: file.read(BATCH_BYTES) + file.readline(), b""), path)
    return found


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    """Open a file of known encoding, past its byte-order mark. `newline` is as for `open`."""
    try:
        with path.open(encoding=encoding, newline=newline) as file:
            if file.read(1) != BOM:
                file.seek(0)
            yield file
    except UnicodeError as error:
        raise _undecodable(path, encoding) from error


def line_blocks(file: TextIO, where: object) -> Iterator[str]:
    """Yield the rest of a file in blocks of whole lines, each of which ends in a line feed."""
    while block := file.read(BATCH_BYTES):
        rest = file.readline(MAX_DOCUMENT_BYTES)
        if len(rest) == MAX_DOCUMENT_BYTES:
            raise too_large(f"A line of {where}")
        yield block + rest + ("" if (rest or block).endswith("\n") else "\n")


def unreadable(path: object, error: OSError) -> InputError:
    """Return the message for a file that the system would not give."""
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path} does not exist.")
    return InputError(f"Cannot read {path}: {error.strerror or error}.")


def _forced(data: bytes, where: object, stated: str | None) -> str | None:
    """Return the encoding that the user stated, unless a byte-order mark knows better."""
    if data.startswith(BINARY_STARTS):
        raise InputError(
            f"{where} is a binary file, such as a PDF, an image or an archive, not text. "
            "Unpack it, convert it to text, or leave it out."
        )
    if stated is None or data.startswith(BOM_STARTS):
        return None
    try:
        "a".encode(stated)
    except LookupError:
        raise InputError(
            f"--encoding {stated!r} is not a known encoding. Examples: utf-8, cp1251, shift_jis."
        ) from None
    return "utf-16-le" if codecs.lookup(stated).name == "utf-16" else stated


def _detect(data: bytes, where: object) -> CharsetMatch:
    readings = from_bytes(
        data,
        steps=min(1 + len(data) // 8192, 32),
        chunk_size=PROBE_BYTES,
        threshold=RULED_OUT,
        cp_isolation=list(ENCODINGS),
        preemptive_behaviour=False,
    )
    best = min(readings, key=lambda r: (not r.bom, ENCODINGS[r.encoding]), default=None)
    if best is None or not _is_text(best):
        raise _undecodable(where, None)
    return best


def _refuse_damaged_utf8(blocks: Iterable[bytes], where: object) -> None:
    """Refuse text that is more UTF-8 than not. Read as Windows-1252, all that would be garbled."""
    sound = damaged = lines = first = 0
    for block in blocks:
        kept = block.decode(errors="ignore")
        sound += len(kept) - len(kept.encode("ascii", "ignore"))
        damaged += len(block) - len(kept.encode())
        if damaged and not first:
            first = lines + block.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        lines += block.count(b"\n")
    if 0 < damaged <= sound:
        raise InputError(
            f"{where}, line {first:,}: a byte here is not UTF-8, as the rest of the text is. "
            "Retype that character or, if all is in another encoding, name that with --encoding."
        )


def _is_text(reading: CharsetMatch) -> bool:
    """Refuse a reading that gives nonsense, which would otherwise pass for a document."""
    text, rank = str(reading), ENCODINGS[reading.encoding]
    if rank == 0:  # exports leave a stray NUL now and then; binary files are full of them
        return "\0" not in text or text.count("\0") * 50 < len(text)
    garbled = reading.chaos > GARBLED and len(reading.raw) > PROBE_BYTES
    return not garbled and "\0" not in text and (rank == 1 or min(text) < "\x80")


def _undecodable(where: object, encoding: str | None) -> InputError:
    cause = (
        f"is not all {encoding} text"
        if encoding
        else "is binary, or text in another encoding than UTF-8, UTF-16 and Windows-1252"
    )
    return InputError(f"{where} {cause}. Name its encoding with --encoding, or save it as UTF-8.")
