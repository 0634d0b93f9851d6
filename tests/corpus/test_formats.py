import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from freedive.corpus import open_corpus, read_table, to_polars
from freedive.errors import InputError

TABLE = pl.DataFrame({"id": ["0032", "b"], "text": ["un café", None], "stars": [4, None]})
ROWS = [("0032", "un café", 4), ("b", "", None)]
RECORDS = TABLE.to_dicts()
PANDAS = pd.DataFrame(TABLE.to_dict(as_series=False)).astype({"stars": "Int64"})


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS),
        json.dumps(RECORDS, ensure_ascii=False),
        json.dumps({"count": 2, "data": RECORDS}, indent=1),
        json.dumps(TABLE.to_dict(as_series=False), indent=1),
        json.dumps({"0032": {"text": "un café", "stars": 4}, "b": {}}, indent=1),
        PANDAS.to_json(indent=1),
        PANDAS.to_json(orient="split", indent=1),
    ],
)
def test_json_layouts(write, read, content, name, encoding):
    assert read(write(name, content, encoding)).rows() == ROWS


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_numbers_as_ids_stay_as_typed(write, read, name):
    ids = ["1234567890123456789", "1.10", "1.1", "7"]
    lines = [f'{{"id": {id}, "text": "a", "score": NaN}}' for id in ids]
    content = "\n".join(lines) if name == "a.jsonl" else f"[{','.join(lines)}]"
    assert read(write(name, content))["id"].to_list() == ids


def test_json_keys_and_types_may_change_far_down(write, read, tiny_batches):
    records = [{"text": "a", "n": 1, "x": True}] * 100
    records += [{"Text": "b", "n": 0.5, "x": 2, "tags": ["p"], "meta": {"k": 1}}]
    frame = read(write("a.jsonl", "\n".join(map(json.dumps, records))))
    assert frame.row(0) == ("a", 1.0, "true", None, None)
    assert frame.row(-1) == ("b", 0.5, "2", ["p"], {"k": 1})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b\n', "line 3.* not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "row 2 is not an object"),
        ("a.jsonl", '{"text": ["a"]}\n', "holds List"),
        ("a.json", '[{"text": "a"},\n', "line 2.* not valid JSON"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several lists"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.json", "[]", "is empty"),
        ("a.jsonl", "", "is empty"),
        ("a.parquet", "id,text\n1,a\n", "not a readable Parquet"),
        ("a.xlsx", "id,text\n1,a\n", "not a readable workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_damaged_files_are_named(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        open_corpus(write(name, content))


def test_parquet(tmp_path, read):
    TABLE.write_parquet(tmp_path / "a[1].parquet")
    assert read(tmp_path / "a[1].parquet").rows() == ROWS


def test_a_workbook_with_a_cover_a_title_and_two_sheets_of_data(tmp_path, read):
    path = workbook(
        tmp_path / "a.xlsx",
        notes=[["About these comments"]],
        first=[["Comments"], [], [None, "ID", "Text", "stars"], [None, 32, "NA", 4], []],
        second=[["id", "text", "stars"], [], ["1234567890123456768", "a\r\nb", 1.5]],
    )
    assert read(path).rows() == [("32", "NA", 4.0), ("1234567890123456768", "a\nb", 1.5)]
    assert open_corpus(path).locate(1).endswith("sheet 'second', row 3")


def test_ids_that_a_workbook_has_rounded_are_refused(tmp_path):
    path = workbook(tmp_path / "a.xlsx", a=[["id", "text"], [1, "a"], [1234567890123456789, "b"]])
    with pytest.raises(InputError, match=r"row 3.*rounded"):
        open_corpus(path)


@pytest.mark.parametrize("frame", [TABLE, TABLE.lazy(), PANDAS, PANDAS.set_index("id")])
def test_frames(read, frame):
    assert read(frame).rows() == ROWS


@pytest.mark.parametrize(
    "column", [TABLE["text"], PANDAS["text"], PANDAS["text"].astype("category")]
)
def test_a_column_of_texts(read, column):
    assert read(column).to_dict(as_series=False) == {"text": ["un café", ""]}


def test_to_polars_gives_the_strings_asked_for():
    assert to_polars(PANDAS, strings=["stars"]).rows() == [
        ("0032", "un café", "4"),
        ("b", None, ""),
    ]


def test_pandas_columns_of_mixed_values(read):
    frame = pd.DataFrame({"text": ["a", 5, float("nan")], 0: [1.5, None, 2], "o": [len] * 3})
    assert read(frame).select("text", "0").rows() == [("a", 1.5), ("5", None), ("", 2.0)]


def test_read_table_gives_strings(write):
    path = write("a.jsonl", '{"id": 1, "label": ["a", "b"], "ok": true}\n{"id": 2, "label": null}')
    assert read_table(path).rows() == [("1", "a,b", "true"), ("2", None, None)]
    assert read_table(write("a.csv", "id,label\n")).shape == (0, 2)


def test_files_need_no_pandas_and_frames_no_pyarrow(write, tmp_path):
    TABLE.write_parquet(tmp_path / "a.parquet")
    paths = [write("a.csv", TABLE.write_csv()), write("a.jsonl", TABLE.write_ndjson())]
    paths += [tmp_path / "a.parquet", workbook(tmp_path / "a.xlsx", a=[["text"], ["a"]])]
    script = """
import sys
sys.modules["pyarrow"] = None
from freedive.corpus import open_corpus
list(open_corpus(sys.argv[1:]).chunks())
assert "pandas" not in sys.modules
import pandas
print(next(open_corpus(pandas.DataFrame({"text": ["a", None]})).chunks()).rows())
"""
    result = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert result.stdout == "[('a',), ('',)]\n", result.stderr


def test_sheets_whose_columns_differ_a_little_are_all_read_and_named(tmp_path, read):
    months = {
        "Jan": [["ticket", "comment"], [1, "a late parcel"], [2, "a lost parcel"]],
        "Feb": [["ticket", "comment", "agent"], [3, "a wrong invoice", "Ann"]],
        "Totals": [["ticket", "count"], [1, 2]],
        "Mar": [["Ticket", "Comment"], [4, "a broken login"]],
    }
    path = workbook(tmp_path / "a.xlsx", **months)
    assert read(path)["ticket"].to_list() == [1, 2, 3, 4]
    (note,) = open_corpus(path).notes
    assert note == "Sheets read in a.xlsx: 'Jan', 'Feb', 'Mar'. Passed over: 'Totals'."
    assert read(path, sheet=["mar", "Feb"])["ticket"].to_list() == [3, 4]
    with pytest.raises(InputError, match=r"no sheet 'Apr'. It has 'Jan'"):
        open_corpus(path, sheet="Apr")


def test_a_short_codebook_is_not_taken_for_the_documents(tmp_path, read):
    path = workbook(
        tmp_path / "a.xlsx",
        Responses=[["Respondent", "Q1"], *([n, "it was slow"] for n in range(50))],
        Codebook=[["Label", "Description"], ["slow", "Any complaint about speed"]],
    )
    with pytest.raises(InputError, match=r"'Codebook' or on 'Responses'.*--sheet"):
        open_corpus(path)
    assert read(path, sheet="Responses").height == read(path, text="Q1").height == 50
