import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from freedive.errors import InputError
from freedive.labeling import KeywordRule
from freedive.slicing import PolarsSFApplier, SFApplier, SlicingFunction, slice_dataframe

ECHO = SlicingFunction("echo", lambda x: x)


def test_only_a_positive_answer_is_membership():
    S = SFApplier([ECHO]).apply([True, 1, 2, False, 0, -1, None])
    assert isinstance(S, np.recarray)
    assert S.echo.tolist() == [1, 1, 1, 0, 0, 0, 0]
    assert SFApplier([ECHO]).apply([]).echo.shape == (0,)


def test_a_failure_is_not_membership():
    with pytest.warns(RuntimeWarning):
        S = SFApplier([SlicingFunction("one", lambda x: 1 // x)]).apply([1, 0], fault_tolerant=True)
    assert S.one.tolist() == [1, 0]


@pytest.mark.parametrize("answer", ["False", 0.5])
def test_other_answers_are_refused(answer):
    with pytest.raises(InputError, match="'echo', on row 1"):
        SFApplier([ECHO]).apply([True, answer])


def test_a_declarative_rule_is_a_slice():
    rules = [KeywordRule("named", "ham", ["a"]), KeywordRule("zero", 0, ["b"])]
    assert PolarsSFApplier(rules).apply(pl.DataFrame({"text": ["a", "b"]})).tolist() == [
        (1, 0),
        (0, 1),
    ]


@pytest.mark.parametrize(
    "frame", [pd.DataFrame({"n": [1, -1, 1]}, [2, 2, 0]), pl.DataFrame({"n": [1, -1, 1]})]
)
def test_a_slice_of_a_frame(frame):
    found = slice_dataframe(frame, SlicingFunction("n", lambda x: x.n))
    assert (type(found), list(found["n"])) == (type(frame), [1, 1])


def test_slicing_imports_without_pytorch():
    code = "import sys; from freedive.slicing import SFApplier; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
