from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from freedive.errors import InputError
from freedive.utils import (
    encode_labels,
    filter_labels,
    preds_to_probs,
    probs_to_preds,
    to_int_label_array,
)
from freedive.utils.config_utils import merge_config


@pytest.mark.parametrize(
    "column",
    [
        [1, None, 0],
        [[1], [-1], [0]],
        np.array([1.0, np.nan, 0.0]),
        pd.Series([1, pd.NA, 0], [2, 0, 1], "Int64"),
        pd.Series([True, pd.NA, False], dtype="boolean"),
        pd.Series(["spam", None, "ham"], dtype="category"),
        pd.Series(["spam", None, "ham"], dtype="string"),
        pl.Series([1, None, 0]),
        pl.Series(["spam", None, "ham"]),
        ["spam", -1, "ham"],
        ["10", "", "9"],
        np.array(["spam", -1, "ham"]),
    ],
)
def test_every_kind_of_column_reads_alike(column):
    assert_array_equal(to_int_label_array(column), np.array([1, -1, 0]), strict=True)
    assert filter_labels({"y": column, "row": [0, 1, 2]}, {"y": [-1]})["row"].tolist() == [0, 2]


@pytest.mark.parametrize("labels", [[0.5], [np.inf], [[0, 1], [1, 0]], ["spam", 1], [b"a", None]])
def test_values_that_are_no_labels_are_refused(labels):
    with pytest.raises(InputError):
        to_int_label_array(labels)


def test_classes_number_names_and_catch_typos():
    assert encode_labels(["b", 1], classes=["b", "a"])[0][0].tolist() == [0, 1]
    with pytest.raises(InputError, match="Did you mean 'spam'"):
        encode_labels(["spm"], classes=["ham", "spam"])


def test_the_result_is_never_the_callers_array():
    labels = np.array([1, 0])
    assert not np.shares_memory(to_int_label_array(labels), labels)


@given(st.lists(st.integers(0, 3), max_size=9))
def test_labels_survive_the_trip_through_probabilities(labels):
    probs = preds_to_probs(labels, 4)
    assert probs.shape == (len(labels), 4)
    assert probs_to_preds(probs).tolist() == labels


@pytest.mark.parametrize("preds", [[0, -1], [2], ["spam"]])
def test_probabilities_need_a_known_class(preds):
    with pytest.raises(InputError):
        preds_to_probs(preds, 2)


@pytest.mark.parametrize("policy", ["random", "true-random"])
def test_ties_are_broken_evenly_among_the_tied(policy):
    preds = probs_to_preds(np.tile([0.4, 0.2, 0.4], (2000, 1)), policy)
    assert set(preds) == {0, 2}
    assert 0.4 < np.mean(preds == 0) < 0.6


def test_probabilities_that_are_not_finite_are_refused():
    with pytest.raises(InputError, match="Row 1"):
        probs_to_preds([[1, 0], [np.nan, np.nan]])


def test_merging_settings_keeps_the_updates_and_catches_typos():
    Outer, Inner = namedtuple("Outer", "inner"), namedtuple("Inner", "rate")
    updates = {"inner": {"rate": 2}}
    assert merge_config(Outer(Inner(1)), updates) == Outer(Inner(2))
    assert updates == {"inner": {"rate": 2}}
    with pytest.raises(InputError, match="Did you mean 'rate'"):
        merge_config(Outer(Inner(1)), {"inner": {"rates": 2}})
