import csv
import io

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from freedive.corpus import open_corpus, read_table
from freedive.errors import InputError

HEADER = ["id", "text", "kind"]
ROWS = [
    ("0032", 'She said "déjà vu", twice; it’s true', "a"),
    ("1234567890123456789", "two\nlines", "b"),
    ("3", "NA", None),
    ("4", "", "a"),
    ("5", "null", "b"),
]


def saved(rows, **style):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | style).writerows(rows)
    return file.getvalue()


CLEAN = saved([HEADER, *ROWS])
FORMS = {
    "clean": CLEAN,
    "semicolons": saved([HEADER, *ROWS], delimiter=";"),
    "tabs": saved([HEADER, *ROWS], delimiter="\t"),
    "declared separator": "sep=;\n" + saved([HEADER, *ROWS], delimiter=";"),
    "all quoted": saved([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "title": "Comments, by date\n\n" + CLEAN,
    "padded title": "Comments,,\nExported,today,\n,,\n" + CLEAN,
    "wide title": "Comments, all, of, them\n" + CLEAN,
    "empty rows": saved([[], HEADER, [""] * 3, *ROWS[:2], [], [" "], *ROWS[2:], [""] * 3]),
    "empty columns": saved([["", row[0], "", *row[1:], "", ""] for row in [HEADER, *ROWS]]),
    "trailing separators": saved([HEADER, *([*row, ""] for row in ROWS)]),
    "last cell left off": CLEAN.replace("NA,", "NA"),
    "title that is a column's name": "Text\n" + CLEAN,
    "header case": saved([[" ID", "Text ", "KIND"], *ROWS]),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(write, read, form, encoding):
    assert read(write("a.csv", FORMS[form], encoding)).rows() == ROWS


@pytest.mark.parametrize("form", FORMS)
def test_read_table_takes_the_same_forms(write, form):
    assert read_table(write("a.csv", FORMS[form])).rows() == [
        tuple(cell or None for cell in row) for row in ROWS
    ]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab é,;\t"\n', max_size=30), min_size=1, max_size=30), st.sampled_from(",;")
)
def test_what_the_csv_module_writes_is_read_back(write, read, tiny_batches, texts, separator):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    assert read(write("a.csv", saved([("id", "text"), *rows], delimiter=separator))).rows() == rows


@pytest.mark.parametrize(
    "texts",
    [
        ['"Soon" he said', 'a 5" disk', '"whole"', '"never closed', "plain"],
        ['"opens here', "lies between", 'closes here"'],
    ],
)
def test_stray_quotes_merge_no_rows(write, read, texts):
    path = write("messages", "".join(f"ham\t{text}\n" for text in texts))
    assert read(path, columns=["class", "text"])["text"].to_list() == texts


def test_a_stray_quote_far_down_counts_for_the_whole_file(write, read, tiny_batches):
    texts = ['"quoted"'] + ["plain words"] * 100 + ['"never closed', "last"]
    path = write("a.tsv", "id\ttext\n" + "".join(f"{i}\t{t}\n" for i, t in enumerate(texts)))
    assert read(path)["text"].to_list() == texts


def test_a_quote_inside_a_bare_cell_is_text(write, read):
    path = write("a.csv", 'id,text\n1,a 5" disk\n2,"one, two"\n3,a 3" disk\n')
    assert read(path)["text"].to_list() == ['a 5" disk', "one, two", 'a 3" disk']


def test_commas_in_every_text_do_not_hide_the_semicolons(write, read):
    path = write("a.csv", "Nr;Kommentar\n1;ja, nein, doch\n2;eins, zwei, drei\n")
    assert read(path)["Kommentar"].to_list() == ["ja, nein, doch", "eins, zwei, drei"]


def test_spaces_after_separators(write, read):
    assert read(write("a.csv", 'id, text\n1, "one, two"\n2, three\n3,"four"\n')).rows() == [
        ("1", "one, two"),
        ("2", "three"),
        ("3", "four"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,"a, b"\n2,"never closed\n3,c\n', "row 3: a cell opens a quote"),
        ('"id","text"\n"1","a"\n"2","b\n', "row 3: a cell opens a quote"),
        ("id,text\n1,a\n2,b, c\n3,d\n", "row 3 has 3 cell.* where 2"),
        ("id,text\n1,first line\nsecond line\n2,b\n", "row 3 has 1 cell.*no text"),
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("id,text\n", "no documents"),
    ],
)
def test_broken_files_are_refused_by_row(write, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        open_corpus(write("a.csv", content))
    assert "a.csv" in str(refusal.value)


def test_one_column_keeps_commas_and_empty_documents(write, read):
    assert read(write("a.csv", 'text\n"a, b"\nc, d\n\n""\ne\n'))["text"].to_list() == [
        "a, b",
        "c, d",
        "",
        "e",
    ]


def test_a_file_with_no_header_does_not_lose_its_first_row(write, read):
    path = write("a.tsv", "ham\tSee you at noon\nspam\tWin a prize now\nham\tOn my way\n")
    with pytest.raises(InputError, match=r"--text.*--columns"):
        open_corpus(path)
    assert read(path, columns="class,text").height == 3
    with pytest.raises(InputError, match=r"--columns has 3 names, but the rows .* have 2"):
        open_corpus(path, columns="a,b,text")


def test_a_header_equal_to_the_stated_columns_is_no_document(write, read):
    assert read(write("a.csv", "Class,Text\nham,hi\n"), columns="class,text").rows() == [
        ("ham", "hi")
    ]


def test_a_class_called_text_is_not_taken_for_the_header(write, read):
    path = write("a.csv", "kind,body\nimage,a cat on a mat\ntext,a note to self\n")
    assert read(path).height == 2


def test_a_repeated_header_must_be_chosen_by_number(write, read):
    path = write("a.csv", "text,text\nthe first one,the second one\n")
    with pytest.raises(InputError, match="'text_1', 'text_2'"):
        open_corpus(path, text="text")
    assert read(path, text="text_2")["text_2"].to_list() == ["the second one"]


def test_the_index_that_pandas_writes_is_a_column(write, read):
    assert read(write("a.csv", ",text\n0,a\n1,b\n")).columns == ["column_1", "text"]


def test_a_document_of_megabytes(write, read):
    text = 'A "long" line, with commas, of law.\n' * 50_000
    path = write("a.csv", saved([["key", "volume"], ["1", text], ["2", "short"]]))
    assert read(path, text="volume")["volume"].to_list() == [text, "short"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "-20", ""], pl.Int64),
        (["1234567890123456789", "1"], pl.Int64),
        (["1", "2.5", "0.30000000000000004", "1e-05"], pl.Float64),
        (["1.50", "2.25", "3"], pl.Float64),
        ([" 1", "2 ", " "], pl.Int64),
        (["TRUE", "false"], pl.Boolean),
        (["1", "0032"], pl.String),
        (["1.1", "1.10"], pl.String),
        (["1234567890123456789", "0.5"], pl.String),
        (["12345678901234567891234", "1"], pl.String),
        (["1", "NA"], pl.String),
        (["", ""], pl.String),
    ],
)
def test_a_column_is_numeric_only_if_nothing_is_lost(write, tiny_batches, cells, kind):
    rows = [("some words", cell) for cell in cells for _ in range(50)]
    corpus = open_corpus(write("a.csv", saved([("text", "x"), *rows])))
    assert {chunk["x"].dtype for chunk in corpus.chunks()} == {kind()}


def test_locate_counts_rows_as_a_spreadsheet_does(write):
    corpus = open_corpus(write("a.csv", 'Title\n\nid,text\n1,"a\nb"\n\n2,c\n'))
    assert corpus.locate(1).endswith("a.csv, row 6")


@given(
    st.integers(1, 3).flatmap(
        lambda width: st.lists(
            st.lists(st.text('ab ,"\né', max_size=4), min_size=width, max_size=width), max_size=8
        ).map(lambda rows: [HEADER[1:2] + HEADER[::2][: width - 1], ["one two"] * width, *rows])
    ),
    st.lists(st.sampled_from(["\n", "\r\n", "\r\n", "\r"]), min_size=1, max_size=2),
    st.sampled_from(["", "\n", "\n\n"]),
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_line_ends_make_no_difference(write, read, tiny_batches, rows, ends, last):
    clean = saved(rows).removesuffix("\n") + last
    first, *lines = clean.split("\n")
    # A bare return before a line feed would be one line end.
    ends = ["\r\n" if end == "\n" and "\r" in ends else end for end in ends]
    other = first + "".join(ends[i % len(ends)] + line for i, line in enumerate(lines))
    found = [read(write("a.csv", content), text="text", id=[]).rows() for content in (clean, other)]
    assert found[0] == found[1]
