import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from freedive.analysis import get_label_buckets, get_label_instances
from freedive.errors import InputError


@given(
    st.lists(st.tuples(*[st.sampled_from([-1, 0, 1, 200, 10**15])] * 3), max_size=30),
    st.integers(1, 12),
)
def test_buckets_equal_a_plain_loop(rows, copies):
    expected = {}
    for position, labels in enumerate(rows):
        expected.setdefault(labels * copies, []).append(position)
    found = get_label_buckets(*[[row[j] for row in rows] for j in range(3)] * copies)
    assert [(key, value.tolist()) for key, value in found.items()] == list(expected.items())


def test_buckets_of_names():
    found = get_label_buckets(["spam", "ham"], pl.Series(["spam", None]))
    assert list(found) == [("spam", "spam"), ("ham", -1)]


@pytest.mark.parametrize(
    "x", [pd.Series(["a", "b", "c"], [2, 0, 1]), pl.Series(["a", "b", "c"]), ["a", "b", "c"]]
)
def test_instances_are_selected_by_position(x):
    golds = pd.Series(["spam", "ham", "ham"], [1, 2, 0])
    assert list(get_label_instances(("spam", 1), x, golds, [1, 1, 0])) == ["a"]
    assert list(get_label_instances(("ham", -1), x, golds, [1, 1, None])) == ["c"]


def test_an_empty_bucket_keeps_the_shape(caplog):
    assert get_label_instances((5,), np.ones((2, 3)), [0, 1]).shape == (0, 3)
    assert "No row" in caplog.text


def test_lengths_must_agree():
    with pytest.raises(InputError, match="same number"):
        get_label_buckets([0, 1], [0])
    with pytest.raises(InputError, match="same number"):
        get_label_instances((0,), ["a"], [0, 1])
