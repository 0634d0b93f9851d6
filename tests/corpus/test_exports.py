"""Tables as other programs export and pack them."""

import gzip
import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from freedive.corpus import open_corpus
from freedive.corpus.archives import OPENERS
from freedive.errors import InputError


@pytest.mark.parametrize("suffix", OPENERS)
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "text\ncafé\n"), ("a.jsonl", '{"text": "café"}\n'), ("a.txt", "café")],
)
def test_a_compressed_file_alone_or_in_a_folder(tmp_path, read, suffix, name, content):
    with OPENERS[suffix](path := tmp_path / (name + suffix), "wb") as file:
        file.write(content.encode())
    assert read(path)["text"].to_list() == read(tmp_path)["text"].to_list() == ["café"]
    assert path in open_corpus(path).files


def test_messages_name_the_packed_file(write):
    with pytest.raises(InputError, match=r"a\.csv\.gz, row 3 has 3 cell"):
        open_corpus(write("a.csv.gz", gzip.compress(b"id,text\n1,a\n2,b,c\n3,d\n")))
    with pytest.raises(InputError, match=r"a\.csv\.gz cannot be unpacked"):
        open_corpus(write("a.csv.gz", gzip.compress(b"id,text\n1,a\n" * 99)[:-12]))


def test_an_archive_has_a_limit_and_writes_nowhere_else(write, read, tmp_path):
    with pytest.raises(InputError, match="limit of 200 times"):
        open_corpus(write("a.csv.gz", gzip.compress(bytes(70 * 2**20))))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../up.txt", "words")
    assert read(tmp_path / "a.zip")["id", "text"].rows() == [("up.txt", "words")]
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar:
        link = tarfile.TarInfo("a.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "a.zip")
        tar.addfile(link)
    with pytest.raises(InputError, match="is a link"):
        open_corpus(tmp_path / "a.tar.gz")


def test_a_folder_that_spark_wrote(write, read, tmp_path):
    write("_SUCCESS", "")
    write("team=a%2Fb/part-3.json", "")
    for team, part in (("a%2Fb", 10), ("a%2Fb", 2), ("__HIVE_DEFAULT_PARTITION__", 0)):
        write(f"team={team}/part-{part}.json", json.dumps({"text": f"row {part}"}))
    assert read(tmp_path).rows() == [("row 0", None), ("row 2", "a/b"), ("row 10", "a/b")]


def test_a_zone_that_is_an_offset(tmp_path, read):
    when = datetime(2020, 1, 1, tzinfo=UTC)
    table = pa.table({"text": ["a"], "when": pa.array([when], pa.timestamp("us", "+05:30"))})
    pq.write_table(table, tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").rows() == [("a", when)]


def test_small_numbers_and_error_cells(tmp_path, read):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("text", "p"), ("a", 3e-10), ("b", 0), ("c", None)]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula(3, 1, "=1/0", None, "#DIV/0!")
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"#DIV/0!", b"#SPILL!"))
    assert read(tmp_path / "a.xlsx")["p"].to_list() == [3e-10, 0, None]
    assert "1 cell(s) with an error" in open_corpus(tmp_path / "a.xlsx").notes[0]


@pytest.mark.parametrize("imports", ['"{""ImportId"":""a""}","{""ImportId"":""b""}",c\n', ""])
def test_a_qualtrics_export(write, read, imports):
    path = write(
        "a.csv", f'ResponseId,Q1,Q2\nResponse ID,"Why,\nnow?",Rate\n{imports}R_1,It was late,4\n'
    )
    assert read(path, text="Q1").rows() == [("R_1", "It was late", 4)]
    assert "questions" in open_corpus(path, text="Q1").notes[0]


@pytest.mark.parametrize("text", ["data.text", None])
def test_nested_fields_by_dotted_name(write, text):
    tasks = [{"id": 7, "file": "a.csv", "data": {"text": "It was late", "meta": {"lang": "en"}}}]
    corpus = open_corpus(write("a.json", json.dumps(tasks)), text=text)
    (chunk,) = corpus.chunks(["data.meta.lang"])
    assert chunk.rows(named=True) == [
        {"id": "7", "data.text": "It was late", "data.meta.lang": "en"}
    ]


def test_an_id_of_several_columns():
    frame = pl.DataFrame({"order": [1, 1, 2], "line": [1, 2, 1], "text": "a"})
    assert open_corpus(frame, id=["order", "line"]).id_columns == ("order", "line")
    with pytest.raises(InputError, match="duplicate id"):
        open_corpus(pl.concat([frame, frame]), id=["order", "line"])
