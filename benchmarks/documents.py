"""PDF, Word and HTML files beside their plain text and beside two scripts; and passages.

FREEDIVE_DATA=/path/to/data python benchmarks/documents.py
"""

import html
import lzma
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import docx
import polars as pl
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer

DATA = Path(os.environ["FREEDIVE_DATA"])
PEER = Path(__file__).parents[1] / ".peers/documents/bin/python"
FILES = 1_000
PAGE = "<nav><a href='/'>Food, drugs, banks and taxes</a></nav><script>track()</script>{}"
READ = """
import sys, pathlib
files = sorted(p for p in pathlib.Path(sys.argv[1]).rglob("*") if p.is_file())
"""
SCRIPTS = {
    "MarkItDown": READ
    + """
from markitdown import MarkItDown
converter = MarkItDown()
texts = [converter.convert(file).text_content for file in files]
""",
    "pypdf, python-docx and Beautiful Soup": READ
    + """
import bs4, docx, pypdf
readers = {
    ".pdf": lambda file: [page.extract_text() for page in pypdf.PdfReader(file).pages],
    ".docx": lambda file: [paragraph.text for paragraph in docx.Document(file).paragraphs],
    ".html": lambda file: [bs4.BeautifulSoup(file.read_bytes(), "lxml").get_text()],
}
texts = ["\\n".join(readers[file.suffix](file)) for file in files]
""",
}
OURS = "import sys, freedive; list(freedive.corpus.open_corpus(sys.argv[1]).chunks())"


def save(text, path, kind):
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s", text) if part.strip()]
    if kind == "pdf":
        style = getSampleStyleSheet()["Normal"]
        parts = [x for p in paragraphs for x in (Paragraph(html.escape(p), style), Spacer(0, 6))]
        SimpleDocTemplate(f"{path}.pdf").build(parts)
    elif kind == "docx":
        document = docx.Document()
        for paragraph in paragraphs:
            document.add_paragraph(re.sub(r"[\x00-\x1f]", "", paragraph))
        document.save(f"{path}.docx")
    else:
        body = "".join(f"<p>{html.escape(p)}</p>" for p in paragraphs)
        Path(f"{path}.html").write_text(PAGE.format(body), encoding="utf-8")


def make_folders(root):
    with tarfile.open(DATA / "files/cfr-sections.tar.xz") as tar:
        sections = {m.name: tar.extractfile(m).read().decode() for m in tar if m.isfile()}
    for number in range(FILES):
        name = sorted(sections)[number * len(sections) // FILES]
        plain, mixed = (root / kind / name.partition("/")[2] for kind in ("plain", "mixed"))
        for path in (plain, mixed):
            path.parent.mkdir(parents=True, exist_ok=True)
        plain.write_text(sections[name], encoding="utf-8")
        save(sections[name], mixed.with_suffix(""), ("pdf", "docx", "html")[number % 3])


def seconds(*words, cache):
    start = time.perf_counter()
    environment = os.environ | {"FREEDIVE_CACHE": str(cache)}
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, env=environment)
    return time.perf_counter() - start


def label(corpus, *options, cache):
    words = "label", corpus, "--rules", DATA / "rules/cfr.toml", "-o", cache.with_name("out")
    return seconds(sys.executable, "-m", "freedive", *words, *options, cache=cache)


def main(root):
    make_folders(root)
    for kind in ("plain", "mixed"):
        first, second = (label(root / kind, "--keep", "folder", cache=root / "a") for _ in "12")
        labels = pl.read_csv(root / "out/labels.csv")
        right = (labels["label"] == labels["folder"]).mean()
        print(f"label, {kind}: {right:.1%} right, in {first:.1f} s and then {second:.1f} s")
    ours = [seconds(sys.executable, "-c", OURS, root / "mixed", cache=root / "b") for _ in "12"]
    print(f"read, freedive: {ours[0]:.2f} s and then {ours[1]:.2f} s")
    for name, script in SCRIPTS.items():
        peer = seconds(PEER, "-c", script, root / "mixed", cache=root)
        print(f"read, {name}: {peer:.1f} s, {peer / ours[0]:.1f} and {peer / ours[1]:.0f} times")
    volume = lzma.decompress((DATA / "files/cfr-title21-vol1.txt.xz").read_bytes())
    for times in (1, 10):
        (root / "volume.txt").write_bytes(volume * times)
        spent = label(root / "volume.txt", "--split", "paragraphs", "--no-cache", cache=root / "a")
        print(f"{pl.read_csv(root / 'out/labels.csv').height:,} paragraphs: {spent:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
