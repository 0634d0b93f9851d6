"""Word's .docx, through python-docx."""

import io
import zipfile
from typing import Any

from freedive.corpus.archives import check_zip
from freedive.corpus.extraction import Unreadable
from freedive.corpus.limits import most_unpacked
from freedive.errors import require

docx = require("docx", "documents")

# Formatting, deleted and moved text, and the second copy of a text box that old readers get.
LEFT_OUT = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
ENDS = {"p": "\n\n", "tc": "\t", "tr": "\n", "tbl": "\n\n"}  # paragraph, cell, row and table


def text(content: bytes, encoding: str | None) -> str:
    """Return the body with its tables and text boxes, then the notes. Tracked changes count."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("is encrypted, or is an old .doc file")
    check_zip(zipfile.ZipFile(io.BytesIO(content)), "", most_unpacked(len(content)))
    document = docx.Document(io.BytesIO(content))
    links = document.part.rels.values()
    notes = [link.target_part.blob for link in links if link.reltype.endswith("notes")]
    return "".join(map(_text, [document.element, *map(docx.oxml.parse_xml, notes)])).strip()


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
