"""A damaged file of any kind gives labels or a message, and never another error."""

import gzip
import io
import json
import os
import random
import re
import tarfile
import zipfile
from contextlib import suppress

import polars as pl
import pytest

import freedive
from freedive import InputError
from freedive.classes import Classes
from freedive.corpus import open_corpus
from freedive.corpus.extraction import Unreadable, extract
from freedive.models.schemes import Scheme
from freedive.rules import load_rules
from freedive.teacher import Question

TRIES = int(os.environ.get("FUZZ_TRIES", "40"))
ODD = [
    "",
    "null",
    "[]",
    "{}",
    "[[1]]",
    '"x"',
    "-1",
    "1e999",
    "9" * 5000,
    "true",
    "\0",
    "%",
    "*",
    "\n",
    '"',
    "<",
    "é",
]
TEXTS = ["cheap pills", "cheap watch", "see you", "see mum"]
TABLE = b"id,text\n1,cheap pills\n2,see you\n"
RULES = """classes = ["ham", "spam"]
[descriptions]
ham = ["See you", "soon"]
[[rule]]
name = "cheap"
label = "spam"
keywords = ["cheap*"]
[[rule]]
name = "see"
label = "ham"
where = "text LIKE 'see%'"
"""


def damaged(content):
    """Yield copies with a word, a bracket's content or some bytes replaced."""
    chance = random.Random(0)
    spans = [
        found.span()
        for pattern in (rb'"[^"]*"|\w+|\S', rb"\[[^][]*\]|\{[^{}]*\}")
        for found in re.finditer(pattern, content)
    ]
    for _ in range(TRIES):
        start, end = chance.choice(spans)
        other = content[slice(*chance.choice(spans))]
        new = chance.choice(
            [chance.choice(ODD).encode()] * 3 + [other, chance.randbytes(end - start)]
        )
        yield content[:start] + new + content[end:]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("2019/a.txt")).size = len(TABLE)
        archive.addfile(member, io.BytesIO(TABLE))
    return file.getvalue()


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


CORPORA = {
    "a.zip": zipped({"2019/a.txt": "cheap pills", "2020/b.txt": "see you"}),
    "a.tar": tarred(),
    "a.csv.gz": gzip.compress(TABLE, mtime=0),
    "a.jsonl": lines(*({"data": {"text": x, "tags": [{"n": 1}]}, "id": x} for x in TEXTS)),
    "a.csv": b'Id,Q1\nId,Why?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n1,it is cheap\n',
}
DOCUMENTS = {
    ".html": b'<meta charset="utf-8"><nav>Home</nav><main><table><tr><td>a<td>b</table><p>c&amp;d',
    ".xml": b'<?xml version="1.0" encoding="UTF-8"?>'
    b'<!DOCTYPE a [<!ENTITY e "x">]><a><p>b <i>&e;</i></p></a>',
    ".eml": b'Subject: =?utf-8?q?Hi?=\nContent-Type: multipart/alternative; boundary="b"\n\n--b\n'
    b'Content-Type: text/html; charset="utf-8"\n'
    b"Content-Transfer-Encoding: base64\n\nPHA+aGk=\n--b--",
}
DICTIONARIES = {
    "a.dic": b"%\n1\tham\n2\tspam (Junk)\n%\ncheap*\t2\nsee you\t1\t<of>1/2\n",
    "a.csv": b"keyword,class\ncheap*,spam\nsee,ham\n",
    "a.dicx": b"DicTerm,ham,spam\ncheap,,X\nsee,X,\n",
    "a.toml": RULES.encode(),
}
CHOSEN = [{"was_cancelled": False, "result": [{"value": {"choices": ["spam"]}}]}]
EXPORTS = {
    "studio.json": lines([{"id": 1, "data": {"text": TEXTS[0]}, "annotations": CHOSEN}]),
    "prodigy.jsonl": lines({"text": TEXTS[0], "accept": ["spam"], "answer": "accept"}),
    "doccano.jsonl": lines({"id": 7, "text": TEXTS[0], "label": ["spam"], "Comments": []}),
}


def each(cases, folder, name):
    for content in damaged(cases[name]):
        (path := folder / name).write_bytes(content)
        print(content[:400])  # shown if the test fails
        yield path


@pytest.mark.parametrize("name", CORPORA)
def test_corpora(name, tmp_path):
    for path in each(CORPORA, tmp_path, name):
        with suppress(InputError):
            assert all(chunk.height for chunk in open_corpus(path).chunks())


@pytest.mark.parametrize("suffix", DOCUMENTS)
def test_documents(suffix):
    for content in damaged(DOCUMENTS[suffix]):
        with suppress(Unreadable):
            assert isinstance(extract(content, suffix, None), str)


def test_the_inside_of_a_word_file():
    import docx

    document = docx.Document()
    document.add_paragraph("cheap\tpills")
    document.add_table(1, 2).cell(0, 0).text = "see you"
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        names = "word/document.xml", "_rels/.rels", "[Content_Types].xml"
        members = {name: archive.read(name) for name in names}
    assert "see you" in extract(zipped(members), ".docx", None)
    for name in members:
        for content in damaged(members[name]):
            with suppress(Unreadable):
                assert isinstance(extract(zipped(members | {name: content}), ".docx", None), str)


@pytest.mark.parametrize("name", DICTIONARIES)
def test_rules(name, tmp_path):
    for path in each(DICTIONARIES, tmp_path, name):
        with suppress(InputError):
            if (rules := load_rules(path)).rules:
                assert freedive.label(pl.DataFrame({"text": TEXTS}), rules).height == 4


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_of_gold_labels(name, tmp_path, write):
    frame, rules = pl.DataFrame({"text": TEXTS}), write("rules.toml", RULES)
    for path in each(EXPORTS, tmp_path, name):
        with suppress(InputError):
            assert freedive.label(frame, rules, gold=path).height == 4


@pytest.mark.parametrize("multilabel", [False, True])
def test_replies_of_a_teacher(multilabel):
    question = Question(Classes(["ham", "spam"]), [(), ()], None, Scheme.of(multilabel))
    for reply in damaged(b'<think>a</think>```json\n{"answer": ["spam"]}```'):
        assert set(question.read(reply.decode(errors="replace")) or ()) <= {0, 1}
