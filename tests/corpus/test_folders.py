import os

import pytest

from freedive.corpus import open_corpus
from freedive.errors import InputError


@pytest.fixture
def folder(write, tmp_path):
    write("docs/spam/deep/2.txt", "un café\r\n", "cp1252")
    write("docs/spam/10.md", "")
    write("docs/top", "At the top", "utf-16")
    return tmp_path / "docs"


ROWS = [
    ("spam/10.md", "spam", None, ""),
    ("spam/deep/2.txt", "spam", "deep", "un café\n"),
    ("top", None, None, "At the top"),
]


def test_a_folder_has_an_id_a_folder_and_a_text(folder, read):
    corpus = open_corpus(folder)
    assert (corpus.columns, corpus.id_columns) == (["id", "folder", "folder2", "text"], ("id",))
    assert read(folder).rows() == ROWS
    assert corpus.locate(2) == str(folder / "top")
    assert corpus.files == [folder / row[0] for row in ROWS]


def test_system_files_and_earlier_output_are_no_documents(folder, write, read):
    for name in (".DS_Store", "spam/Thumbs.db", "~$notes.docx", ".freedive-partial-x/new/a.csv"):
        write(f"docs/{name}", b"\0\1")
    for name in ("labels.csv", "model.freedive", "report.html", "report.json"):
        write(f"docs/out/{name}", b"\0\1")
        write(f"docs/{name}", b"\0\1")
    assert read(folder).rows() == ROWS


@pytest.mark.parametrize(("name", "data"), [("scan.png", b"\x89PNG"), ("gold.csv", b"id,label")])
def test_a_file_that_is_no_document_is_named(folder, write, name, data):
    write(f"docs/spam/{name}", data)
    with pytest.raises(InputError, match=name):
        open_corpus(folder)


@pytest.mark.parametrize("target", ["..", "nowhere"])
def test_a_bad_link_is_named(folder, target):
    (folder / "spam/link").symlink_to(target)
    with pytest.raises(InputError, match="spam/link is a"):
        open_corpus(folder)


def test_a_name_that_is_not_utf8(write, read, tmp_path):
    write(os.fsdecode(b"caf\xe9.txt"), "words")
    assert read(tmp_path)["id"].to_list() == [r"caf\xe9.txt"]


def test_several_folders_or_text_files_are_named_from_their_parent(write, read):
    files = [write("ham/1.txt", "Dear Sir,\nhello"), write("spam/1.txt", "Win")]
    rows = [("ham/1.txt", "ham", "Dear Sir,\nhello"), ("spam/1.txt", "spam", "Win")]
    assert read(files).rows() == read([file.parent for file in files]).rows() == rows


def test_a_table_saved_as_txt_is_a_table(write, read):
    assert read(write("a.txt", "id\ttext\n1\ta\n", "utf-16")).rows() == [("1", "a")]
    assert read(write("b.txt", "a, b\nc\n"), columns="text")["text"].to_list() == ["a, b", "c"]


def test_a_folder_of_tables_is_read_as_tables(write, read, tmp_path):
    write("b.csv", "text\nthird\n")
    write("a.csv", "text\nfirst\nsecond\n")
    assert read(tmp_path)["text"].to_list() == ["first", "second", "third"]


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="no documents"):
        open_corpus(tmp_path)
