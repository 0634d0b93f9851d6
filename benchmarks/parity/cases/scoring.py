"""analysis and utils."""

from collections import namedtuple

import numpy as np
import pandas as pd
from probe import case, error_of

A = np.array
RANDOM = np.random.default_rng(0)
GOLDS, PREDS = RANDOM.integers(0, 2, (2, 200))
GOLDS_4, PREDS_4 = RANDOM.integers(0, 4, (2, 200))
ABSTAINING = np.where(RANDOM.random(200) < 0.2, -1, PREDS)
PROBS = RANDOM.dirichlet([1, 1], 200).round(1)
SLICES = np.rec.fromarrays(RANDOM.integers(0, 2, (2, 200)), names="a,b")
COUNTED = ["accuracy", "coverage", "f1_micro", "f1_macro", "matthews_corrcoef"]
BINARY = [*COUNTED, "precision", "recall", "f1"]


@case
def metrics(lib):
    score = lib.analysis.metric_score
    return [
        [score(GOLDS, PREDS, PROBS, name) for name in [*BINARY, "roc_auc"]],
        [score(GOLDS_4, PREDS_4, metric=name) for name in COUNTED],
        [score(GOLDS, ABSTAINING, None, name, {"preds": [-1]}) for name in BINARY],
        score(GOLDS, ABSTAINING),
        score(GOLDS, PREDS, metric="fbeta", beta=2),
        score(GOLDS, PREDS, metric="recall", pos_label=0, sample_weight=PROBS[:, 0]),
        score(GOLDS_4, PREDS_4, metric="precision", average="weighted"),
        score(GOLDS_4, PREDS_4, metric="recall", average=None, labels=[3, 1]),
    ]


@case
def metric_table(lib):
    metrics = lib.analysis.metrics
    found = {name: metric.inputs for name, metric in metrics.METRICS.items()}
    return found, metrics.Metric(len).inputs, metrics.METRICS["f1"].func(GOLDS, PREDS)


@case
def metric_errors(lib):
    score = lib.analysis.metric_score
    return [
        error_of(score, GOLDS, PREDS, metric="unknown"),
        error_of(score, GOLDS, PREDS / 3),
        error_of(score, GOLDS, PREDS[1:]),
        error_of(score, GOLDS, PROBS.round()),
        error_of(score, GOLDS),
        error_of(score, GOLDS, PREDS, filter_dict={"other": [0]}),
        error_of(score, GOLDS_4, PREDS_4, metric="f1"),
        error_of(score, GOLDS, PREDS, metric="fbeta"),
        error_of(score, GOLDS, probs=np.ones((200, 3)), metric="roc_auc"),
        error_of(lib.analysis.Scorer, ["unknown"]),
        error_of(lib.analysis.Scorer().score, [], [], []),
    ]


@case
def scorer(lib):
    custom = {"rows": lambda g, p, q: len(g), "pair": lambda g, p, q: {"low": p.min(), "top": 1}}
    scorer = lib.analysis.Scorer(BINARY, custom)
    return [
        scorer.score(GOLDS, ABSTAINING),
        scorer.score(ABSTAINING, GOLDS),
        scorer.metrics["f1"](GOLDS, ABSTAINING, None),
        scorer.score_slices(SLICES, GOLDS, ABSTAINING, PROBS),
        scorer.score_slices(SLICES, GOLDS, ABSTAINING, PROBS, as_dataframe=True),
        lib.analysis.Scorer(["accuracy"], abstain_label=None).score(ABSTAINING, PREDS),
    ]


@case
def buckets(lib):
    texts = A([f"text {row}" for row in range(200)])
    return [
        lib.analysis.get_label_buckets(GOLDS_4, ABSTAINING, PREDS[:, None]),
        lib.analysis.get_label_instances((1, -1), texts, GOLDS, ABSTAINING),
        error_of(lib.analysis.get_label_buckets, GOLDS, PREDS[1:]),
        error_of(lib.analysis.get_label_instances, (1,), texts, GOLDS, PREDS),
        error_of(lib.analysis.get_label_instances, (1,), texts[1:], GOLDS),
    ]


@case
def label_arrays(lib):
    utils, tied = lib.utils, RANDOM.integers(1, 3, (50, 4)) / 8
    return [
        [utils.probs_to_preds(tied, policy) for policy in ("random", "abstain")],
        utils.probs_to_preds(PROBS, "abstain", tol=0.3),
        utils.preds_to_probs(PREDS_4[:, None], 5),
        [utils.to_int_label_array(A([[1.0], [0.0]]), flat) for flat in (True, False)],
        utils.filter_labels({"a": ABSTAINING, "b": PROBS, "c": None}, {"a": [-1, 0]}),
        error_of(utils.probs_to_preds, np.ones((2, 1))),
        error_of(utils.preds_to_probs, ABSTAINING, 2),
        error_of(utils.to_int_label_array, A([0.5])),
        error_of(utils.data_operators.check_unique_names, ["a", "a"]),
    ]


@case
def settings(lib):
    Outer, Inner = namedtuple("Outer", "size inner"), namedtuple("Inner", "rate decay")
    return lib.utils.config_utils.merge_config(Outer(1, Inner(2, 3)), {"inner": {"rate": 9}})


@case(differs="`f1_macro` or `f1_micro` with abstentions")
def abstention_as_class(lib):
    return lib.analysis.metric_score(A([0, 0, 1, 1]), A([0, -1, 1, -1]), metric="f1_macro")


@case(differs="`precision`, `recall` or `f1` with abstentions")
def binary_with_abstentions(lib):
    return lib.analysis.metric_score(GOLDS, ABSTAINING, metric="recall")


@case(differs="A gold label of -1")
def unknown_gold(lib):
    return lib.analysis.metric_score(ABSTAINING, PREDS)


@case(differs="`roc_auc` in a `Scorer`")
def auc_with_abstentions(lib):
    return lib.analysis.Scorer(["roc_auc"]).score(GOLDS, ABSTAINING, PROBS)


@case(differs="Nothing to score")
def nothing_to_score(lib):
    return lib.analysis.Scorer(["f1", "coverage"]).score(GOLDS, np.full(200, -1))


@case(differs="Coverage with `abstain_label=0`")
def other_abstention(lib):
    return lib.analysis.Scorer(["coverage"], abstain_label=0).score(GOLDS, PREDS)


@case(differs="with three or more classes")
def multiclass_precision(lib):
    return lib.analysis.metric_score(GOLDS_4, PREDS_4, metric="precision")


@case(differs="`get_label_instances` on a Series")
def instances_of_series(lib):
    return lib.analysis.get_label_instances((1,), pd.Series(["a", "b"], [1, 0]), A([1, 0]))


@case(differs="`preds_to_probs` on one row")
def one_prediction(lib):
    return lib.utils.preds_to_probs(A([1]), 2)
