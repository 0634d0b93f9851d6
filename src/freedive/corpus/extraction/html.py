"""Web pages, through Lexbor."""

import re

from freedive.corpus.decoding import decode, stated_encoding
from freedive.errors import require

lexbor = require("selectolax.lexbor", "documents")

UNSEEN = (
    "script, style, noscript, template, svg, iframe, select, button, [hidden], "
    "[style*='display:none'], [style*='display: none']"
)
NAVIGATION = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], #nav, #navigation, "
    ".navbar, .navheader, .navfooter, .breadcrumb, .breadcrumbs, "
    ":is(header, footer):not(:is(main, article, section, blockquote) *)"
)
BLOCKS = (
    "p, div, h1, h2, h3, h4, h5, h6, li, dt, dd, table, caption, pre, blockquote, section, "
    "article, header, footer, aside, address, figure, figcaption, summary, center, form, hr"
)
# These code points are no characters, so they can stand for white space that must stay.
BLOCK, LINE, CELL, SPACE = "\ufdd0\ufdd1\ufdd2\ufdd3"


def text(content: bytes, encoding: str | None) -> str:
    """Decode a page as it says of itself, and return its text."""
    said = re.search(
        rb"(?i)(?:<meta[^>]+charset|<\?xml[^>]+encoding)=[\"']?([\w-]+)", content[:4096]
    )
    return page_text(decode(content, "", encoding or (said and stated_encoding(said[1].decode()))))


def page_text(source: str) -> str:
    """Return what a reader sees of a page's main part, without its navigation."""
    tree = lexbor.LexborHTMLParser(source)
    mains = tree.css("main, [role=main]:not(main, main *)")
    if (root := mains[0] if len(mains) == 1 else tree.body) is None:
        return ""
    for node in reversed(root.css(f":is({UNSEEN}, {NAVIGATION}):not(main, body, [role=main])")):
        node.decompose()
    for node in reversed(root.css("pre")):
        node.insert_before(BLOCK + node.text().replace("\n", LINE).replace(" ", SPACE) + BLOCK)
        node.decompose()
    for selector, mark in ((BLOCKS, BLOCK), ("br, tr", LINE), ("td, th", CELL)):
        for node in root.css(selector):
            node.insert_after(mark)
            if mark == BLOCK:
                node.insert_before(mark)
    found = " ".join(root.text().replace("\xad", "").split())
    return (
        re.sub(f" ?[{BLOCK}{LINE}{CELL}][ {BLOCK}{LINE}{CELL}]*", _gap, found)
        .replace(SPACE, " ")
        .strip()
    )


def _gap(marks: re.Match[str]) -> str:
    lines = 2 if BLOCK in marks[0] else marks[0].count(LINE)
    return "\n" * min(lines, 2) or "\t"
