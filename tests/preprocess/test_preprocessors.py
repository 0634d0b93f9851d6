import pandas as pd
import pytest

from freedive.errors import InputError
from freedive.labeling import LabelingFunction, PandasLFApplier
from freedive.labeling.lf.nlp import NLPLabelingFunction
from freedive.preprocess import preprocessor
from freedive.preprocess.nlp import SpacyPreprocessor
from freedive.slicing import PandasSFApplier
from freedive.slicing.sf.nlp import nlp_slicing_function

FRAME = pd.DataFrame({"uid": [1, 1, 2], "text": ["a b", "c", "d e f"]})


def splitter(calls, **options):
    @preprocessor(**options)
    def split(x):
        calls.append(x.text)
        x.words = x.text.split()
        return x

    return split


def counting(name, *pre):
    return LabelingFunction(name, lambda x: len(x.words), pre=list(pre))


@pytest.mark.parametrize("memoize", [False, True])
def test_a_shared_preprocessor_runs_once_a_row_and_its_result_stays_whole(memoize):
    calls = []
    split = splitter(calls, memoize=memoize)
    nested = preprocessor("nested", [split], memoize)(lambda x: x.words.append("more") or x)
    empty = LabelingFunction("empty", lambda x: x.words.clear(), pre=[split])
    applier = PandasLFApplier([empty, counting("nested", nested), counting("plain", split)])
    for _ in range(2):
        assert applier.apply(FRAME).tolist() == [[-1, 3, 2], [-1, 2, 1], [-1, 4, 3]]
    assert calls == FRAME.text.tolist() * (1 if memoize else 2)


def test_rows_that_share_a_key_keep_their_own_text():
    calls = []
    split = splitter(calls, memoize=True, memoize_key=lambda x: x.uid)
    length = LabelingFunction("length", lambda x: len(x.text), pre=[split])
    assert PandasLFApplier([length]).apply(FRAME).ravel().tolist() == [3, 1, 5]
    assert calls == ["a b", "d e f"]


@pytest.mark.parametrize("memoize", [False, True])
@pytest.mark.parametrize(
    ("fault", "error"), [(lambda: 1 / 0, ZeroDivisionError), (lambda: None, InputError)]
)
def test_a_preprocessors_failure_belongs_to_its_row(memoize, fault, error):
    faulty = preprocessor("faulty", memoize=memoize)(lambda x: fault() if x.text == "c" else x)
    applier = PandasLFApplier([counting("count", splitter([], pre=[faulty], memoize=memoize))])
    with pytest.raises(error, match="'count', on row 1"):
        applier.apply(FRAME)
    with pytest.warns(RuntimeWarning):
        assert applier.apply(FRAME, fault_tolerant=True).ravel().tolist() == [2, -1, 3]


def test_a_preprocessor_may_return_a_series():
    drop = preprocessor("drop")(lambda x: x.drop("uid"))
    applier = PandasLFApplier([counting("count", drop, splitter([]))])
    assert applier.apply(FRAME).ravel().tolist() == [2, 1, 3]


def test_spacy_parses_in_one_batch_and_names_a_bad_row():
    parse = SpacyPreprocessor("text", "doc", "blank:en")
    sizes, pipe = [], parse._nlp.pipe
    parse._nlp.pipe = lambda texts: sizes.append(len(texts)) or pipe(texts)
    applier = PandasLFApplier(
        [LabelingFunction(n, lambda x: len(x.doc), pre=[parse]) for n in "ab"]
    )
    assert applier.apply(FRAME).tolist() == [[2, 2], [1, 1], [3, 3]]
    assert sizes == [3]
    assert parse({"text": "two words"})["doc"][1].text == "words"
    with pytest.raises(ValueError, match="on row 1"):
        applier.apply(pd.DataFrame({"text": ["a", None]}))


def test_nlp_functions_of_one_class_share_a_pipeline():
    class Tokens(NLPLabelingFunction):
        pass

    first, second = (Tokens(name, lambda x: len(x.doc), language="blank:en") for name in "ab")
    assert first._pre == second._pre
    with pytest.raises(InputError, match="'text_field'"):
        Tokens("c", len, language="blank:en", text_field="title")
    long = nlp_slicing_function("long", language="blank:en")(lambda x: len(x.doc) > 1)
    assert PandasSFApplier([long]).apply(FRAME).long.tolist() == [1, 0, 1]
