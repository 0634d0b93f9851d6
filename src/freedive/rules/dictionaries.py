"""Read dictionaries as people keep them, as one keyword rule for each class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from freedive.classes import Classes, fold
from freedive.corpus import read_table, read_text
from freedive.errors import InputError, listing
from freedive.rules.keywords import KeywordRule

SUFFIXES = {".dic", ".dicx", ".csv", ".tsv", ".xlsx", ".xls", ".ods"}
KEYWORD_NAMES = {"keyword", "keywords", "term", "terms", "word", "words", "phrase", "dicterm"}
CLASS_NAMES = {"class", "label", "category", "topic"}


def read_dictionary(path: Path) -> list[KeywordRule]:
    """Return the rules of a LIWC file, or of a table of keyword and class.

    A rule is named for the file and the class: `emotions.joy`.
    """
    pairs = list(_liwc(path) if path.suffix.lower() == ".dic" else _table(path))
    classes, keywords = Classes.among(name for _, name in pairs), defaultdict(list)
    for keyword, name in pairs:
        keywords[classes[classes.position(name, f"{path}")]].append(keyword)
    return [KeywordRule(f"{path.stem}.{name}", name, words) for name, words in keywords.items()]


def _liwc(path: Path) -> Iterator[tuple[str, str]]:
    """Between two lines of "%" stand the classes' numbers and names. Then each word has numbers."""
    names: dict[str, str] = {}
    marks = 0
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if line.startswith("%"):
            marks += 1
        elif marks == 1 and (found := re.fullmatch(r"(\d+)\s+(.+?)(\s+\(.*\))?", line)):
            names[found[1].lstrip("0")] = found[2]
        elif line:
            word, *codes = line.split("\t") if "\t" in line else re.split(r"\s(?=[\d\s]*$)", line)
            # A class that depends on the next word, such as <of>131/125, is passed over.
            own = [code.lstrip("0") for part in codes for code in part.split() if code.isdecimal()]
            if marks < 2 or not codes or not names.keys() >= set(own):
                raise InputError(
                    f"{path}, line {number}: expected the classes' numbers and names between two "
                    "lines of %, and then on each line a word with some of those numbers."
                )
            yield from ((word, names[code]) for code in own)


def _table(path: Path) -> Iterator[tuple[str, str]]:
    table = read_table(path)
    words, classes = ([c for c in table if fold(c.name) in n] for n in (KEYWORD_NAMES, CLASS_NAMES))
    if len(words) == 1 and fold(words[0].name) == "dicterm":  # LIWC-22 marks a column per class
        for marks in table.drop(words[0].name):
            yield from ((word, marks.name) for word in words[0].filter(marks.is_not_null()))
        return
    if len(words) != 1 or len(classes) != 1:
        raise InputError(
            f"{path}: a table of rules needs a header with the columns 'keyword' and 'class'. "
            f"Its columns are {listing(table.columns)}."
        )
    for word, name in pl.DataFrame([*words, *classes]).select(pl.all().str.strip_chars()).rows():
        if word and not name:
            raise InputError(f"{path}: the keyword {word!r} has no class.")
        if word:
            yield word, name
