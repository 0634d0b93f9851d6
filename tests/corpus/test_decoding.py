import pytest

from freedive.corpus import open_corpus, read_text
from freedive.corpus.limits import MAX_DOCUMENT_BYTES
from freedive.errors import InputError

WESTERN = ["café", "it’s “fine”", "Größe", "§ 1.1 ", "£5\n", "ÉCOLE\n", "été à Noël", "a – b…"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", WESTERN)
def test_short_western_files(write, text, encoding):
    assert read_text(write("a.txt", text, encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark(write, encoding):
    assert read_text(write("a.txt", "The café is open.", encoding)) == "The café is open."


@pytest.mark.parametrize("text", ["", "😀😀😀😀", "你好世界", "a\u200bb", "{}[]$$$%%", "▬▬▬ஜ۩۞۩"])
def test_odd_utf8_is_still_utf8(write, text):
    assert read_text(write("a.txt", text)) == text


def test_line_ends(write):
    assert read_text(write("a.txt", "a\r\nb\rc\n")) == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Сегодня хорошая погода, и мы идём гулять в парк.", "cp1251"), ("今日は晴れ。" * 9, "cp932")],
)
def test_another_alphabet_asks_for_the_flag_that_then_settles_it(write, text, encoding):
    path = write("a.txt", text, encoding)
    with pytest.raises(InputError, match=r"a\.txt.*--encoding"):
        read_text(path)
    assert read_text(path, encoding) == text


def test_a_stated_encoding_yields_to_a_mark_and_needs_none(write, read):
    assert read_text(write("a.txt", "café", "utf-8-sig"), "cp1252") == "café"
    assert read(write("a.csv", "text\n你好\n", "utf-16-le"), encoding="utf-16").item() == "你好"


def test_a_stray_nul_does_not_make_a_file_binary(write):
    assert read_text(write("a.txt", "words " * 20 + "\0")) == "words " * 20 + "\0"


@pytest.mark.parametrize(
    "data", [b"%PDF-1.4\nletters", b"PK\x03\x04ab", bytes(range(256)), b"\0\1\2\3" * 50, b"\0" * 64]
)
def test_binary_files_are_named(write, data):
    with pytest.raises(InputError, match=r"scan\.txt is .*binary"):
        read_text(write("scan.txt", data))


@pytest.mark.parametrize("encoding", ["ascii", "klingon", "hex"])
def test_a_wrong_encoding_is_refused(write, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read_text(write("a.txt", "café"), encoding)


def test_a_missing_or_oversized_file_is_named(write, tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt does not exist"):
        read_text(tmp_path / "gone.txt")
    with write("huge.txt", "").open("r+") as file:
        file.truncate(100 * MAX_DOCUMENT_BYTES)
    with pytest.raises(InputError, match=r"huge\.txt is larger than 64 MB"):
        read_text(file.name)


def test_the_first_accent_may_come_late(write, read, tiny_batches):
    path = write("a.csv", "text\n" + "plain words\n" * 200 + "un café\n", "cp1252")
    assert read(path)["text"][-1] == "un café"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(4))
def test_a_sample_may_end_inside_a_character(write, read, tiny_batches, encoding, shift):
    texts = ["x" * shift + "a long line of plain words"] + ["so good 😀😀😀😀😀😀"] * 60
    assert read(write("a.csv", "\n".join(["text", *texts]), encoding))["text"].to_list() == texts


def test_a_change_of_encoding_midway_is_refused(write, tiny_batches):
    path = write("a.csv", b"text\n" + "un café\n".encode() * 200 + b"un caf\xe9\n")
    with pytest.raises(InputError, match=r"a\.csv is not all utf.8"):
        open_corpus(path)


@pytest.mark.parametrize("line", [2, 150, 202])
def test_utf8_with_a_damaged_byte_is_never_garbled(write, tiny_batches, line):
    lines = [b"text\n", *["it’s fine\n".encode()] * 200]
    lines.insert(line - 1, b"un caf\xe9\n")
    with pytest.raises(InputError, match=rf"a\.txt, line {line}: a byte here is not UTF-8"):
        read_text(write("a.txt", b"".join(lines)))
    with pytest.raises(InputError, match=r"(?i)a\.csv.* not.* utf.8"):
        open_corpus(write("a.csv", b"".join(lines)))


def test_windows_1252_may_hold_a_pair_that_is_utf8_by_chance(write):
    text = "“CAFÉ” à côté, déjà vu"
    assert read_text(write("a.txt", text, "cp1252")) == text
