from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from freedive.augmentation import (
    ApplyAllPolicy,
    ApplyEachPolicy,
    ApplyOnePolicy,
    MeanFieldPolicy,
    PandasTFApplier,
    RandomPolicy,
    TFApplier,
    TransformationFunction,
    transformation_function,
)
from freedive.errors import InputError


@transformation_function()
def double(x):
    x.n *= 2
    return x


@transformation_function()
def grow_odd(x):
    x.n += 1
    return x if x.n % 2 == 0 else None


def setting(field, value):
    return transformation_function("set")(lambda x: setattr(x, field, value) or x)


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (ApplyOnePolicy(2), [1, 2, 2, 4]),
        (ApplyEachPolicy(2, keep_original=False), [2, 2, 8]),
        (ApplyAllPolicy(2), [1, 4, 4, 8]),
        (MeanFieldPolicy(2, 2, [0, 1], keep_original=False), [4, 16]),
    ],
)
def test_both_appliers_follow_the_policy(policy, expected):
    records, frame = [SimpleNamespace(n=1), SimpleNamespace(n=4)], pd.DataFrame({"n": [1, 4]})
    lists, frames = (
        TFApplier([grow_odd, double], policy),
        PandasTFApplier([grow_odd, double], policy),
    )
    assert [x.n for x in lists.apply(records)] == frames.apply(frame).n.tolist() == expected
    assert [x.n for batch in lists.apply_generator(records, 1) for x in batch] == expected
    assert_frame_equal(pd.concat(frames.apply_generator(frame, 1)), frames.apply(frame))
    assert [x.n for x in records] == frame.n.tolist() == [1, 4]


def test_a_new_field_is_kept_even_if_it_first_appears_late():
    class Tag(TransformationFunction):
        def run(self, n):
            return {"tag": "new"} if n == 600 else None

    result = PandasTFApplier([Tag("tag")], ApplyOnePolicy()).apply(pd.DataFrame({"n": range(1200)}))
    assert result.dropna().to_dict("index") == {600: {"n": 600, "tag": "new"}}
    assert len(result) == 1201


def test_column_types_and_the_index_are_kept():
    frame = pd.DataFrame(
        {
            "n": np.array([1, 2], np.int8),
            "x": np.array([0.1, np.nan], np.float32),
            "count": pd.array([1, None], "Int64"),
            "kind": pd.Categorical(["a", "b"], ["b", "a", "c"], ordered=True),
            "text": pd.array(["a", None], "string"),
            "when": pd.to_datetime(["2020-01-01", None]).as_unit("s"),
            "words": [["a"], ["b"]],
        },
        pd.MultiIndex.from_tuples([("a", 1), ("a", 0)], names=["title", "part"]),
    )
    result = PandasTFApplier([double], ApplyOnePolicy(keep_original=False)).apply(frame)
    assert_frame_equal(result, frame.assign(n=frame.n * 2))
    assert result.words.iloc[0] is not frame.words.iloc[0]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (np.array([1], np.int8), 1000),
        ([1], 0.5),
        ([1], "text"),
        (np.array([1], np.float32), 0.1),
        (pd.array([1], "Int64"), 0.5),
        (pd.Categorical(["a"]), "new"),
        (["a"], 3),
    ],
)
def test_a_value_that_does_not_fit_its_column_is_not_altered(column, value):
    applier = PandasTFApplier([setting("cell", value)], ApplyOnePolicy())
    assert applier.apply(pd.DataFrame({"cell": column})).cell.tolist() == [column[0], value]


def test_a_transformation_may_return_a_series_or_nothing_at_all():
    frame, policy = pd.DataFrame({"n": [2], "m": [3]}), ApplyOnePolicy(keep_original=False)
    drop = transformation_function("drop")(lambda x: x.drop("m"))
    assert_frame_equal(PandasTFApplier([drop], policy).apply(frame), frame[["n"]])
    assert_frame_equal(PandasTFApplier([grow_odd], policy).apply(frame), frame[:0])


@pytest.mark.parametrize("p", [None, [0.2, 0.3, 0.5]])
def test_a_seed_repeats_whatever_the_batch_size(p):
    one, many = (MeanFieldPolicy(3, 2, p, 2, seed=1) for _ in range(2))
    drawn = many.generate_for_examples(2000)
    assert drawn == [one.generate_for_example() for _ in range(2000)]
    shares = np.bincount(np.ravel([sequences[1:] for sequences in drawn])) / 8000
    assert shares == pytest.approx(p or [1 / 3] * 3, abs=0.02)


def test_a_subclasss_own_sequences_are_used():
    class Last(RandomPolicy):
        def generate(self):
            return [self.n - 1]

    assert Last(9).generate_for_examples(2) == [[[], [8]]] * 2


def test_mistakes_are_named():
    with pytest.raises(InputError, match="sum to 1"):
        MeanFieldPolicy(2, p=[0.5, 0.6])
    with pytest.raises(InputError, match="for 2 transformations"):
        TFApplier([double], RandomPolicy(2))
    with pytest.raises(TypeError, match="'double', on row 1"):
        TFApplier([double], ApplyOnePolicy()).apply([SimpleNamespace(n=1), SimpleNamespace(n=None)])
    with pytest.raises(InputError, match="returned a int"):
        PandasTFApplier([transformation_function()(len)], ApplyOnePolicy()).apply(pd.DataFrame([1]))
