"""Multi-label quality on GoEmotions, beside the rules alone. The keywords are model-written.

python benchmarks/multilabel.py
"""

import numpy as np
import polars as pl
from harness import DATA
from quality_extra import EMOTIONS
from sklearn.metrics import f1_score

import freedive
from freedive.report.keywords import matches

SINGLE = {
    "admiration": "great awesome amazing beautiful",
    "amusement": "lol haha funny lmao hilarious",
    "anger": "hate fuck angry",
    "confusion": "confused confusing",
    "curiosity": "curious wonder",
    "desire": "wish",
    "disgust": "disgusting gross",
    "embarrassment": "embarrassing awkward",
    "excitement": "excited exciting",
    "fear": "scared afraid scary terrifying",
    "gratitude": "thanks thank grateful",
    "joy": "happy glad enjoy",
    "love": "love loved",
    "optimism": "hope hopefully",
    "remorse": "sorry apologize",
    "sadness": "sad sadly cry crying",
    "surprise": "wow surprised shocked",
}
# For each class, the emotions that it stands for and its keywords.
TASKS = {
    "17 emotions": {name: (name, words) for name, words in SINGLE.items()},
    "6 groups": {name: (own, " ".join(lists)) for name, (own, lists) in EMOTIONS.items() if lists},
}


def main():
    folder = DATA / "files/goemotions"
    names = (folder / "labels.txt").read_text().split()
    lines = "".join((folder / f"{part}.tsv").read_text() for part in ("dev", "test")).splitlines()
    texts, numbers, _ = zip(*(line.split("\t") for line in lines), strict=True)
    corpus = pl.DataFrame({"text": texts}).with_row_index("id")
    emotions = [{names[int(n)] for n in row.split(",")} for row in numbers]
    print(f"{'micro / macro F1':18}{'freedive':>14}{'rules alone':>14}")
    for task, classes in TASKS.items():
        truth = [
            [not has.isdisjoint(own.split()) for own, _ in classes.values()] for has in emotions
        ]
        rules = [freedive.KeywordRule(c, c, words.split()) for c, (_, words) in classes.items()]
        labels = freedive.fit(corpus, rules, multilabel=True).labels
        ours = labels.select(f"p_{name}" for name in classes).to_numpy() > 0.5
        alone = np.array([matches(corpus["text"], list(r.keywords)).sum(axis=1) > 0 for r in rules])
        scores = (
            " / ".join(f"{100 * f1_score(truth, said, average=a):.1f}" for a in ("micro", "macro"))
            for said in (ours, alone.T)
        )
        print(f"{task:18}" + "".join(f"{score:>14}" for score in scores))


if __name__ == "__main__":
    main()
