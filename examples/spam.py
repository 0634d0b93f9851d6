"""Find spam among YouTube comments without labelling any: a tour of the Snorkel-style API.

    python examples/spam.py [CSV or FOLDER ...]

The files are those of the YouTube Spam Collection (Alberto, Lochter and Almeida 2015), with the
columns CONTENT and CLASS. Without any, it reads a small model-written sample. It needs the `torch`
extra, and also runs under Snorkel with the package's name changed in the imports.
"""

import re
import sys
from pathlib import Path

import pandas as pd
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split

from freedive.analysis import Scorer, get_label_buckets
from freedive.augmentation import ApplyEachPolicy, PandasTFApplier, transformation_function
from freedive.classification import DictDataset, Trainer
from freedive.labeling import (
    LabelingFunction,
    LFAnalysis,
    PandasLFApplier,
    filter_unlabeled_dataframe,
    labeling_function,
)
from freedive.labeling.model import LabelModel, MajorityLabelVoter
from freedive.preprocess import preprocessor
from freedive.slicing import (
    PandasSFApplier,
    SliceAwareClassifier,
    slice_dataframe,
    slicing_function,
)
from freedive.utils import probs_to_preds

ABSTAIN, HAM, SPAM = -1, 0, 1
SAMPLE = Path(__file__).with_name("spam_sample.csv")
LINK = re.compile(r"https?://\S+|\S+\.com\S*")


# Labeling functions. Each is a rule of thumb that may be wrong, and abstains where it cannot tell.


def mentions(x, pattern, label):
    return label if re.search(pattern, x.text, re.IGNORECASE) else ABSTAIN


def pattern_rule(name, pattern, label):
    return LabelingFunction(name, mentions, resources={"pattern": pattern, "label": label})


@preprocessor(memoize=True)
def count_words(x):
    x["n_words"] = len(x.text.split())
    return x


@labeling_function()
def link(x):
    return SPAM if LINK.search(x.text) else ABSTAIN


@labeling_function(pre=[count_words])
def brief(x):
    return HAM if x["n_words"] < 5 and not LINK.search(x.text) else ABSTAIN


RULES = [
    pattern_rule("check_out", r"check\b.*\bout", SPAM),
    pattern_rule("subscribe", r"subscri|\bsub\b", SPAM),
    pattern_rule("own_work", r"\b(my|our) .*(channel|video|music|page|cover)", SPAM),
    pattern_rule("begging", r"please|plz|money|free\b", SPAM),
    link,
    pattern_rule("song", r"\bsong\b", HAM),
    pattern_rule("praise", r"love|best|beautiful|awesome|views", HAM),
    brief,
]


# Transformation functions. Each makes a new comment of the same class, or None if it cannot.


@transformation_function()
def other_link(x):
    x["text"], changes = LINK.subn("http://example.com", x.text)
    return x if changes else None


@transformation_function()
def chat_spelling(x):
    x["text"], changes = re.subn(r"(?i)\byou\b", "u", x.text)
    return x if changes else None


# Slicing functions. Each picks out comments on which we want to watch the classifier.


@slicing_function()
def short(x):
    return len(x.text) < 40


@slicing_function()
def excited(x):
    return "!" in x.text


SLICES = [short, excited]


def read_comments(paths):
    files = [file for p in paths for file in (sorted(p.glob("*.csv")) if p.is_dir() else [p])]
    table = pd.concat([pd.read_csv(file, keep_default_na=False) for file in files])
    table = table.rename(columns={"CONTENT": "text", "CLASS": "truth"})[["text", "truth"]]
    return table.drop_duplicates("text")  # or a comment could be in both splits


def label(train, test):
    """Return the training comments that got a vote, with their labels."""
    applier = PandasLFApplier(RULES)
    votes, test_votes = (applier.apply(part, progress_bar=False) for part in (train, test))
    truth = test["truth"].to_numpy()
    print("The rules, on the test comments:")
    print(LFAnalysis(test_votes, RULES).lf_summary(truth).round(2).to_string())

    model = LabelModel(cardinality=2, verbose=False)
    model.fit(votes, n_epochs=500, seed=0, progress_bar=False)
    scorer = Scorer(["accuracy", "coverage"])
    print("\nAccuracy where there is a label, and the share of comments with one:")
    for name, labeller in [("majority vote", MajorityLabelVoter()), ("label model", model)]:
        labels = labeller.predict(test_votes, tie_break_policy="abstain")
        scores = scorer.score(truth, labels)
        print(f"  {name}: {scores['accuracy']:.2f} on {scores['coverage']:.2f}")

    missed = get_label_buckets(truth, labels).get((SPAM, HAM), [])
    print(f"\nSpam that the label model let through ({len(missed)}), as hints for new rules:")
    for text in test["text"].iloc[missed[:3]]:
        print(" ", ascii(text[:80]))

    covered, probs = filter_unlabeled_dataframe(train, model.predict_proba(votes), votes)
    return covered.assign(label=probs_to_preds(probs))


def augment(train):
    transformations = [other_link, chat_spelling]
    policy = ApplyEachPolicy(len(transformations), keep_original=True)
    augmented = PandasTFApplier(transformations, policy).apply(train, progress_bar=False)
    print(f"\nAugmentation turned {len(train)} labelled comments into {len(augmented)}.")
    return augmented


def classify(train, test):
    """Train a network with an expert for each slice, and score it on every test comment."""
    words = TfidfVectorizer(max_features=2000, sublinear_tf=True).fit(train["text"])
    torch.manual_seed(0)
    body = torch.nn.Sequential(torch.nn.Linear(len(words.vocabulary_), 32), torch.nn.ReLU())
    model = SliceAwareClassifier(body, head_dim=32, slice_names=[sf.name for sf in SLICES])

    def loader(comments, labels, split):
        features = torch.tensor(words.transform(comments["text"]).toarray(), dtype=torch.float32)
        data = DictDataset.from_tensors(features, torch.tensor(comments[labels].tolist()), split)
        members = PandasSFApplier(SLICES).apply(comments, progress_bar=False)
        return model.make_slice_dataloader(data, members, batch_size=16, shuffle=split == "train")

    Trainer(n_epochs=8, lr=0.003, progress_bar=False).fit(model, [loader(train, "label", "train")])
    scores = model.score_slices([loader(test, "truth", "test")], as_dataframe=True)
    sizes = ", ".join(f"{len(slice_dataframe(test, sf))} {sf.name}" for sf in SLICES)
    print(f"\nThe classifier, on all {len(test)} test comments ({sizes}):")
    print(scores.pivot(index="label", columns="metric", values="score").round(2).to_string())


def main(paths):
    comments = read_comments([Path(path) for path in paths] or [SAMPLE])
    train, test = train_test_split(comments, random_state=0, stratify=comments["truth"])
    train = train.drop(columns="truth")  # the true labels serve only to score
    classify(augment(label(train, test)), test)


if __name__ == "__main__":
    main(sys.argv[1:])
