import pandas as pd
import polars as pl
import pytest

from freedive.errors import InputError
from freedive.lfs import LFS

FRAME = pd.DataFrame({"n": [3, 1, 2], "text": ["free", None, "hi"]}, index=[20, 0, 10])


def matrix_of(*functions, frame=FRAME):
    lfs = LFS()
    for polarity, function in enumerate(functions):
        assert lfs.add(polarity)(function) is function
    assert lfs.polarities == list(range(len(functions)))
    return lfs.create_matrix(frame)


@pytest.mark.parametrize(
    "function",
    [
        lambda df: df.sort_values("n").n == 3,
        lambda df: df[df.n > 1].n == 3,
        lambda df: df.text.astype("string").str.contains("free"),
        lambda df: [True, None, False],
        lambda df: pd.Series([1, 0, 0]),
        lambda df: df[["n"]] == 3,
    ],
)
def test_votes_land_on_their_own_rows(function):
    assert matrix_of(function)["<lambda>"].to_dict() == {20: 1, 0: 0, 10: 0}


def test_functions_do_not_affect_each_other_or_the_frame():
    def vandal(df):
        df["n"] = 0
        return df.n

    matrix = matrix_of(vandal, lambda df: df.n / 4, lambda df: df.n > 2)
    assert list(matrix) == ["vandal", "<lambda>", "<lambda>_2"]
    assert matrix.loc[20].tolist() == [0, 0.75, 1]
    assert FRAME.n.tolist() == [3, 1, 2]


def test_a_polars_function_returns_a_series_or_an_expression():
    frame = pl.DataFrame({"n": [3, None]})
    matrix = matrix_of(lambda df: df["n"] > 2, lambda df: pl.col("n") > 2, frame=frame)
    assert matrix.to_numpy().tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda df: True, "one value for each of the frame's 3 rows"),
        (lambda df: df.text, "row 0: 'free' is not a number"),
        (lambda df: df.n.set_axis([4, 5, 6]), "index does not match"),
    ],
)
def test_a_bad_answer_names_the_function(function, message):
    with pytest.raises(InputError, match=f"^'<lambda>'.*{message}"):
        matrix_of(function)
