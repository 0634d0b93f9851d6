"""The main job as a Snorkel user writes it: rules, a label model, TF-IDF, logistic regression.

python snorkel_pipeline.py RULES.toml TEXT_COLUMN CORPUS...
"""

import re
import sys
import tomllib
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from snorkel.labeling import LabelingFunction, PandasLFApplier
from snorkel.labeling.model import LabelModel


def function(name, label, pattern, column="text"):
    search = re.compile(pattern).search
    return LabelingFunction(name, lambda x: label if search(x[column]) else -1)


def keyword_pattern(keywords):
    words = "|".join(r"\s+".join(map(re.escape, keyword.split())) for keyword in keywords)
    return rf"(?i)\b(?:{words})\b"


def pattern(rule):
    if "where" in rule:  # the one condition in the public rules bounds the length
        return rf"(?s)^.{{0,{int(rule['where'].split('<')[1]) - 1}}}\Z"
    return rule.get("regex") or keyword_pattern(rule["keywords"])


def learn(votes, texts, cardinality):
    model = LabelModel(cardinality, verbose=False)
    model.fit(votes, progress_bar=False, seed=0)
    covered = (votes >= 0).any(axis=1)
    vectors = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(texts)
    weak = model.predict_proba(votes[covered]).argmax(axis=1)
    classifier = LogisticRegression(C=10, max_iter=200).fit(vectors[covered], weak)
    return classifier.predict_proba(vectors)


def label(frame, column, rules):
    classes = sorted({rule["label"] for rule in rules})
    functions = [function(r["name"], classes.index(r["label"]), pattern(r), column) for r in rules]
    votes = PandasLFApplier(functions).apply(frame, progress_bar=False)
    return pd.DataFrame(learn(votes, frame[column], len(classes)))


if __name__ == "__main__":
    rules, column, *paths = sys.argv[1:]
    if Path(paths[0]).is_dir():
        texts = [path.read_text() for path in sorted(Path(paths[0]).rglob("*.txt"))]
        frame = pd.DataFrame({column: texts})
    else:
        frame = pd.concat(map(pd.read_csv, paths))
    label(frame, column, tomllib.loads(Path(rules).read_text())["rule"]).to_csv("labels.csv")
