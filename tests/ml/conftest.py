import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from freedive import ml
from freedive.ml.candidates import configure

WORDS = {
    "food": "milk eggs bread flavour label sugar",
    "tax": "duty income levy return refund audit",
    "world": "treaty embassy border envoy summit visa",
}


@pytest.fixture
def corpus():
    """Sixty documents on three topics. Every other one is urgent."""
    rng, rows = np.random.default_rng(0), []
    for number in range(60):
        topic, urgent = list(WORDS)[number % 3], number % 2 == 0
        words = [*rng.choice(WORDS[topic].split(), 8), "the", "rule", *["urgent"] * 3 * urgent]
        rows.append((f"{number:04}", topic, urgent, " ".join(words)))
    return pl.DataFrame(rows, ["id", "topic", "urgent", "text"], orient="row")


@pytest.fixture
def tasks(corpus):
    ids, topic, urgent = corpus["id"], corpus["topic"], corpus["urgent"]
    both = np.column_stack([topic == "world", urgent]).astype(int)
    speed = ["fast" if flag else "slow" for flag in urgent]
    return {
        "binary": ml.Labels(ids, ["is_world"], topic == "world"),
        "multiclass": ml.Labels(ids, ["topic"], topic),
        "multilabel": ml.Labels(ids, ["is_world", "urgent"], both),
        "both": ml.Labels(ids, ["topic", "speed"], list(zip(topic, speed, strict=True))),
    }


@pytest.fixture
def trainers_and_vectorizer(corpus):
    return ml.vectorize(corpus)


@pytest.fixture
def trainers(trainers_and_vectorizer):
    return trainers_and_vectorizer[0]


@pytest.fixture
def fit(trainers_and_vectorizer):
    """Train a model, by default the starter logistic regression."""
    trainers, vectorizer = trainers_and_vectorizer
    logit = configure(ml.candidate_sets.classification[1], {"logit__C": 100})
    return lambda labels, model=logit, **how: ml.train(model, vectorizer, trainers, labels, **how)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def python(folder):
    def run(*words):
        return subprocess.run([sys.executable, *words], capture_output=True, text=True)

    return run
