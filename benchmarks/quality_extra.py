"""Label quality on cases unlike the quality benchmark's: other rules, balances and texts.

    python benchmarks/quality_extra.py [--public] [WORD ...]

Each case is scored on every row: by majority vote; with the texts; with the true class balance too;
with half of its shares a third too high and half a third too low, both ways round; and with 100
gold labels (on the other rows). WORDs keep the cases whose names hold them. --public takes the
benchmark's own sets instead.

The keyword lists here are model-written; the other rules are drawn by `glance`.
"""

import argparse
import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from harness import DATA

from freedive.features import vectorize
from freedive.models import ConsensusModel

# goemotions' labels, grouped into Ekman's emotions, and keywords for each group.
EMOTIONS = {
    "neutral": ("neutral", []),
    "joy": (
        "admiration amusement approval caring desire excitement gratitude joy love optimism",
        ["thanks thank", "lol haha funny", "love happy glad", "good great nice best", "hope wish"],
    ),
    "anger": ("anger annoyance disapproval", ["hate stupid idiot dumb", "fuck fucking shit", "no"]),
    "sadness": ("sadness disappointment remorse grief", ["sad sadly miss cry", "sorry", "bad"]),
    "surprise": ("surprise curiosity confusion realization", ["wow omg", "? why wonder"]),
    "fear": ("fear nervousness", ["scared afraid scary terrifying worried"]),
    "disgust": ("disgust", ["disgusting gross awful worst"]),
}


@dataclass(frozen=True)
class Case:
    votes: np.ndarray  # (rows, sources), -1 = abstain
    texts: list
    truth: np.ndarray
    cardinality: int
    f1: bool = False  # score by F1 of class 1, not by accuracy
    default_class: int | None = None

    def take(self, rows):
        texts = [self.texts[row] for row in rows]
        return replace(self, votes=self.votes[rows], texts=texts, truth=self.truth[rows])


def public(name):
    """Load one of the quality benchmark's sets."""
    stored = np.load(DATA / "matrices" / f"{name}.npz")
    table = pl.read_parquet(DATA / "texts" / f"{name}.parquet")
    votes = np.vstack(
        [stored[f"L_{split}"] for split in table["split"].unique(maintain_order=True)]
    )
    texts, truth = table["text"].to_list(), table["label"].to_numpy().astype(int)
    return Case(
        votes.astype(int), texts, truth, int(stored["cardinality"]), name in ("sms", "spouse")
    )


def words_of(texts):
    return [set(re.findall(r"\w+|[^\w\s]", text.lower())) for text in texts]


def apply_keywords(texts, rules):
    """Return the votes of (class, keywords) rules."""
    rules = [(label, set(keywords)) for label, keywords in rules]
    return np.array(
        [[label if found & keys else -1 for label, keys in rules] for found in words_of(texts)]
    )


def glance(case, seed, seen=25, rules=2, skew=0.7):
    """Replace the rules by those of someone who read `seen` texts of each class.

    They pick words that were common in one class and rare in the others, and, by chance, many more
    for some classes than for others: `skew` is the deviation of that number's logarithm.
    """
    rng, k = np.random.default_rng(seed), case.cardinality
    rows = [rng.permutation(np.flatnonzero(case.truth == label))[:seen] for label in range(k)]
    counts = [Counter(w for found in words_of(case.take(r).texts) for w in found) for r in rows]
    total, picked = sum(counts, Counter()), []
    for label, count in enumerate(counts):
        ranked = sorted(count, key=lambda w: (-(count[w] ** 2.5) / (total[w] + 1) ** 2, w))
        wanted = max(1, round(2 * rules * rng.lognormal(0, skew)))
        keywords = rng.permutation(ranked[: 2 * wanted])[:wanted]
        picked += [(label, keywords[i::rules]) for i in range(min(rules, len(keywords)))]
    return replace(case, votes=apply_keywords(case.texts, picked))


def with_fallback(case, label):
    """Replace a class's rules by one that votes for it wherever no other rule fires."""
    votes = np.where(case.votes == label, -1, case.votes)
    return replace(case, votes=np.c_[votes, np.where((votes < 0).all(axis=1), label, -1)])


def rare_classes(case, kept):
    """Keep some classes, and put the rest in class 0, which has only a fallback rule."""
    number = np.zeros(case.cardinality + 1, int)
    number[list(kept)], number[-1] = np.arange(1, len(kept) + 1), -1
    merged = Case(number[case.votes], case.texts, number[case.truth], len(kept) + 1)
    return with_fallback(merged, 0)


def one_class(case, label):
    """Keep one class and its rules, as a multi-label fit does."""
    return replace(
        case,
        votes=np.where(case.votes == label, 1, -1),
        truth=(case.truth == label).astype(int),
        cardinality=2,
        f1=True,
        default_class=0,
    )


def rebalanced(case, shares, seed=0):
    """Keep as many rows as allow the given class shares."""
    rng, shares = np.random.default_rng(seed), np.asarray(shares, float)
    sizes = (shares * (np.bincount(case.truth) / shares).min()).astype(int)
    kept = [rng.permutation(np.flatnonzero(case.truth == c))[:n] for c, n in enumerate(sizes)]
    return case.take(np.sort(np.concatenate(kept)))


def sample(case, rows, seed=0):
    return case.take(np.random.default_rng(seed).permutation(len(case.truth))[:rows])


def some_rules(case, seed):
    """Keep about two thirds of the rules."""
    return replace(
        case, votes=case.votes[:, np.random.default_rng(seed).random(case.votes.shape[1]) < 2 / 3]
    )


def mute(case):
    """Give each row another row's text, which says nothing about its class."""
    return replace(case, texts=sample(case, len(case.truth)).texts)


def goemotions():
    folder = DATA / "files/goemotions"
    names = (folder / "labels.txt").read_text().split()
    group = {
        name: c for c, (members, _) in enumerate(EMOTIONS.values()) for name in members.split()
    }
    lines = [
        line.split("\t")
        for part in ("dev", "test")
        for line in (folder / f"{part}.tsv").read_text().splitlines()
    ]
    rows = [(text, names[int(n)]) for text, n, _ in lines if n.isdigit() and names[int(n)] in group]
    texts, truth = [text for text, _ in rows], np.array([group[name] for _, name in rows])
    rules = [(c, keys.split()) for c, (_, lists) in enumerate(EMOTIONS.values()) for keys in lists]
    return Case(apply_keywords(texts, rules), texts, truth, len(EMOTIONS))


def synthetic(shares, rows, signal=0.15, recall=0.4, noise=0.1, seed=0):
    """Draw texts with a `signal` share of class words, and two rules a class that ignore them."""
    rng, k = np.random.default_rng(seed), len(shares)
    truth = rng.choice(k, rows, p=np.asarray(shares) / np.sum(shares))
    words = rng.zipf(1.3, (rows, 20)) % 2000
    own = 2000 + 40 * truth[:, None] + rng.integers(40, size=words.shape)
    words = np.where(rng.random(words.shape) < signal, own, words)
    labels = np.repeat(np.arange(k), 2)
    chance = np.where(truth[:, None] == labels, recall, noise / (k - 1))
    votes = np.where(rng.random(chance.shape) < chance * rng.uniform(0.3, 1.3, 2 * k), labels, -1)
    return Case(votes, [" ".join(f"w{word}" for word in row) for row in words], truth, k)


def cases():
    """Yield each case with its name."""
    news, emotions = sample(public("agnews-rebuilt"), 6000), goemotions()
    sets = {
        name: public(name)
        for name in (
            "banking77",
            "cfr",
            "chemprot",
            "hausa",
            "imdb",
            "semeval",
            "sms",
            "trec",
            "youtube",
        )
    }
    sets |= {"news": news, "emotions": sample(emotions, 6000)}
    for seed, (name, case) in enumerate(sets.items()):
        yield f"glance {name}", glance(case, seed, rules=1 if case.cardinality > 20 else 2)
    for seed, name in enumerate(("chemprot", "imdb", "news", "trec", "youtube")):
        yield f"some rules {name}", some_rules(sets[name], seed)
    yield "written emotions", with_fallback(emotions, 0)
    yield (
        "written sentiment",
        replace(
            (felt := emotions.take(np.flatnonzero(np.isin(emotions.truth, (1, 2, 3, 5, 6))))),
            votes=np.array([-1, 0, 1, 1, -1, 1, 1, -1])[felt.votes],
            truth=(felt.truth > 1).astype(int),
            cardinality=2,
        ),
    )
    yield "fallback news", with_fallback(news, 0)
    yield "fallback cfr", with_fallback(sets["cfr"], 1)
    yield "fallback sms", with_fallback(sets["sms"], 0)
    yield "rare banking77", rare_classes(sets["banking77"], range(0, 77, 10))
    yield "rare cfr", rare_classes(sets["cfr"], (0, 2, 3, 4))
    yield "rare chemprot", rare_classes(sets["chemprot"], (0, 4, 5, 6, 7))
    yield "rare emotions", rare_classes(sets["emotions"], (3, 5, 6))
    for name, label in (("cfr", 0), ("emotions", 3), ("emotions", 5), ("news", 3)):
        yield f"positive {name} {label}", one_class(sets[name], label)
    big = public("agnews-rebuilt")
    yield "fallback news 90%", with_fallback(rebalanced(big, [1, 27, 1, 1]), 1)
    yield "skewed news 90%", rebalanced(big, [27, 1, 1, 1])
    yield "skewed news", rebalanced(news, [1, 2, 4, 8])
    yield "skewed imdb", rebalanced(sets["imdb"], [1, 4])
    yield "skewed youtube", replace(rebalanced(sets["youtube"], [6, 1]), f1=True)
    yield "skewed hausa", rebalanced(sets["hausa"], [1, 1, 1, 1, 6])
    yield "even sms", rebalanced(sets["sms"], [1, 1])
    yield "positive sms", one_class(sets["sms"], 1)
    yield "positive youtube", one_class(sets["youtube"], 1)
    for name in ("cfr", "imdb", "news", "youtube"):
        yield f"200 rows {name}", sample(sets[name], 200)
    for name in ("chemprot", "news", "sms"):
        yield f"mute {name}", mute(sets[name])
    yield "synthetic 50 classes", synthetic(np.ones(50), 4000)
    yield "synthetic 90%", synthetic([72] + 8 * [1], 4000)
    yield "synthetic 90% fallback", with_fallback(synthetic([72] + 8 * [1], 4000, noise=0.04), 0)


def score(case, proba, rows=slice(None)):
    """Return accuracy or F1 in points. A tie earns its share."""
    top = proba[rows] >= proba[rows].max(axis=1, keepdims=True) - 1e-9
    shares, truth = top / top.sum(axis=1, keepdims=True), case.truth[rows]
    if case.f1:
        return 200 * shares[truth == 1, 1].sum() / (shares[:, 1].sum() + (truth == 1).sum())
    return 100 * shares[np.arange(len(truth)), truth].mean()


def scores(case):
    classes, vectors = np.arange(case.cardinality), vectorize(case.texts)
    counts = np.column_stack([(case.votes == c).sum(axis=1) for c in classes])
    yield score(case, counts + 0.5 * (classes == case.default_class))
    gold = np.where(np.random.default_rng(0).permutation(len(counts)) < 100, case.truth, -1)
    balance = np.bincount(case.truth, minlength=case.cardinality) + 0.1

    def fitted(stated=None, known=None):
        model = ConsensusModel(len(classes), class_balance=stated, default_class=case.default_class)
        return model.fit_predict_proba(case.votes, vectors, gold=known)

    errors = np.where(np.random.default_rng(0).permutation(classes) % 2, 1 / 3, -1 / 3)
    yield score(case, fitted())
    yield score(case, fitted(balance))
    yield np.mean([score(case, fitted(balance * (1 + off))) for off in (errors, -errors)])
    yield score(case, fitted(known=gold), gold < 0)


def main():
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--public", action="store_true")
    args, table = parser.parse_args(), []
    names = sorted(path.stem for path in DATA.glob("texts/*.parquet"))
    print(
        f"{'':28}" + "".join(f"{c:>10}" for c in ("majority", "text", "balance", "rough", "gold"))
    )
    for name, case in zip(names, map(public, names), strict=True) if args.public else cases():
        if any(word in name for word in args.words or [""]):
            table.append(list(scores(case)))
            print(f"{name:28}" + "".join(f"{s:10.1f}" for s in table[-1]), flush=True)
    print(f"{f'mean of {len(table)}':28}" + "".join(f"{s:10.1f}" for s in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
