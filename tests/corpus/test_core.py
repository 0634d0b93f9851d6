import polars as pl
import pytest

from freedive.corpus import find_column, open_corpus
from freedive.errors import InputError

PROSE = ["See you at noon", "Win a prize now"]


@pytest.mark.parametrize(
    ("columns", "text"),
    [
        ({"title": PROSE, "TEXT": ["a", "b"]}, "TEXT"),
        ({"AUTHOR": PROSE, "CONTENT": PROSE}, "CONTENT"),
        ({"v1": ["ham", "spam"], "v2": PROSE}, "v2"),
        ({"content": ["video", "image"], "caption": PROSE}, "caption"),
        ({"id": ["a", "b"], "正文": ["你好", "再见"]}, "正文"),
    ],
)
def test_an_evident_text_column(columns, text):
    assert open_corpus(pl.DataFrame(columns)).text == text


def test_otherwise_the_error_lists_the_columns():
    frame = pl.DataFrame({"question": PROSE, "answer": PROSE})
    with pytest.raises(InputError, match=r"--text.*'question', 'answer'"):
        open_corpus(frame)
    with pytest.raises(InputError, match=r"no column 'body'.*'question', 'answer'"):
        open_corpus(frame, text="body")


def test_find_column_prefers_the_exact_name():
    assert find_column("Text", ["text", "Text"], "a.csv") == "Text"
    assert find_column("cafe\u0301 ", ["CAFÉ"], "a.csv") == "CAFÉ"
    with pytest.raises(InputError, match="could be any"):
        find_column("TEXT", ["text", "Text"], "a.csv")


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("ID,text\n1,a\n01,b\n", ("ID",)),
        ("id,text\n1,a\n1,b\n", ()),
        ("id,text\n1,a\n,b\n", ()),
        ("COMMENT_ID,text\n1,a\n2,b\n", ()),
    ],
)
def test_only_a_unique_id_column_names_the_documents(write, content, ids):
    assert open_corpus(write("a.csv", content)).id_columns == ids


def test_bad_ids_are_refused_by_file_and_row(write, tiny_batches):
    first = write("a.csv", "key,text\n" + "".join(f"k{i},words\n" for i in range(100)))
    with pytest.raises(InputError, match=r"b\.csv, row 3 .*duplicate id 'k70'.*a\.csv, row 72"):
        open_corpus([first, write("b.csv", "key,text\nnew,a\nk70,b\n")], id="key")
    with pytest.raises(InputError, match=r"c\.csv, row 2 has a blank id"):
        open_corpus([first, write("c.csv", "key,text\n ,a\n")], id="key")


def test_several_files_are_aligned_by_name(write, read):
    paths = [write("a.csv", "id,text,n\n1,a,5\n"), write("b.tsv", "TEXT\tId\tnote\nb\t2\tx\n")]
    paths.append(write("c.jsonl", '{"n": 0.5, "text": "c", "id": 3}'))
    assert read(paths).rows() == [("1", "a", 5, None), ("2", "b", None, "x"), ("3", "c", 0.5, None)]
    with pytest.raises(InputError, match=r"no column 'text' in .*d\.csv"):
        open_corpus([*paths, write("d.csv", "id,other\n4,d\n")])


def test_what_is_no_corpus(write, tmp_path):
    path = write("a.csv", "text\na\n")
    for sources, message in [
        (tmp_path / "gone.csv", "gone.csv does not exist"),
        ([path, path], "given twice"),
        ([], "A corpus is"),
        (5, "A corpus is"),
        (pl.DataFrame(schema={"text": pl.String}), "no documents"),
    ]:
        with pytest.raises(InputError, match=message):
            open_corpus(sources)


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "parquet"])
def test_every_pass_has_the_same_chunks(tmp_path, tiny_batches, suffix):
    table = pl.select(n=pl.int_range(130)).with_columns(text=pl.format("words\n{}", "n"))
    getattr(table, f"write_{suffix}")(path := tmp_path / f"a.{suffix}")
    corpus = open_corpus(path)
    for columns in (None, [], ["N"]):
        assert [chunk.height for chunk in corpus.chunks(columns)] == [40, 40, 40, 10]
    assert pl.concat(corpus.chunks()).equals(table)
    assert next(corpus.chunks([])).columns == ["text"]


def test_long_documents_make_short_chunks(monkeypatch):
    monkeypatch.setattr("freedive.corpus.core.CHUNK_BYTES", 100)
    corpus = open_corpus(pl.Series(["x" * size for size in (40, 40, 40, 500, 1, 1)]))
    assert [chunk.height for chunk in corpus.chunks()] == [3, 1, 2]


def test_a_small_file_is_read_once(write):
    path = write("a.csv", "text,n\na,1\n")
    corpus = open_corpus(path)
    path.unlink()
    assert [next(corpus.chunks()).rows() for _ in range(2)] == [[("a", 1)]] * 2


def test_a_document_past_the_limit_is_refused_by_row(write, monkeypatch):
    monkeypatch.setattr("freedive.corpus.core.MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(InputError, match=r"a\.csv, row 3 is larger"):
        list(open_corpus(write("a.csv", "text\nshort\nvery much longer\n")).chunks())


def test_usual_names_count_only_where_they_exist(write):
    usual = {"usual_text": "answer", "usual_id": "key"}
    corpus = open_corpus(write("a.csv", "Key,text,Answer\n1,a,b\n"), **usual)
    assert (corpus.text, corpus.id_columns) == ("Answer", ("Key",))
    for path in (write("b.csv", "id,text\n1,a\n"), write("c.txt", "A document")):
        corpus = open_corpus(path, **usual)
        assert (corpus.text, corpus.id_columns) == ("text", ("id",))


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "parquet"])
def test_names_that_polars_would_take_for_patterns(tmp_path, read, suffix):
    table = pl.DataFrame({"*": [1], "^a$": [2], "text": ["a"]})
    getattr(table, f"write_{suffix}")(path := tmp_path / f"a.{suffix}")
    assert read(path).to_dicts() == [{"*_": 1, "^a$_": 2, "text": "a"}]


def test_more_than_a_thousand_columns(write):
    header = ",".join(f"c{number}" for number in range(1200))
    corpus = open_corpus(write("a.csv", f"text,{header}\na{',1' * 1200}\n"))
    assert next(corpus.chunks(["c1199"])).rows() == [("a", 1)]
