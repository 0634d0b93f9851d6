"""map, preprocess, labeling, augmentation and slicing, apart from models and clusters."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
from probe import case, error_of, signature_differs

RANDOM = np.random.default_rng(0)
VOTES, GOLDS = RANDOM.integers(-1, 3, (60, 3)), RANDOM.integers(0, 3, 60)

for name in (
    "labeling.apply.core.apply_lfs_to_data_point",
    "labeling.apply.pandas.apply_lfs_to_data_point",
    "labeling.apply.pandas.rows_to_triplets",
):
    signature_differs(name, f"`{name.split('.')[-1]}`")


signature_differs("labeling.model.MajorityClassVoter.fit", "An unknown keyword to a label model")


def frame():
    return pd.DataFrame({"n": [3, 50, 8], "text": ["a b", "c", "d e f"]}, index=[7, 2, 5])


def records():
    return [SimpleNamespace(**row) for row in frame().to_dict("records")]


def square(x):
    x.n = x.n**2
    return x


def shout(x):
    x.text = x.text.upper()
    return x if x.n < 10 else None


def big(x, limit=10):
    return 1 if x.n > limit else -1


def splitter(base, **options):
    class Split(base):
        def run(self, words):
            return {"parts": words.split(), "unused": 0}

    return Split("split", {"words": "text"}, {"parts": "tokens"}, **options)


def both(lib, functions, **options):
    return [
        lib.labeling.LFApplier(functions).apply(records(), **options),
        lib.labeling.PandasLFApplier(functions).apply(frame(), **options),
    ]


@case
def mappers(lib):
    first = lib.map.LambdaMapper("square", square)
    chained = splitter(lib.map.Mapper, pre=[first, lib.map.lambda_mapper()(square)])
    x = records()[0]
    return [
        *(chained(x), x, repr(chained), pickle.loads(pickle.dumps(first))(x)),
        *(first(frame().iloc[1]), chained(frame().iloc[1]).tokens),
        isinstance(chained, lib.map.BaseMapper),
        error_of(lib.map.Mapper, "no run"),
        error_of(lib.map.lambda_mapper, square),
        error_of(lib.map.BaseMapper("base", [], False), x),
    ]


@case
def memos(lib):
    seen = []
    note = lib.preprocess.preprocessor("note", memoize=True)(lambda x: seen.append(x.n) or x)
    results = [note(x) for x in records() * 2]
    note.reset_cache()
    return results, note(records()[0]), seen


@case
def hashing(lib):
    core = lib.map.core
    values = [(1, "a"), {"a": [1, {"b": 2}]}, records()[0], frame().iloc[0], np.eye(2)]
    return [
        [core.get_hashable(value) for value in values],
        [core.is_hashable(value) for value in values],
        error_of(core.get_hashable, frame()),
        core.get_parameters(big),
        error_of(core.get_parameters, lambda *args: 0),
    ]


@case
def labeling_functions(lib):
    labeling, preprocess = lib.labeling, lib.preprocess
    pre = [preprocess.LambdaPreprocessor("square", square), splitter(preprocess.Preprocessor)]
    functions = [
        labeling.labeling_function()(big),
        labeling.LabelingFunction("bigger", big, {"limit": 60}, pre),
        labeling.LabelingFunction("tokens", lambda x: len(x.tokens), pre=pre[1:]),
    ]
    lost = labeling.LabelingFunction("lost", big, pre=[preprocess.preprocessor()(shout)])
    return [
        *(both(lib, functions), repr(functions), repr(labeling.LFApplier(functions))),
        pickle.loads(pickle.dumps(functions[0]))(records()[1]),
        isinstance(pre[0], preprocess.BasePreprocessor),
        labeling.LFApplier([labeling.LabelingFunction("sum", sum)]).apply(np.eye(2, dtype=int)),
        labeling.LFApplier(functions).apply([]),
        error_of(both, lib, [lost]),
        error_of(labeling.LFApplier, functions * 2),
        error_of(labeling.labeling_function, big),
    ]


@case
def series_methods(lib):
    uses = [
        lambda x: x.name,
        lambda x: len(x.index) + x.size,
        lambda x: x.iloc[0] + x.loc["n"] + x["n"],
        lambda x: int(x.notna().all()) + x.get("other", 1),
        lambda x: len(x[["text"]].str.cat()),
        lambda x: int(isinstance(x, pd.Series)) + len(dict(x)) + int((x == "c").any()),
    ]
    functions = [lib.labeling.LabelingFunction(str(j), use) for j, use in enumerate(uses)]
    return lib.labeling.PandasLFApplier(functions).apply(frame())


@case
def faults(lib):
    functions = [lib.labeling.LabelingFunction("odd", lambda x: 1 // (x.n - 3) * 0)]
    found = both(lib, functions, fault_tolerant=True, return_meta=True)
    return found, error_of(both, lib, functions)


@case
def spacy_functions(lib):
    nlp, options = lib.labeling.lf.nlp, {"language": "blank:en"}
    functions = [
        nlp.NLPLabelingFunction("length", lambda x: len(x.doc), **options),
        nlp.nlp_labeling_function("first", **options)(lambda x: len(x.doc[0])),
    ]
    slices = [
        lib.slicing.sf.nlp.NLPSlicingFunction("long", lambda x: len(x.doc) > 1, **options),
        lib.slicing.sf.nlp.nlp_slicing_function("one", **options)(lambda x: len(x.doc) == 1),
    ]
    parse = lib.preprocess.nlp.SpacyPreprocessor("text", "parsed", **options)
    shared = nlp.NLPLabelingFunction._nlp_config
    return [
        *(both(lib, functions), repr(functions), lib.slicing.SFApplier(slices).apply(records())),
        [token.text for token in parse(records()[2]).parsed],
        error_of(nlp.NLPLabelingFunction, "other", len, text_field="title", **options),
        error_of(nlp.base_nlp_labeling_function(), len),
        isinstance(functions[0], nlp.BaseNLPLabelingFunction),
        shared == nlp.SpacyPreprocessorConfig(shared.nlp, shared.parameters),
        nlp.SpacyPreprocessorParameters(*shared.parameters),
    ]


@case
def vote_analysis(lib):
    functions = [lib.labeling.LabelingFunction(name, big) for name in "abc"]
    analysis = lib.labeling.LFAnalysis(VOTES, functions)
    return [
        *(analysis.label_coverage(), analysis.label_overlap(), analysis.label_conflict()),
        *(analysis.lf_polarities(), analysis.lf_coverages(), analysis.L),
        [(analysis.lf_overlaps(flag), analysis.lf_conflicts(flag)) for flag in (False, True)],
        *(analysis.lf_empirical_accuracies(GOLDS), analysis.lf_empirical_probs(GOLDS, 4)),
        analysis.lf_summary(GOLDS, np.array([0.5, 0.6, 0.7])),
        lib.labeling.LFAnalysis(VOTES).lf_summary(),
        error_of(lib.labeling.LFAnalysis, VOTES, functions[1:]),
        lib.labeling.filter_unlabeled_dataframe(frame(), np.eye(3), np.array([[0], [-1], [1]])),
    ]


@case
def transformations(lib):
    a, results = lib.augmentation, []
    tfs = [a.transformation_function()(square), a.transformation_function()(shout)]
    policies = [
        *(a.ApplyAllPolicy(2, 2, False), a.ApplyEachPolicy(2), a.ApplyOnePolicy()),
        *(a.RandomPolicy(2, 2, 3), a.MeanFieldPolicy(2, 2, [0.3, 0.7], 2, False)),
    ]
    for policy in policies:
        np.random.seed(0)  # noqa: NPY002
        for applier, data in ((a.TFApplier, records()), (a.PandasTFApplier, frame())):
            applier = applier(tfs, policy)
            results += [repr(applier), applier.apply(data), list(applier.apply_generator(data, 2))]
        results.append(policy.generate_for_example())
    return results, splitter(a.TransformationFunction)(records()[0])


@case
def slices(lib):
    slicing = lib.slicing
    functions = [
        slicing.slicing_function("small")(lambda x: x.n < 10),
        slicing.SlicingFunction("long", lambda x, n: len(x.text) > n, {"n": 3}),
    ]
    return [
        *(repr(functions), slicing.SFApplier(functions).apply(records())),
        slicing.PandasSFApplier(functions).apply(frame()),
        slicing.slice_dataframe(frame(), functions[0]),
    ]


@case(differs="An integer column beside a float column")
def column_types(lib):
    is_int = lib.labeling.LabelingFunction("int", lambda x: str(x.id) == "10001")
    return lib.labeling.PandasLFApplier([is_int]).apply(pd.DataFrame({"id": [10001], "x": [0.5]}))


@case(differs="A column named like a Series attribute")
def column_called_name(lib):
    named = lib.labeling.LabelingFunction("named", lambda x: x.name == "Ada")
    return lib.labeling.PandasLFApplier([named]).apply(pd.DataFrame({"name": ["Ada"]}))


@case(differs="Two rows share a `memoize_key`")
def shared_key(lib):
    same = lib.map.LambdaMapper("same", lambda x: x, memoize=True, memoize_key=lambda x: 0)
    return [same(x) for x in records()]


@case(differs="A function changes its row")
def changed_row(lib):
    change = lib.labeling.LabelingFunction("change", lambda x: square(x).n * 0)
    return both(lib, [change, lib.labeling.labeling_function()(big)])


@case(differs="A function returns 0.9 or -2")
def odd_vote(lib):
    return both(lib, [lib.labeling.LabelingFunction("odd", lambda x: 0.9)])


@case(differs="A mapper in `pre` returns None")
def earlier_mapper_passes(lib):
    return lib.map.LambdaMapper("square", square, [lib.map.lambda_mapper()(shout)])(records()[1])


@case(differs="A transformation sets a new field")
def new_field(lib):
    tfs, a = [splitter(lib.augmentation.TransformationFunction)], lib.augmentation
    return a.PandasTFApplier(tfs, a.ApplyOnePolicy()).apply(frame())


@case(differs="Column types after augmentation")
def augmented_types(lib):
    a = lib.augmentation
    applier = a.PandasTFApplier([a.transformation_function()(square)], a.ApplyOnePolicy())
    return applier.apply(pd.DataFrame({"n": [3], "x": [0.5]}))


@case(differs="A slicing function returns -1")
def negative_membership(lib):
    return lib.slicing.slice_dataframe(frame(), lib.slicing.slicing_function()(big))


@case(differs="A gold label of -1")
def unknown_gold(lib):
    return lib.labeling.LFAnalysis(np.ones((4, 1), int)).lf_summary(np.array([1, 1, -1, -1]))


@case(differs="A source that never votes")
def silent_source(lib):
    return lib.labeling.LFAnalysis(np.array([[0, -1], [1, -1]])).lf_empirical_accuracies(GOLDS[:2])
