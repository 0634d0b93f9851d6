"""PDF, Word, HTML, XML and e-mail, as people save them."""

import io
import os
import zipfile
from email.message import EmailMessage

import docx
import polars as pl
import pytest
from docx.oxml import parse_xml
from reportlab.pdfgen.canvas import Canvas

import freedive
from freedive import InputError, KeywordRule
from freedive.corpus import open_corpus
from freedive.corpus.extraction import Unreadable, extract, pool

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def pdf(*pages, **options):
    """Draw each page's lines. An empty line leaves a gap."""
    canvas = Canvas(file := io.BytesIO(), **options)
    for lines in pages:
        for number, line in enumerate(lines):
            canvas.drawString(72, 750 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(*paragraphs, change=lambda document: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    change(document)
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_a_pdf_has_paragraphs_pages_and_whole_words():
    first = [
        "Ask for a reim-",
        "bursement of the well-known",
        "fee, as is well-",
        "known.",
        "",
        "Next.",
    ]
    assert extract(pdf(first, [], ["The end"]), ".pdf", None) == (
        "Ask for a reimbursement of the well-known\nfee, as is well-known.\n\nNext.\f\fThe end"
    )


def test_a_word_file_has_its_tables_in_place_and_its_changes_accepted():
    def change(document):
        for cell, text in zip(document.add_table(2, 2)._cells, "abcd", strict=True):
            cell.text = text
        edits = "<w:ins><w:r><w:t>new</w:t></w:r></w:ins><w:del><w:r><w:t>old</w:t></w:r></w:del>"
        control = f"<w:sdt {W}><w:sdtContent><w:p>{edits}</w:p></w:sdtContent></w:sdt>"
        document.add_paragraph("Last")._p.addprevious(parse_xml(control))

    found = extract(word("Één", "", "Two\tparts", change=change), ".docx", None)
    assert found == "Één\n\nTwo\tparts\n\na\tb\nc\td\n\nnew\n\nLast"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<p>a <b>re</b>fund\n now<br>please<p>Two &amp; more",
            "a refund now\nplease\n\nTwo & more",
        ),
        ("<nav>Home</nav><header>Shop</header><p>a<script>b</script><footer>c</footer>", "a"),
        ("<div>menu</div><main><header><h1>Title</h1></header>Body</main>", "Title\n\nBody"),
        ("<table><tr><td>a<td>b<tr><td>c</table><ul><li>x<li>y</ul>", "a\tb\nc\n\nx\n\ny"),
        ("<pre>One.\n    Two\nwraps.</pre>", "One.\n    Two\nwraps."),
        ("<p hidden>no</p><!-- no --><p style='display: none'>no</p>re&shy;fund", "refund"),
        ("<font>" * 600 + "deep", "deep"),
    ],
)
def test_a_page_is_what_a_reader_sees(page, text):
    assert extract(page.encode(), ".html", None) == text


@pytest.mark.parametrize(
    ("text", "said", "encoding"),
    [("Привет", "windows-1251", "cp1251"), ("it’s", "iso-8859-1", "cp1252"), ("é", "", "utf-16")],
)
def test_a_page_is_decoded_as_it_says(text, said, encoding):
    assert extract(f'<meta charset="{said}"><p>{text}'.encode(encoding), ".html", None) == text


def test_xml_keeps_marked_words_in_their_paragraph():
    content = '<?xml version="1.0" encoding="latin1"?><!DOCTYPE a [<!ENTITY e "é">]><a>\n'
    content += "<h>Titl&e;</h><!-- no --><p>A <i>re</i>fund<br/>now</p><p><![CDATA[<é>]]></p></a>"
    assert extract(content.encode("latin1"), ".xml", None) == "Titlé\n\nA refund now\n\n<é>"


def test_xml_reads_no_other_file_and_has_a_limit(write):
    outside = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{write("other.txt", "x").as_uri()}">]><a>&e;</a>'
    growing = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    for content in (outside, f'<!DOCTYPE a [<!ENTITY e0 "ha">{growing}]><a>&e10;</a>'):
        with pytest.raises(Unreadable):
            extract(content.encode(), ".xml", None)


@pytest.mark.parametrize("subtype", ["plain", "html"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-15"])
def test_an_email_is_its_subject_and_body(subtype, charset):
    message = EmailMessage()
    message["Subject"] = "Où est-il"
    message.set_content("Payé 5 €", subtype, charset, "quoted-printable")
    message.add_attachment("not read", filename="a.txt")
    assert extract(bytes(message), ".eml", None) == "Où est-il\n\nPayé 5 €"


FILES = {
    "2023/a.pdf": pdf(["my refund"]),
    "2023/may/b.DOCX": word("my parcel"),
    "2024/c.html": b"<p>a refund",
    "2024/c_files/logo.png": b"\x89PNG",
    "2024/d.txt": b"a parcel",
    "bad/cut.docx": word("x")[:900],
    "bad/cut.pdf": pdf(["x"])[:300],
    "bad/locked.pdf": pdf(["x"], encrypt="secret"),
    "bad/photo.png": b"\x89PNG",
    "bad/scan.pdf": pdf([]),
}
RULES = [KeywordRule("money", "billing", ["refund"]), KeywordRule("post", "delivery", ["parcel"])]


def test_files_with_no_text_are_named_and_keep_their_row(write, tmp_path):
    for name, content in FILES.items():
        write(f"in/{name}", content)
    rules = [*RULES, freedive.WhereRule("all", "billing", "folder = 'bad' OR folder2 = 'x'")]
    run = freedive.fit(tmp_path / "in", rules, keep="folder2")
    labels = run.labels
    assert labels["label"].to_list() == ["billing", "delivery"] * 2 + [None] * 5
    assert labels["source"].to_list() == ["rules"] * 4 + ["unreadable"] * 5
    assert labels["folder2"].drop_nulls().to_list() == ["may"]
    assert (run.report["documents"], run.report["rules"][2]["documents"]) == (4, 0)
    reasons = "docx is damaged", "pdf is damaged", "is encrypted", "binary file", "may be scanned"
    assert all(why in note for why, note in zip(reasons, run.report["notes"], strict=True))
    assert freedive.predict(run, tmp_path / "in")["label"].equals(labels["label"])
    assert (
        freedive.nlp.WordCounter.table(tmp_path / "in")["words"].to_list() == [2] * 4 + [None] * 5
    )
    with pytest.raises(InputError, match="No file gives any text"):
        open_corpus(tmp_path / "in/bad")


def test_a_zip_is_read_as_its_folder_is(write, read, tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("__MACOSX/in/._a", "x")
        for name, content in reversed(FILES.items()):
            archive.write(write(f"in/{name}", content), f"in/{name}")
    assert read(tmp_path / "in.zip")["id", "text"].equals(read(tmp_path / "in")["id", "text"])
    assert "in.zip/in/bad/cut.docx is damaged" in open_corpus(tmp_path / "in.zip").notes[0]


def test_text_is_extracted_once_until_the_file_changes(write, read, monkeypatch):
    path, extracted, usual = write("a.pdf", pdf(["one"])), [], pool.Extractor._extract
    monkeypatch.setattr(pool.Extractor, "_extract", lambda *a: extracted.append(1) or usual(*a))
    assert read(path)["text"].item() == read(path)["text"].item() == "one"
    assert read(write("a.pdf", pdf(["two"])))["text"].item() == "two"
    assert len(extracted) == 2


def test_no_cache_leaves_no_text_behind(write, read, tiny_batches):
    assert read(write("a.pdf", pdf(["one"])), cache=False)["text"].item() == "one"
    assert not os.listdir(os.environ["FREEDIVE_CACHE"])  # noqa: PTH208


def test_a_reader_that_crashes_costs_only_its_file(write, read, monkeypatch):
    def result(job, encoding):
        return os._exit(1) if "1" in os.path.basename(job[0]) else ("fine", None)  # noqa: PTH119

    monkeypatch.setattr(pool, "_result", result)
    paths = [write(f"{number}.xml", f"<a>{number}</a>") for number in range(3)]
    assert read(paths)["text"].equals(pl.Series(["fine", "", "fine"]))
