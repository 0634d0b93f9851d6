"""How `freedive label` grows, what sampling costs, and what the cache saves on a second run.

python benchmarks/scale.py [rows] [rules] [classes] [length] [gold] [sampling] [rerun]
"""

import os
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl
import texts
from harness import DATA, cfr_sections, command, peak_megabytes


def label(title, *words):
    start = time.perf_counter()
    command("freedive", "label", *words, "-o", "out")()
    print(f"{title}: {time.perf_counter() - start:.2f} s, {peak_megabytes():.0f} MB", flush=True)


def label_news(title, n_rows, keyword_rules):
    with Path("news.csv").open("wb") as file:
        for start in range(0, n_rows, 500_000):
            part = texts.news(min(500_000, n_rows - start), items=1, seed=start)[0]
            frame = pl.DataFrame({"text": part}).with_row_index("id", start)
            frame.write_csv(file, include_header=start == 0)
    Path("rules.toml").write_text(texts.as_toml(keyword_rules))
    label(title, "news.csv", "--rules", "rules.toml", "--no-cache")


def rows():
    for count in (100_000, 1_000_000, 10_000_000):
        label_news(f"{count:,} rows", count, texts.keyword_rules())


def rules():
    for count in (100, 1_000):
        label_news(f"{count:,} rules", 100_000, texts.keyword_rules(count, words=2))


def classes():
    for count in (4, 40, 400):
        dealt = [(j % count, words) for j, (_, words) in enumerate(texts.keyword_rules(400, 2))]
        label_news(f"{count} classes", 100_000, dealt)


def length():
    Path("rules.toml").write_text(texts.as_toml(texts.keyword_rules()))
    for items in (10, 100):
        pl.DataFrame({"text": texts.news(5_000, items)[0]}).write_csv("news.csv")
        for more in ([], ["--split", "sentences"]):
            title = f"5,000 documents of {items} items {' '.join(more)}"
            label(title, "news.csv", "--rules", "rules.toml", *more)


def gold():
    Path("rules.toml").write_text(texts.as_toml(texts.keyword_rules()))
    documents, truth = texts.news(100_000, items=1)
    for count in (200, 2_000, 20_000):
        row = pl.int_range(pl.len())
        frame = pl.DataFrame({"text": documents, "gold": truth})
        known = {"gold": pl.when(row < count).then("gold"), "group": row % (count // 10)}
        frame.with_columns(**known).write_csv("news.csv")
        more = "--gold", "gold", "--by", "group", "--precision", "0.9"
        label(f"{count:,} gold labels, ten a group", "news.csv", "--rules", "rules.toml", *more)


def sampling():
    import freedive
    from freedive.pipeline import sampling

    documents, truth = texts.news(400_000)
    frame = pl.DataFrame({"text": documents, "truth": truth}).sort("truth")
    keywords = [freedive.KeywordRule(str(j), *r) for j, r in enumerate(texts.keyword_rules(12, 3))]
    for title in ("a sample", "all rows"):
        found = freedive.label(frame, keywords, cache=False)["label"].cast(int)
        right = 100 * np.mean((found == frame["truth"]).to_numpy())
        print(f"400,000 sorted rows, fit on {title}: {right:.2f}% right")
        sampling.MAX_DOCUMENTS = sampling.MAX_SIZE = sampling.MAX_CELLS = 10**12


def rerun():
    corpus, first = cfr_sections(), (DATA / "rules/cfr.toml").read_text()
    for more in ([], ["--encoder", "Xenova/all-MiniLM-L6-v2"]):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for run, content in (("first", first), ("second", first.replace("mortgage", "bank"))):
                Path("rules.toml").write_text(content)
                label(
                    f"CFR sections, {run} run {' '.join(more)}",
                    corpus,
                    "--rules",
                    "rules.toml",
                    *more,
                )


if __name__ == "__main__":
    os.environ["FREEDIVE_CACHE"] = "cache"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in (rows, rules, classes, length, gold, rerun, sampling):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
