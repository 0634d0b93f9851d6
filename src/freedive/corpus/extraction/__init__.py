"""Get the text out of PDF, Word, HTML, XML and e-mail files. Needs the `documents` extra.

Paragraphs have a blank line between them, a table's cells a tab, and pages a form feed.
"""

import importlib

from freedive.errors import InputError

# The module that reads each suffix. It has a function `text(content, encoding)`.
FORMATS = {".pdf": "pdf", ".docx": "word", ".xml": "xml", ".eml": "mail"}
FORMATS |= {".html": "html", ".htm": "html", ".xhtml": "html"}


class Unreadable(InputError):
    """A file gives no text. The message goes on from its name: "is encrypted"."""


def extract(content: bytes, suffix: str, encoding: str | None) -> str:
    """Return a file's text. Nothing that the file points to is fetched, and nothing is run."""
    reader = importlib.import_module(f"{__name__}.{FORMATS[suffix]}")
    try:
        return reader.text(content, encoding)
    except Unreadable:
        raise
    except InputError as error:
        raise Unreadable(str(error).strip().rstrip(".")) from error
    except Exception as error:  # parsers raise anything on a damaged file
        raise Unreadable(f"is damaged ({str(error)[:120] or type(error).__name__})") from error
