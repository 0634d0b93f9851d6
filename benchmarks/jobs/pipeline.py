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
    if script := {"script": "competent.py", "snorkel": "snorkel_pipeline.py"}.get(side):
        return command("python", ROOT / "benchmarks" / script, rules, column, *corpus)
    words = "--rules", rules, "--text", column, "-o", "out", "--no-cache"
    return command("freedive", "label", *corpus, *words)


def write_news(size):
    with Path("news.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts.news(size)[0])])
    Path("rules.toml").write_text(texts.as_toml(texts.keyword_rules()))


@job("whole job, command", peers=["script"], sizes=[100_000], target=3)
def label_news(side, size):
    write_news(size)
    return label_command(side, "rules.toml", "text", "news.csv")


job("whole job, command, small", peers=["script"], sizes=[2_000], target=2.5)(label_news)
job("whole job, command, large", peers=["script"], sizes=[1_000_000], target=6)(label_news)


@job("label command, YouTube comments", peers=["snorkel"], sizes=[1_956])
def label_youtube(side, size):
    files = sorted(DATA.glob("files/youtube-spam/*.csv"))
    return label_command(side, DATA / "rules/youtube.toml", "CONTENT", *files)


@job("label command, CFR sections", peers=["snorkel"], sizes=[4_161])
def label_cfr(side, size):
    return label_command(side, DATA / "rules/cfr.toml", "text", cfr_sections())


@job("whole job, function", peers=["script"], sizes=[2_000, 100_000])
def label_frame(side, size):
    import pandas as pd

    write_news(size)
    frame = pd.read_csv("news.csv")
    if side == "freedive":
        import freedive

        return lambda: freedive.label(frame, "rules.toml", cache=False)
    from competent import label

    return lambda: label(frame, "text", tomllib.loads(Path("rules.toml").read_text())["rule"])


@job("predict one document, 1,000 times", peers=["script"], sizes=[2_000])
def serve(side, size):
    import pandas as pd

    write_news(size)
    frame = pd.read_csv("news.csv")
    if side == "freedive":
        import freedive

        model = freedive.fit(frame, "rules.toml", cache=False).model
    else:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        model = make_pipeline(TfidfVectorizer(), LogisticRegression())
        model.fit(frame["text"], texts.news(size)[1])
    new = texts.news(1_000, seed=1)[0]
    return lambda: [model.predict([text]) for text in new]


@job("command's help", peers=["quantgov"], sizes=[1])
def show_help(side, size):
    return command(side, "--help")
