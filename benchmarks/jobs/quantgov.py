"""QuantGov's jobs, on copies of the CFR. A size is a number of megabytes."""

import importlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import cfr_sections, command, job

TERMS = ["shall", "must", "may not", "required", "prohibited"]
PEER = ["quantgov"]
DRIVER = """
from pathlib import Path
import quantgov
driver = quantgov.corpus.RecursiveDirectoryCorpusDriver(
    directory=Path(__file__).parent / "data", index_labels=("title", "name")
)
"""
# The skeleton's steps, for each side.
VECTORIZE = {
    "quantgov": """
import joblib, quantgov
from sklearn.feature_extraction.text import CountVectorizer
streamer, vectorizer = quantgov.load_driver("corpus").get_streamer(), CountVectorizer()
vectors = vectorizer.fit_transform(document.text for document in streamer)
quantgov.ml.Trainers(tuple(streamer.index), vectors).save("trainers")
joblib.dump(vectorizer, "vectorizer")
""",
    "freedive": """
from freedive import ml
trainers, vectorizer = ml.vectorize("corpus")
trainers.save("trainers")
ml.save_vectorizer(vectorizer, "vectorizer")
""",
}


def corpus(megabytes, sections_each=1):
    """Write a corpus of about this size, whose documents are one section or several."""
    sections = sorted(cfr_sections().glob("*/*.txt"))
    if megabytes < 9:
        sections = sections[:: 9 // megabytes]
    size = number = 0
    while size < megabytes * 1e6:
        section = sections[number % len(sections)]
        path = Path("corpus/data", section.parent.name, f"{number // sections_each}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            size += file.write(section.read_bytes() + b"\n")
        number += 1
    Path("corpus/driver.py").write_text(DRIVER)
    shutil.rmtree("cfr-sections")
    return "corpus"


def measure(name, peer_options, options, sections_each):
    """Return a job that reads a driver's corpus and measures each document."""

    def prepare(side, size):
        package = importlib.import_module(side)
        driver, kind = package.load_driver(corpus(size, sections_each)), package.nlp.commands[name]
        if side == "freedive":
            return lambda: kind.table(driver, **options)[:, 2:].to_numpy()
        return lambda: [kind.process_document(doc, *peer_options)[2:] for doc in driver.stream()]

    return prepare


def through_command(*words):
    return lambda side, size: command(side, "nlp", words[0], corpus(size), *words[1:], "-o", "out")


for length, sections_each in (("short", 1), ("long", 100)):
    counts = {"peers": PEER, "sizes": (1, 25), "target": 10, "same": True}
    job(f"count words, {length} texts", **counts)(
        measure("count_words", [re.compile(r"\b\w+\b")], {}, sections_each)
    )
    job(f"count terms, {length} texts", **counts)(
        measure(
            "count_occurrences",
            [TERMS, r"\b(?P<match>{})\b", None, False],
            {"terms": TERMS},
            sections_each,
        )
    )
job("reading ease", peers=PEER, sizes=(1, 25))(measure("flesch_reading_ease", [0], {}, 1))
job("text standard", peers=PEER, sizes=(1, 25), peer_size=9)(measure("text_standard", [], {}, 1))
job("count words, command", peers=PEER, sizes=(1, 25), target=10)(through_command("count_words"))
job("count terms, command", peers=PEER, sizes=(1, 25), target=10)(
    through_command("count_occurrences", *TERMS)
)


@job("vectorize, evaluate, train and estimate", peers=PEER, sizes=(1, 21), target=3)
def workflow(side, size):
    """Run the four commands with each side's starter candidates, for one title against the rest."""
    package = importlib.import_module(side)
    index = [document.index for document in package.load_driver(corpus(size)).stream()]
    labels = tuple(title.startswith("title21") for title, _ in index)
    package.ml.Labels(tuple(index), ("is_food",), labels).save("labels")
    Path("candidates.py").write_text(
        "from quantgov.ml.candidate_sets import classification as models"
    )
    steps = [
        command(side, "ml", "evaluate", "candidates.py", "trainers", "labels", "scores.csv", "cfg"),
        command(
            side,
            "ml",
            "train",
            "candidates.py",
            "cfg",
            "vectorizer",
            "trainers",
            "labels",
            "-o",
            "m",
        ),
        command(side, "ml", "estimate", "m", "corpus", "--probability", "-o", "out.csv"),
    ]

    def run():
        subprocess.run([sys.executable, "-c", VECTORIZE[side]], check=True)
        return [step() for step in steps][-1]

    return run
