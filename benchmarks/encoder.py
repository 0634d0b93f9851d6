"""Label a large corpus with `--encoder`, beside embedding all of it.

python benchmarks/encoder.py [DOCUMENTS]

The documents are made of the halves of two news items of one class. sentence-transformers embeds a
tenth of them, and its time is scaled up.
"""

import os
import sys
import tempfile
import time

import numpy as np
import polars as pl
import texts
from sentence_transformers import SentenceTransformer

import freedive
from freedive.pipeline import embedding, shortcut

ENCODER, ORIGINAL = "Xenova/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"
MOST_TIME, MOST_LOSS = 0.25, 0.5


def corpus(size):
    items, labels = texts.read("agnews-rebuilt")
    random = np.random.default_rng(0)
    first = random.integers(len(items), size=size)
    second = np.empty_like(first)
    for c in np.unique(labels):
        own = labels[first] == c
        second[own] = random.choice(np.flatnonzero(labels == c), own.sum())
    words = [item.split() for item in items]
    pairs = ((words[a], words[b]) for a, b in zip(first, second, strict=True))
    made = [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs]
    return pl.DataFrame({"id": range(size), "text": made}), labels[first]


def label(frame, truth, **options):
    rules = [freedive.KeywordRule(f"rule{j}", *r) for j, r in enumerate(texts.keyword_rules())]
    start = time.perf_counter()
    labels = freedive.label(frame, rules, **options)["label"].cast(int).to_numpy()
    return time.perf_counter() - start, 100 * (labels == truth).mean()


def main(size):
    frame, truth = corpus(size)
    print("No encoder: {:.0f} s, {:.2f}% right".format(*label(frame, truth)), flush=True)
    seconds, right = label(frame, truth, encoder=ENCODER)
    print(f"--encoder: {seconds:.0f} s, {right:.2f}% right", flush=True)
    model, start = SentenceTransformer(ORIGINAL), time.perf_counter()
    model.encode(frame["text"].head(size // 10).to_list())
    peer = 10 * (time.perf_counter() - start)
    print(f"sentence-transformers: {peer:.0f} s, of which that is {seconds / peer:.0%}", flush=True)
    embedding.MAX_EMBEDDED, shortcut.Shortcut.fit = size, lambda *_: None
    whole = label(frame, truth, encoder=ENCODER)[1]
    print(f"Embedding every document: {whole:.2f}% right")
    return seconds > MOST_TIME * peer or whole - right > MOST_LOSS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["FREEDIVE_CACHE"]:
        sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200_000))
