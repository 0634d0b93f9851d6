"""The main job as a competent person scripts it, for rules that are single keywords.

It tokenises once, gets the votes from one sparse product, and fits complement naive Bayes.

python competent.py RULES.toml TEXT_COLUMN CORPUS.csv
"""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import ComplementNB


def label(frame, column, rules):
    classes = sorted({rule["label"] for rule in rules})
    vectorizer = CountVectorizer(dtype=np.float32)
    counts = vectorizer.fit_transform(frame[column])
    keywords = np.zeros((counts.shape[1], len(classes)), np.float32)
    for rule in rules:
        known = [vectorizer.vocabulary_[k] for k in rule["keywords"] if k in vectorizer.vocabulary_]
        keywords[known, classes.index(rule["label"])] = 1
    votes = counts @ keywords
    covered = votes.any(axis=1)
    model = ComplementNB().fit(counts[covered], votes[covered].argmax(axis=1))
    proba = model.predict_proba(counts)
    labels = np.array(classes)[model.classes_[proba.argmax(axis=1)]]
    return pd.DataFrame({"id": frame["id"], "label": labels, "confidence": proba.max(axis=1)})


if __name__ == "__main__":
    rules, column, path = sys.argv[1:]
    found = label(pd.read_csv(path), column, tomllib.loads(Path(rules).read_text())["rule"])
    found.to_csv("labels.csv", index=False)
