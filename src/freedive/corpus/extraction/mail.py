"""E-mail, through the standard library."""

import email
import email.policy
from typing import Any

from freedive.corpus.decoding import decode, stated_encoding
from freedive.corpus.extraction import Unreadable
from freedive.corpus.extraction.html import page_text


def text(content: bytes, encoding: str | None) -> str:
    """Return the subject and the body, without attachments."""
    message: Any = email.message_from_bytes(
        content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
    )
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable("is encrypted")
    bodies = (_body(message.get_body((kind,)), encoding) for kind in ("plain", "html"))
    return f"{message['subject'] or ''}\n\n{next(filter(str.strip, bodies), '')}".strip()


def _body(part: Any, encoding: str | None) -> str:
    if part is None:
        return ""
    stated = stated_encoding(part.get_content_charset()) if part.get_content_charset() else encoding
    found = decode(part.get_payload(decode=True), "", stated)
    return page_text(found) if part.get_content_subtype() == "html" else found
