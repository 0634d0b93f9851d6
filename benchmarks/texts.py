"""Documents and keyword rules of any size, made from the public data."""

import json
import re
from collections import Counter

import numpy as np
from harness import DATA


def read(name):
    """Return a data set's texts and labels, with whichever library this environment has."""
    path = DATA / "texts" / f"{name}.parquet"
    try:
        from polars import read_parquet
    except ImportError:
        from pandas import read_parquet
    table = read_parquet(path)
    return table["text"].to_list(), table["label"].to_numpy()


def real(size):
    """Return real documents: news items, and sentences of reviews and regulations."""
    texts = read("agnews-rebuilt")[0]
    for name in ("imdb", "cfr"):
        texts += [part for text in read(name)[0] for part in re.split(r"(?<=\.)\s+", text)]
    texts = [text for text in dict.fromkeys(texts) if len(text) > 30]
    return [texts[i] for i in np.resize(np.random.default_rng(0).permutation(len(texts)), size)]


def news(size, items=2, seed=0):
    """Return distinct documents, each of several news items of one class, and their classes."""
    texts, labels = read("agnews-rebuilt")
    random = np.random.default_rng(seed)
    classes = random.integers(4, size=size)
    members = [np.flatnonzero(labels == c) for c in range(4)]
    drawn = np.empty((size, items), int)
    for c, rows in enumerate(members):
        drawn[classes == c] = random.choice(rows, ((classes == c).sum(), items))
    return [" ".join([texts[i] for i in row]) for row in drawn.tolist()], classes


def keyword_rules(count=100, words=10):
    """Return (class, keywords) pairs: common words, dealt out to the class that has them most."""
    texts, labels = read("agnews-rebuilt")
    counts = [Counter() for _ in range(4)]
    for text, label in zip(texts[::8], labels[::8], strict=True):
        counts[label].update(re.findall(r"\b[a-z]{3,}\b", text.lower()))
    common = [word for word, _ in sum(counts, Counter()).most_common()[100:]]
    owned = [iter([w for w in common if max(counts, key=lambda n: n[w]) is own]) for own in counts]
    return [(j % 4, [next(owned[j % 4]) for _ in range(words)]) for j in range(count)]


def as_toml(rules):
    return "".join(
        f'[[rule]]\nname = "rule{j}"\nlabel = "{label}"\nkeywords = {json.dumps(keywords)}\n'
        for j, (label, keywords) in enumerate(rules)
    )
