import pytest

from freedive.corpus import (
    CorpusDriver,
    Document,
    IndexDriver,
    NamePatternCorpusDriver,
    RecursiveDirectoryCorpusDriver,
    open_corpus,
)
from freedive.errors import InputError

LABELS = ("section", "name")


@pytest.fixture
def news(write, tmp_path):
    for name in ("world/a.txt", "world/B.txt", "or/2.txt", "or/10.txt", "or/0032.1.md"):
        write(f"news/{name}", f"Text of {name}")
    write("news/.hidden", "")
    write("news/or/Thumbs.db", b"\0")
    return RecursiveDirectoryCorpusDriver(directory=tmp_path / "news", index_labels=LABELS)


def names(documents):
    return [document.index[-1] for document in documents]


def test_order_and_lookup(news):
    assert names(news.stream()) == ["0032.1", "10", "2", "B", "a"]
    assert news["or", "2"] == Document(("or", "2"), "Text of or/2.txt")
    assert news.mapping["or", "2"] == news.directory / "or/2.txt"
    with pytest.raises(KeyError):
        news["or", "3"]


@pytest.mark.parametrize("cache", [True, False])
def test_cache_affects_only_the_lookup(news, write, cache):
    driver = RecursiveDirectoryCorpusDriver(news.directory, LABELS, cache=cache)
    assert len(driver.mapping) == 5
    write("news/or/3.txt", "new")
    assert (len(driver.mapping), len(list(driver.stream()))) == (5 if cache else 6, 6)


def test_a_streamer_keeps_the_index_and_refuses_a_second_pass(news):
    streamer = news.get_streamer()
    for count, document in enumerate(streamer, 1):
        assert (streamer.index[-1], streamer.documents_streamed) == (document.index, count)
        assert not streamer.finished
    assert streamer.finished
    with pytest.raises(RuntimeError, match="get_streamer"):
        list(streamer)


@pytest.mark.parametrize(
    ("name", "message"),
    [("world/a.md", "duplicate index"), ("stray.txt", "depth"), ("or/x/deep.txt", "depth")],
)
def test_depth_and_uniqueness_are_checked_before_the_first_document(news, write, name, message):
    path = write(f"news/{name}", "words")
    with pytest.raises(InputError, match=message) as refusal:
        next(news.stream())
    assert str(path) in str(refusal.value)
    filtered = RecursiveDirectoryCorpusDriver(news.directory, LABELS, file_filter=path.__ne__)
    assert len(list(filtered.stream())) == 5


def test_a_filter_by_pattern(news):
    driver = RecursiveDirectoryCorpusDriver(news.directory, LABELS, file_filter="*.md")
    assert names(driver.stream()) == ["0032.1"]


@pytest.mark.parametrize("stated", ["utf-8", "latin-1"])
def test_ordinary_encodings_whatever_the_driver_says(write, tmp_path, stated):
    for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"):
        write(f"{encoding}.txt", "It’s a café\r\n", encoding)
    driver = RecursiveDirectoryCorpusDriver(tmp_path, "name", stated)
    assert [document.text for document in driver.stream()] == ["It’s a café\n"] * 5


def test_another_encoding_is_taken_at_its_word_and_a_bad_file_is_named(write, tmp_path):
    write("a.txt", "日本語", "shift_jis")
    write("b.txt", b"\x81")
    documents = RecursiveDirectoryCorpusDriver(tmp_path, "name", "shift_jis").stream()
    assert next(documents).text == "日本語"
    with pytest.raises(InputError, match=r"b\.txt"):
        next(documents)


def test_extract_matches_exactly_at_every_level(news):
    assert names(news.extract({"section": "world"})) == ["B", "a"]
    assert names(news.extract({"section": ["or", "world"], "name": {"a", 10}})) == ["10", "a"]
    with pytest.raises(InputError, match="Did you mean 'section'"):
        news.extract({"sectoin": "world"})


@pytest.mark.parametrize(
    "pattern", [r"(?P<year>\d+)-(?P<name>.+)", r"(?P<year>\d+)-(?P<name>.+)\.txt"]
)
def test_name_pattern_leaves_the_suffix_out(write, tmp_path, pattern):
    write("2021-b.txt", "B")
    write("old/2020-a.txt", "A")
    driver = NamePatternCorpusDriver(pattern, tmp_path)
    assert driver.index_labels == ("year", "name")
    assert list(driver.stream()) == [(("2021", "b"), "B"), (("2020", "a"), "A")]
    write("notes.txt", "")
    with pytest.raises(InputError, match=r"notes\.txt does not match"):
        list(driver.stream())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize("prefix", ["clean/", "data/clean/", "data\\clean\\", "corpus/data/clean/"])
def test_an_index_from_any_folder(write, tmp_path, monkeypatch, encoding, prefix):
    write("corpus/driver.py", "")
    write("corpus/data/clean/é.txt", "First")
    write("corpus/data/clean/a.txt", "Second")
    table = f"numéro,path\r\n0032,{prefix}é.txt\r\n\r\n1,{prefix}a.txt\r\n"
    monkeypatch.chdir(tmp_path)
    driver = IndexDriver(write("corpus/data/index.csv", table, encoding))
    assert driver.index_labels == ("numéro",)
    assert list(driver.stream()) == [(("0032",), "First"), (("1",), "Second")]


@pytest.mark.parametrize(
    ("table", "message"),
    [("n,path\n1,gone.txt\n", "gone.txt"), ("n,path\n1,\n", "no path"), ("path\na\n", "needs")],
)
def test_a_bad_index(write, table, message):
    with pytest.raises(InputError, match=message):
        list(IndexDriver(write("index.csv", table)).stream())


class Listed(CorpusDriver):
    def __init__(self, *documents):
        super().__init__("name")
        self.documents = documents

    def stream(self, limit=None):
        yield from self.documents[:limit]


def test_a_custom_driver(read):
    driver = Listed(Document(("a",), "First"), Document((2,), "Second"))
    assert driver["a"] == driver[("a",)] == "First"
    assert names(driver.get_streamer(limit=1)) == ["a"]
    assert read(driver).rows() == [("a", "First"), ("2", "Second")]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ((("a",), "x"), "document 2 .*duplicate"),
        ((("b", "c"), "x"), "fit"),
        ((("b",), b"x"), "bytes"),
    ],
)
def test_a_custom_driver_is_checked(document, message):
    with pytest.raises(InputError, match=message):
        open_corpus(Listed(Document(("a",), "First"), document))
