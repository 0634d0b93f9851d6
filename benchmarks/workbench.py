"""How soon the workbench answers, and what its review is worth.

python benchmarks/workbench.py speed     the real server, on 100,000 documents
python benchmarks/workbench.py review    100 of its answers beside 200 random ones, on the tasks
"""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import polars as pl
from harness import DATA
from jobs.pipeline import write_news
from sklearn.metrics import f1_score

import freedive
from freedive.workbench import Bench, actions

TARGETS = {"preview": 0.2, "rule change": 1.0, "next document": 0.1}  # seconds
WORDS = ["market", "game*", "united states", "the", "software", "election", "oil prices"]
BATCH = 10  # answers between refits


def speed():
    write_news(100_000)
    words = [sys.executable, "-m", "freedive", "workbench", "news.csv", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            times = drive(urlsplit(server.stdout.readline().split()[-1]))
        finally:
            server.terminate()
    for name, found in times.items():
        print(f"{name}: median {np.median(found):.3f} s, slowest {max(found):.3f} s")
    return any(np.median(times[name]) > most for name, most in TARGETS.items())


def drive(address):
    link, seen = http.client.HTTPConnection(address.netloc), {"version": -1, "fit": 0}
    times = {}

    def call(action, /, **body):
        link.request("POST", f"/{action}", json.dumps(body), {"X-Token": address.query[6:]})
        return json.load(link.getresponse())

    def settle():
        while not ((reply := call("state", **seen)) and not reply["state"]["busy"]):
            seen["version"] = reply["state"]["version"] if reply else seen["version"]
        seen.update(version=reply["state"]["version"], fit=reply["state"]["fit"])

    def timed(name, *steps):
        start = time.perf_counter()
        found = [step() for step in steps]
        times.setdefault(name, []).append(time.perf_counter() - start)
        return found[-1]

    def change(name, word):
        entry = {"name": f"{name} {word}", "label": "0", "kind": "keywords", "value": [word]}
        timed("preview", lambda: call("preview", entry=entry, replaces=None))
        timed(name, lambda: call("save-rule", entry=entry, was=None), settle)

    def answer(doc):
        given = {"key": doc["key"], "names": [str(doc["likely"][0])], "picked": doc["picked"]}
        return timed(
            "next document", lambda: call("answer", **given), lambda: call("next", seen=[])
        )

    settle()
    for word in WORDS:
        change("rule change", word)
    doc = call("next", seen=[])
    for _ in range(30):
        doc = answer(doc)
        time.sleep(0.1)
    settle()
    for word in WORDS[:3]:
        change("rule change, with gold labels", word)
    return times


def review():
    rows = [score(rules) for rules in sorted(DATA.glob("tasks/*/rules.toml"))]
    print("mean", np.mean(rows, axis=0).round(1))
    return np.mean(rows, axis=0)[1] < np.mean(rows, axis=0)[3]


def score(rules):
    """Return macro F1 with no gold labels, with 100 of the review's, and 100 and 200 at random."""
    corpus = pl.read_parquet(rules.with_name("corpus.parquet")).select("text", "label")
    corpus = corpus.with_row_index("id")

    def f1(gold):
        labels = freedive.label(corpus.drop("label"), rules, gold=gold)["label"]
        return 100 * f1_score(corpus["label"], labels, average="macro")

    gold = Path(f"{rules.parent.name}.csv")
    bench = Bench(corpus.drop("label"), [rules], gold, Path("out"), 0)
    for _ in range(100 // BATCH):
        while json.loads(bench.state(-1, 0))["state"]["busy"]:
            time.sleep(0.05)
        with bench.changing:  # no refit starts until the batch is done
            for _ in range(BATCH):
                doc = actions.next_document(bench, [])
                actions.answer(bench, doc["key"], [corpus["label"][int(doc["key"])]], doc["picked"])
    drawn = [[f1(corpus.sample(n, seed=s)["id", "label"]) for s in range(3)] for n in (100, 200)]
    row = [f1(None), f1(gold), *np.mean(drawn, axis=1)]
    print(rules.parent.name, np.round(row, 1), flush=True)
    return row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(int({"speed": speed, "review": review}[sys.argv[1]]()))
