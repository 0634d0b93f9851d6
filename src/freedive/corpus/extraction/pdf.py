"""PDF, through PDFium."""

import re
import unicodedata
from contextlib import closing
from itertools import pairwise
from typing import Any

from freedive.corpus.extraction import Unreadable
from freedive.errors import require

pdfium = require("pypdfium2", "documents")

BROKEN_WORD = re.compile(
    r"(\b\w+|)[\x02\ufffe](\w*)"
)  # PDFium's marks for a hyphen at a line's end
SENTENCE_END = tuple('.:;!?”"。！？')
GAP = 1.25  # times the usual distance between lines, from which a paragraph starts


def text(content: bytes, encoding: str | None) -> str:
    """Return the pages' text, in the order in which the file draws it."""
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("is encrypted") from error
        raise
    with closing(document):
        whole = "\f".join(map(_page, document))
    if not whole.strip():
        raise Unreadable("has no text: it may be scanned, and need OCR")
    whole = re.sub("[\ufb00-\ufb06]", lambda m: unicodedata.normalize("NFKC", m[0]), whole)
    return _mended(whole.replace("\xad", ""))


def _page(page: Any) -> str:
    """Join a page's lines, with a blank one where a gap, an indent or a short line is a break."""
    with closing(page), closing(page.get_textpage()) as characters:
        lines = list(re.finditer(r"\S(?:[^\r\n]*\S)?", characters.get_text_range()))
        last = characters.count_chars() - 1

        def box(at: int) -> tuple[float, float, float, float]:
            return characters.get_charbox(min(at, last), loose=True)  # left, bottom, right, top

        starts, ends = (
            [box(line.start()) for line in lines],
            [box(line.end() - 1) for line in lines],
        )
    drops = [end[1] - start[1] for end, start in zip(ends, starts[1:], strict=False)]
    usual = sorted(
        d for d, start in zip(drops, starts, strict=False) if d > (start[3] - start[1]) / 2
    )
    most, right = GAP * usual[len(usual) // 4] if usual else 0, max((e[2] for e in ends), default=0)
    parts = [line[0] for line in lines[:1]]
    for at, (before, line) in enumerate(pairwise(lines)):
        left, height = starts[at][0], starts[at][3] - starts[at][1]
        is_set_off = starts[at + 1][0] > left + height / 2 or ends[at][2] < right - 6 * height
        is_new = drops[at] > most or (is_set_off and before[0].endswith(SENTENCE_END))
        parts += "\n\n" if is_new else "\n", line[0]
    return "".join(parts)


def _mended(whole: str) -> str:
    """Join the words that were broken over lines, unless the hyphen belongs to them."""
    if "\x02" not in whole and "\ufffe" not in whole:
        return whole
    compounds = {pair.lower() for pair in re.findall(r"\b(?=(\w+-\w+))", whole)}

    def mend(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        is_name = word[2][:1].isdigit() or (word[2][:1].isupper() and not word[1].isupper())
        return hyphenated if is_name or hyphenated.lower() in compounds else word[1] + word[2]

    return BROKEN_WORD.sub(mend, whole)
