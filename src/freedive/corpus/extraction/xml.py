"""Any XML, through lxml, which limits how far entities expand and how deep elements nest."""

from typing import Any

from freedive.errors import require

etree = require("lxml.etree", "documents")


def text(content: bytes, encoding: str | None) -> str:
    """Return the elements' text."""
    return "\n\n".join(filter(None, _paragraphs(parse(content))))


def parse(content: bytes) -> Any:
    """Return the root element. Only entities that the file itself spells out are expanded."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(content.lstrip(b" \r\n"), parser)


def _paragraphs(element: Any) -> list[str]:
    """An element with text of its own is a paragraph, and its children only mark some words."""
    if any(own and own.strip() for own in (element.text, *(child.tail for child in element))):
        return [" ".join(_inline(element).split())]
    return [paragraph for child in element for paragraph in _paragraphs(child)]


def _inline(element: Any) -> str:
    parts = [element.text or ""]
    for child in element:
        # An empty element is a break, and two elements in a row hold different words.
        parts += _inline(child) or " ", child.tail or " "
    return "".join(parts)
