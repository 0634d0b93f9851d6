"""QuantGov's corpus layer: the same drivers on each side, over copies of the CFR sections."""

from importlib import import_module
from itertools import cycle, islice
from pathlib import Path

from harness import cfr_sections, job

FILES = {"peers": ["quantgov"], "sizes": (100, 20_000), "same": True}


def write_corpus(size, sections=1):
    """Write `size` documents of so many sections each, and an index of them."""
    texts = cycle(path.read_bytes() for path in sorted(cfr_sections().glob("*/*.txt")))
    rows = ["part,number,path"]
    for number in range(size):
        path = Path("clean", f"{number % 10}", f"{number}.txt").absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(islice(texts, sections)))
        rows.append(f"{number % 10},{number},{path}")
    Path("index.csv").write_text("\n".join(rows) + "\n")


def lengths(driver):
    return lambda: [len(document.text) for document in driver.get_streamer()]


def recursive(side):
    return import_module(side).corpus.RecursiveDirectoryCorpusDriver("clean", ("part", "number"))


@job("stream a folder", **FILES)
def stream_folder(side, size):
    write_corpus(size)
    return lengths(recursive(side))


@job("stream a folder, long texts", peers=["quantgov"], sizes=(2, 50), same=True)
def stream_volumes(side, size):
    write_corpus(size, sections=1_500)
    return lengths(recursive(side))


@job("stream by name pattern", **FILES)
def stream_pattern(side, size):
    write_corpus(size)
    pattern = r"(?P<number>\d+)(\.txt)?$"
    return lengths(import_module(side).corpus.NamePatternCorpusDriver(pattern, "clean"))


@job("stream an index", **FILES)
def stream_index(side, size):
    write_corpus(size)
    return lengths(import_module(side).corpus.IndexDriver("index.csv"))
