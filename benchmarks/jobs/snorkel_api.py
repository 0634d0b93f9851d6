"""Snorkel's packages, apart from label models, PyTorch and clusters."""

from importlib import import_module
from types import SimpleNamespace

from harness import command, job

WORDS = [f"word{number}" for number in range(500)]
METRICS = ["accuracy", "coverage", "precision", "recall", "f1", "f1_macro", "matthews_corrcoef"]
ROWS = {"peers": ["snorkel"], "sizes": (100, 100_000), "peer_size": 10_000}
LABELS = {"peers": ["snorkel"], "sizes": (100, 1_000_000)}


def generator():
    import numpy as np

    return np.random.default_rng(0)


def comments(size):
    import pandas as pd

    drawn = generator().integers(len(WORDS), size=(size, 15))
    texts = [" ".join(WORDS[word] for word in words) for words in drawn.tolist()]
    return pd.DataFrame({"author": "someone", "text": texts, "likes": drawn[:, 0], "video": 1})


def namespaces(size):
    return [SimpleNamespace(**row) for row in comments(size).to_dict("records")]


def votes(size):
    import numpy as np

    random = generator()
    cast = random.random((size, 20)) < 0.2
    return np.where(cast, random.integers(2, size=(size, 20)), -1), random.integers(2, size=size)


def predictions(size):
    random = generator()
    golds, preds = random.integers(2, size=size), random.integers(-1, 2, size=size)
    return golds, preds, random.dirichlet([1, 1], size)


def functions(side, test, count=20, pre=None):
    make = import_module(f"{side}.labeling").LabelingFunction
    return [make(word, test(word), pre=pre) for word in WORDS[:count]]


def in_text(word):
    return lambda x: 1 if word in x.text else -1


def split(x):
    x.words = x.text.split()
    return x


def transformations(side):
    augmentation = import_module(f"{side}.augmentation")

    @augmentation.transformation_function()
    def shout(x):
        x.text = x.text.upper()
        return x

    @augmentation.transformation_function()
    def shorten(x):
        x.text = x.text[:40]
        return x

    return augmentation, ([shout, shorten], augmentation.RandomPolicy(2, 2, 2))


def applying(side, lfs, data):
    applier = import_module(f"{side}.labeling").PandasLFApplier(lfs)
    return lambda: applier.apply(data, progress_bar=False)


@job("20 Python functions, pandas", **ROWS, target=15, same=True)
def plain_functions(side, size):
    return applying(side, functions(side, in_text), comments(size))


@job("20 Python functions, list", peers=["snorkel"], sizes=(100, 100_000), same=True)
def list_functions(side, size):
    applier = import_module(f"{side}.labeling").LFApplier(functions(side, in_text))
    data = namespaces(size)
    return lambda: applier.apply(data, progress_bar=False)


@job("20 functions that use iloc", **ROWS, same=True)
def series_functions(side, size):
    lfs = functions(side, lambda word: lambda x: 1 if word in x.iloc[1] else -1)
    return applying(side, lfs, comments(size))


@job("5 functions that call a Series method", **ROWS | {"peer_size": 2_000}, same=True)
def series_methods(side, size):
    lfs = functions(side, lambda word: lambda x: -1 if x.isna().any() else 1, 5)
    return applying(side, lfs, comments(size))


@job("memoised preprocessor, 5 functions", **ROWS, target=10, same=True)
def memoised(side, size):
    pre = import_module(f"{side}.preprocess").preprocessor(memoize=True)(split)
    lfs = functions(side, lambda word: lambda x: 1 if word in x.words else -1, 5, [pre])
    apply = applying(side, lfs, comments(size))
    return lambda: pre.reset_cache() or apply()


@job("spaCy tokens, 5 functions", peers=["snorkel"], sizes=(100, 5_000), same=True)
def parsed(side, size):
    nlp = import_module(f"{side}.preprocess.nlp")
    pre = nlp.SpacyPreprocessor("text", "doc", "blank:en", memoize=True)
    lfs = functions(side, lambda word: lambda x: 1 if x.doc[0].text == word else -1, 5, [pre])
    apply = applying(side, lfs, comments(size))
    return lambda: pre.reset_cache() or apply()


@job("transformations, pandas", **ROWS | {"peer_size": 2_000}, target=10)
def augment_frame(side, size):
    augmentation, arguments = transformations(side)
    applier, data = augmentation.PandasTFApplier(*arguments), comments(size)
    return lambda: applier.apply(data, progress_bar=False)


@job("transformations, list", **ROWS)
def augment_list(side, size):
    augmentation, arguments = transformations(side)
    applier, data = augmentation.TFApplier(*arguments), namespaces(size)
    return lambda: applier.apply(data, progress_bar=False)


@job("10 slicing functions", **ROWS, target=10)
def slices(side, size):
    slicing, data = import_module(f"{side}.slicing"), comments(size)
    sfs = [slicing.SlicingFunction(w, lambda x, word=w: word in x.text) for w in WORDS[:10]]
    return lambda: slicing.PandasSFApplier(sfs).apply(data, progress_bar=False)


@job("slice_dataframe", **ROWS)
def one_slice(side, size):
    slicing, data = import_module(f"{side}.slicing"), comments(size)
    liked = slicing.SlicingFunction("liked", lambda x: x.likes > 250)
    return lambda: slicing.slice_dataframe(data, liked)


@job("lf_summary with gold", **LABELS, target=50)
def summary(side, size):
    analysis, (L, golds) = import_module(f"{side}.labeling").LFAnalysis, votes(size)
    return lambda: analysis(L).lf_summary(golds)


@job("lf_summary without gold", **LABELS)
def summary_of_votes(side, size):
    analysis, (L, _) = import_module(f"{side}.labeling").LFAnalysis, votes(size)
    return lambda: analysis(L).lf_summary()


@job("Scorer, 7 metrics", **LABELS, target=20, same=True)
def scorer(side, size):
    scorer, inputs = import_module(f"{side}.analysis").Scorer(METRICS), predictions(size)
    return lambda: list(scorer.score(*inputs).values())


@job("probs_to_preds", **LABELS, peer_size=100_000)
def most_probable(side, size):
    convert, probs = import_module(f"{side}.utils").probs_to_preds, predictions(size)[2]
    return lambda: convert(probs)


@job("import the labeling package", peers=["snorkel"], sizes=(1,), target=4)
def start_up(side, size):
    names = "LFAnalysis, PandasLFApplier, labeling_function"
    return command("python", "-c", f"from {side}.labeling import {names}")
