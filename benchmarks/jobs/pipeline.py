"""Keyword rules, and the main job through Python and through the command."""

import csv
import tomllib
from pathlib import Path

import texts
from harness import DATA, ROOT, cfr_sections, command, job


def keywords(side, documents):
    import pandas as pd

    frame, rules = pd.DataFrame({"text": documents}), texts.keyword_rules()
    if side == "freedive":
        from freedive import KeywordRule
        from freedive.labeling import PandasLFApplier

        functions = [KeywordRule(f"rule{j}", *rule) for j, rule in enumerate(rules)]
    else:
        from snorkel.labeling import PandasLFApplier
        from snorkel_pipeline import function, keyword_pattern

        functions = [
            function(f"rule{j}", label, keyword_pattern(words))
            for j, (label, words) in enumerate(rules)
        ]
    return lambda: PandasLFApplier(functions).apply(frame, progress_bar=False)


@job("100 keyword rules", peers=["snorkel"], sizes=[1_000, 100_000], target=300, same=True)
def keywords_on_short_texts(side, size):
    return keywords(side, texts.real(size))


@job("100 keyword rules, texts of 140 kB", peers=["snorkel"], sizes=[100], same=True, peer_size=10)
def keywords_on_long_texts(side, size):
    return keywords(side, texts.news(size, items=1_000)[0])


def label_command(side, rules, column, *corpus):
    if side == "snorkel":
        return command("python", ROOT / "benchmarks/snorkel_pipeline.py", rules, column, *corpus)
    words = "--rules", rules, "--text", column, "-o", "out", "--no-cache"
    return command("freedive", "label", *corpus, *words)


def write_news(size):
    with Path("news.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts.news(size)[0])])
    Path("rules.toml").write_text(texts.as_toml(texts.keyword_rules()))


@job("label command, 100 rules", peers=["snorkel"], sizes=[1_000, 100_000], target=20)
def label_news(side, size):
    write_news(size)
    return label_command(side, "rules.toml", "text", "news.csv")


@job("label command, larger", peers=["snorkel"], sizes=[1_000_000], target=20, peer_size=20_000)
def label_more_news(side, size):
    return label_news(side, size)


@job("label command, YouTube comments", peers=["snorkel"], sizes=[1_956])
def label_youtube(side, size):
    files = sorted(DATA.glob("files/youtube-spam/*.csv"))
    return label_command(side, DATA / "rules/youtube.toml", "CONTENT", *files)


@job("label command, CFR sections", peers=["snorkel"], sizes=[4_161])
def label_cfr(side, size):
    return label_command(side, DATA / "rules/cfr.toml", "text", cfr_sections())


@job("label function", peers=["snorkel"], sizes=[1_000, 100_000], target=20, peer_size=10_000)
def label_frame(side, size):
    import pandas as pd

    write_news(size)
    frame = pd.read_csv("news.csv")
    if side == "freedive":
        import freedive

        return lambda: freedive.label(frame, "rules.toml", cache=False)
    from snorkel_pipeline import label

    return lambda: label(frame, "text", tomllib.loads(Path("rules.toml").read_text())["rule"])


@job("command's help", peers=["quantgov"], sizes=[1])
def show_help(side, size):
    return command(side, "--help")
