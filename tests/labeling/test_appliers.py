import copy
import pickle
import subprocess
import sys
from collections import Counter, deque
from enum import IntEnum
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from freedive.errors import InputError
from freedive.labeling import (
    KeywordRule,
    LabelingFunction,
    LFApplier,
    PandasLFApplier,
    PolarsLFApplier,
    RegexRule,
    WhereRule,
)
from freedive.rules import Documents, find_hits
from freedive.rules.functions.calling import FunctionError


class Box:
    def __init__(self, **fields):
        vars(self).update(fields)


FORMS = {
    "pandas": (PandasLFApplier, lambda rows: pd.DataFrame(rows, index=range(len(rows), 0, -1))),
    "polars": (PolarsLFApplier, pl.DataFrame),
    "namespaces": (LFApplier, lambda rows: [SimpleNamespace(**row) for row in rows]),
    "objects": (LFApplier, lambda rows: tuple(Box(**row) for row in rows)),
    "series": (LFApplier, lambda rows: [pd.Series(row, dtype=object) for row in rows]),
}
ROWS = [
    {"id": 10001, "score": 0.5, "text": "Free money", "words": ["a"]},
    {"id": 10002, "score": 1.5, "text": None, "words": ["a", "b"]},
    {"id": 10003, "score": 2.5, "text": "see http://x", "words": ["c"]},
]


def named(*functions):
    return [
        f if hasattr(f, "name") else LabelingFunction(f"f{j}", f) for j, f in enumerate(functions)
    ]


@pytest.fixture(params=FORMS)
def apply(request):
    applier, build = FORMS[request.param]

    def run(*functions, rows=ROWS, classes=None, **options):
        return applier(named(*functions), classes=classes).apply(build(rows), **options)

    return run


def test_rows_keep_their_order_and_types_across_batches(apply):
    rows = [{"id": n, "score": 0.5} for n in range(1100)]
    L = apply(lambda x: int(str(x.id)), lambda x: None, rows=rows)
    np.testing.assert_array_equal(L, np.c_[np.arange(1100), np.full(1100, -1)], strict=True)


def test_no_rows(apply):
    assert apply(len, KeywordRule("free", 1, ["free"]), rows=[]).shape == (0, 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: setattr(x, "id", 0),
        lambda x: setattr(x, "new", 0),
        lambda x: delattr(x, "id"),
        lambda x: x.words.clear(),
    ],
)
def test_functions_cannot_affect_each_other_or_the_caller(apply, change):
    def look(x):
        return x.id + len(x.words) + 10 * hasattr(x, "new")

    rows = copy.deepcopy(ROWS)
    L = apply(look, change, look, rows=rows)
    assert L[:, 0].tolist() == L[:, 2].tolist() == [10002, 10004, 10004]
    assert rows == ROWS


@pytest.mark.parametrize(
    ("cell", "change", "look"),
    [
        (lambda: np.ones(2), lambda c: c.fill(0), lambda c: int(c[0])),
        (lambda: {"a": [1]}, lambda c: c["a"].clear(), lambda c: len(c["a"])),
        (lambda: ([1],), lambda c: c[0].clear(), lambda c: len(c[0])),
        (lambda: deque([1]), lambda c: c.clear(), len),
        (lambda: Counter("a"), lambda c: c.update("a"), lambda c: c["a"]),
        (lambda: [np.ones(2)], lambda c: c[0].fill(0), lambda c: int(c[0][0])),
        (lambda: {1}, lambda c: c.clear(), len),
        (lambda: Box(a=Box(b=1)), lambda c: setattr(c.a, "b", 0), lambda c: c.a.b),
    ],
)
def test_mutable_cells_are_each_functions_own(cell, change, look):
    cells = [cell(), cell()]
    frame = pd.DataFrame({"cell": cells})
    functions = named(lambda x: change(x["cell"]), lambda x: look(x["cell"]))
    for data in (frame, frame.to_dict("records")):
        assert LFApplier(functions).apply(data).tolist() == [[-1, 1], [-1, 1]]
    assert look(cells[0]) == 1


def test_series_methods_in_place_reach_no_other_function():
    functions = named(lambda x: x.update({"id": 0}) or x.id, lambda x: x.id)
    for data in (pd.DataFrame(ROWS), pl.DataFrame(ROWS), [pd.Series(row) for row in ROWS]):
        assert LFApplier(functions).apply(data)[0].tolist() == [0, 10001]


def test_an_arrays_rows_are_each_functions_own():
    data = np.ones((2, 2), int)
    assert LFApplier(named(lambda x: x.fill(0), sum)).apply(data).tolist() == [[-1, 2], [-1, 2]]
    assert data.all()


@pytest.mark.parametrize("answer", [0.9, -2, float("nan"), float("inf"), [1], np.ones(2), b"a", ""])
def test_an_answer_that_is_no_vote_names_the_function_and_the_row(apply, answer):
    with pytest.raises(InputError, match="'f1', on row 2, returned"):
        apply(lambda x: 1, lambda x: answer if x.id == 10003 else 0)


def test_answers_that_equal_a_class_number_are_votes():
    answers = [True, 1.0, np.int8(1), np.True_, np.array([1]), IntEnum("Kind", "SPAM").SPAM, "1"]
    assert LFApplier(named(answers.__getitem__)).apply(range(7)).ravel().tolist() == [1] * 7


def test_a_functions_own_exception_comes_through_with_a_note(apply):
    with pytest.raises(StopIteration, match="'f0', on row 1"):
        apply(lambda x: next(iter([0] * (x.id % 2))))


def test_faults_are_counted_and_reported_once(apply):
    functions = lambda x: 0.9 if x.id == 10003 else 1, lambda x: 1 // (x.id == 10001)
    with pytest.warns(RuntimeWarning, match="'f1', on row 1, raised ZeroDivisionError") as caught:
        L, meta = apply(*functions, fault_tolerant=True, return_meta=True)
    assert (len(caught), caught[0].filename) == (1, __file__)
    assert L.tolist() == [[1, 1], [1, -1], [-1, -1]]
    assert meta.faults == {"f0": 1, "f1": 2}


def test_rules_and_functions_mix(apply):
    rules = [
        KeywordRule("free", "spam", ["free"]),
        lambda x: "ham" if x.id == 10002 else None,
        RegexRule("link", 0, "http"),
        WhereRule("low", "spam", "score < 2", negated=True),
    ]
    L = apply(*rules, classes=["spam", "ham"])
    assert L.tolist() == [[0, -1, -1, 1], [-1, 1, -1, 1], [-1, -1, 0, -1]]


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_rules_read_pandas_columns_with_gaps(dtype):
    frame = pd.DataFrame({"body": pd.Series(["free", None], dtype=dtype), "score": [1, np.nan]})
    rules = [KeywordRule("free", 1, ["free"]), WhereRule("high", 0, "score > 0")]
    assert PandasLFApplier(rules, text="body").apply(frame).tolist() == [[1, 0], [-1, -1]]


def test_votes_hold_a_negated_rule_of_three_classes():
    rules = [KeywordRule("free", "a", ["free"], negated=True)]
    applier = LFApplier(rules, classes=["a", "b", "c"])
    assert applier.votes(["free", "other"]).counts().tolist() == [[0, 0.5, 0.5], [0, 0, 0]]
    with pytest.raises(InputError, match="'free' is negated"):
        applier.apply(["free"])


def test_names_keep_their_numbers_from_one_call_to_the_next():
    applier = LFApplier(named(str))
    assert applier.apply(["spam", "ham"]).ravel().tolist() == [1, 0]
    assert pickle.loads(pickle.dumps(applier)).apply(["spam"]).tolist() == [[1]]
    with pytest.raises(InputError, match="on row 1, returned 'eggs'"):
        applier.apply(["ham", "eggs"])


@pytest.mark.parametrize(
    ("answers", "classes"), [(["ham", 1], None), (["ham", 2], ["ham", "spam"])]
)
def test_a_number_needs_a_place_among_the_classes(answers, classes):
    with pytest.raises(InputError, match="on row 1"):
        LFApplier(named(lambda x: x), classes=classes).apply(answers)


def test_a_subclass_with_its_own_call_is_called():
    class Flipped(LabelingFunction):
        def __call__(self, x):
            return 1 - super().__call__(x)

    flipped = Flipped("flipped", lambda x, limit: x > limit, {"limit": 3})
    assert LFApplier([flipped]).apply([1, 5]).tolist() == [[1], [0]]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="not unique"):
        LFApplier(named(len) * 2)
    with pytest.raises(InputError, match="labeling_function"):
        LFApplier([len])
    with pytest.raises(InputError, match="not unique"):
        PandasLFApplier(named(len)).apply(pd.DataFrame([[1, 2]], columns=["a", "a"]))


def test_the_engine_offsets_rows_and_keeps_the_cause():
    with pytest.raises(FunctionError, match="'f0', on row 1700") as caught:
        find_hits(named(lambda n: 0 // (n - 700)), Documents(range(999), first_row=1000))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_polars_rows_need_no_pandas():
    code = """
import sys, polars as pl
from freedive.labeling import LabelingFunction, PolarsLFApplier
f = LabelingFunction("f", lambda x: len(x.text) + len(x["text"]) + x.get("n", 0) + x.name)
assert PolarsLFApplier([f]).apply(pl.DataFrame({"text": ["a"]})).tolist() == [[2]]
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
