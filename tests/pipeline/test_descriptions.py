"""Classes that are described in words, read by the real MiniLM."""

import numpy as np
import polars as pl
import pytest

import freedive
from freedive import InputError, KeywordRule, RuleSet, features
from freedive.pipeline import embedding, sampling
from freedive.rules import load_rules

ENCODER = "Xenova/all-MiniLM-L6-v2"
DESCRIBED = {
    "account": "Signing in, passwords and profile settings.",
    "billing": "Invoices, charges and refunds.",
    "delivery": ["Where a parcel is, or when it comes.", "my package never arrived"],
}


@pytest.fixture
def frame(tickets):
    corpus = pl.read_csv(tickets)
    return corpus.select("id", "text", "team")


def accuracy(labels, truth):
    return (labels["label"] == truth).mean()


class Words:
    """An encoder that is an object. It counts letter pairs, and the texts that it is given."""

    seen = 0

    def encode(self, texts):
        self.seen += len(texts)
        codes = [np.frombuffer(f"{text}  ".encode(), np.uint8).astype(int) for text in texts]
        return [np.bincount((31 * c[:-1] + c[1:]) % 128, minlength=128) for c in codes]


def test_descriptions_alone_label_and_the_saved_model_predicts(frame, tmp_path):
    run = freedive.fit(frame, RuleSet([], descriptions=DESCRIBED))
    assert accuracy(run.labels, frame["team"]) > 0.8
    assert "knows only English" in run.report["notes"][0]
    run.save(tmp_path)
    model = freedive.Classifier.load(tmp_path)
    assert len(model.encoder_revision) == 40
    assert model.predict(["I was billed twice", "The box is lost"]).tolist() == [
        "billing",
        "delivery",
    ]


def test_a_described_class_needs_no_rule_beside_those_that_have_one(frame):
    rules = [
        KeywordRule("a", "account", ["password"]),
        KeywordRule("b", "billing", ["invoice", "refund"]),
    ]
    labels = freedive.label(frame, RuleSet(rules, descriptions=DESCRIBED), encoder=ENCODER)
    assert (labels.filter(frame["team"] == "delivery")["label"] == "delivery").mean() > 0.6


def test_other_is_the_default_and_keeps_what_is_not_described(frame):
    described = {"delivery": DESCRIBED["delivery"], "other": "Anything that is not about parcels."}
    run = freedive.fit(frame, RuleSet([], descriptions=described))
    assert run.report["default"] == "other"
    assert (
        accuracy(
            run.labels, frame["team"].replace_strict({"delivery": "delivery"}, default="other")
        )
        > 0.75
    )


def test_several_labels(frame):
    labels = freedive.label(frame, RuleSet([], descriptions=DESCRIBED), multilabel=True)
    given = labels["label"] != ""
    assert given.mean() > 0.2
    assert accuracy(labels.filter(given), frame["team"].filter(given)) > 0.75


def test_an_encoder_that_cannot_read_the_texts_costs_nothing(topics):
    class Noise:
        def encode(self, texts):
            return [np.random.default_rng(list(text.encode())).normal(size=64) for text in texts]

    frame, rules = topics(1_500)
    plain, noisy = (freedive.label(frame, rules, encoder=x) for x in (None, Noise()))
    assert accuracy(noisy, frame["kind"]) >= accuracy(plain, frame["kind"]) - 0.005


def test_an_object_must_be_given_again_and_be_the_same(topics, tmp_path):
    frame, rules = topics(300)
    (run := freedive.fit(frame, rules, encoder=Words())).save(tmp_path)
    assert freedive.predict(tmp_path, frame, encoder=Words()).equals(freedive.predict(run, frame))
    with pytest.raises(InputError, match="Give it as encoder="):
        freedive.predict(tmp_path, frame)
    with pytest.raises(InputError, match="not the one"):
        freedive.predict(tmp_path, frame, encoder=ENCODER)


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_large_corpus_is_embedded_only_where_the_words_leave_doubt(
    topics, monkeypatch, tmp_path, multilabel
):
    frame, rules = topics(6_000)
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 3_000)
    whole = freedive.label(frame, rules, encoder=Words(), multilabel=multilabel)
    monkeypatch.setattr(embedding, "MAX_EMBEDDED", 1_000)
    run = freedive.fit(frame, rules, encoder=(encoder := Words()), multilabel=multilabel)
    assert accuracy(run.labels, frame["kind"]) > accuracy(whole, frame["kind"]) - 0.02
    assert encoder.seen < 4_500
    run.save(tmp_path)
    assert freedive.predict(tmp_path, frame, encoder=encoder).equals(freedive.predict(run, frame))


def test_each_text_is_embedded_once_across_runs(frame, monkeypatch):
    rules, embedded, embed = RuleSet([], descriptions=DESCRIBED), [], features.Encoder.embed
    freedive.fit(frame[:100], rules)
    monkeypatch.setattr(
        features.Encoder, "embed", lambda self, x: embedded.extend(x) or embed(self, x)
    )
    freedive.fit(frame, rules)
    assert len(embedded) == frame.height - 100


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[descriptions]\na = "x"\nb = "y"\ndefault = "a"', "belongs above"),
        ('classes = ["ham", "spam"]\n[descriptions]\nspan = "x"', "Did you mean 'spam'"),
        ("[descriptions]\na = 3", "must be a sentence"),
        ('[descriptions]\na = " "', "must be a sentence"),
        ('[[descriptions]]\na = "x"', "single brackets"),
    ],
)
def test_wrong_descriptions_are_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        load_rules(write("rules.toml", content))
