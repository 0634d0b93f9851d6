"""Word's .docx: a zip of XML files, of which lxml parses only those with text."""

import io
import zipfile
from typing import Any

from freedive.corpus.archives import check_zip
from freedive.corpus.extraction import Unreadable
from freedive.corpus.extraction.xml import parse
from freedive.corpus.limits import most_unpacked

PARTS = "document.main", "footnotes", "endnotes"  # by their content types

# Formatting, deleted and moved text, and the second copy of a text box that old readers get.
LEFT_OUT = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
ENDS = {"p": "\n\n", "tc": "\t", "tr": "\n", "tbl": "\n\n"}  # paragraph, cell, row and table


def text(content: bytes, encoding: str | None) -> str:
    """Return the body with its tables and text boxes, then the notes. Tracked changes count."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("is encrypted, or is an old .doc file")
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        check_zip(package, "", most_unpacked(len(content)))
        listed = [part.attrib for part in parse(package.read("[Content_Types].xml"))]
        names = [
            part.get("PartName", "word/document.xml").lstrip("/")
            for kind in PARTS
            for part in listed
            if f"wordprocessingml.{kind}" in part["ContentType"]
        ]
        return "".join(_text(parse(package.read(name))) for name in names).strip()


def _text(element: Any) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    if tag in CHARACTERS:
        return "\f" if "page" in element.attrib.values() else CHARACTERS[tag]
    inner = "" if tag in LEFT_OUT else "".join(map(_text, element))
    if tag == "txbxContent":
        return f"\n\n{inner}"
    return inner.rstrip(" \t\n") + ENDS[tag] if tag in ENDS and (inner or tag == "tc") else inner
