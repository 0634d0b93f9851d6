import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from freedive.errors import InputError
from freedive.votes import Outcomes, Votes, as_votes, from_long, from_monopolar

L = np.array([[0, -1, 2], [-1, -1, -1], [1, 1, -1], [2, 0, 0]])
NAMES = np.array(["cat", "dog", "fox", None])
BLANKED = np.where(L < 0, np.nan, L)


def dense(votes):
    matrix = np.full((len(votes), votes.outcomes.n_sources), -1)
    matrix[votes.rows, votes.outcomes.source[votes.indices]] = votes.outcomes.label[votes.indices]
    return matrix


def long_table(matrix):
    rows, sources = np.nonzero(matrix >= 0)
    return {"row": rows[::-1], "source": sources[::-1], "label": matrix[rows, sources][::-1]}


FORMS = {
    "list": L.tolist(),
    "int8": L.astype(np.int8),
    "big-endian": L.astype(">i4"),
    "by column": np.asfortranarray(L),
    "strided": np.repeat(L, 2, axis=1)[:, ::2],
    "masked": np.ma.array(abs(L), mask=L < 0),
    "floats with NaN": BLANKED,
    "list of names": NAMES[L].tolist(),
    "names and -1": [[NAMES[vote] or -1 for vote in row] for row in L],
    "numbers as text": L.astype(str),
    "pandas": pd.DataFrame(L),
    "pandas nullable": pd.DataFrame(BLANKED).astype("Int64"),
    "pandas names": pd.DataFrame(NAMES[L]),
    "pandas categories": pd.DataFrame(NAMES[L]).astype("category"),
    "polars": pl.DataFrame(L),
    "polars nulls": pl.DataFrame(BLANKED).fill_nan(None).cast(pl.Int8),
    "polars names": pl.DataFrame(NAMES[L].tolist(), orient="row"),
    "csr": sp.csr_matrix(L + 1),
    "coo": sp.coo_array(L + 1.0),
    "pandas long": pd.DataFrame(long_table(L)),
    "polars long": pl.DataFrame(long_table(L)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_votes(form):
    votes = as_votes(FORMS[form])
    assert np.array_equal(dense(votes), L)
    assert (votes.outcomes.cardinality, votes.confidence) == (3, None)


@given(
    arrays(
        np.int64, array_shapes(min_dims=2, max_dims=2, max_side=140), elements=st.integers(-1, 3)
    ),
    st.sampled_from("CF"),
    st.data(),
)
def test_a_matrix_survives_conversion_and_selection(matrix, order, data):
    votes = as_votes(np.asarray(matrix, order=order))
    assert np.array_equal(dense(votes), matrix)
    picks = arrays(np.int64, 5, elements=st.integers(-len(matrix), len(matrix) - 1))
    rows = data.draw(st.slices(len(matrix)) | picks | arrays(bool, len(matrix)))
    assert np.array_equal(dense(votes[rows]), matrix[rows])


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_of_many_blocks_is_read_and_checked_to_its_end(order):
    matrix = np.asarray(np.random.default_rng(0).integers(-1, 3, (30_001, 67)), order=order)
    matrix[:, 5] = -1
    assert np.array_equal(dense(as_votes(matrix)), matrix)
    matrix[30_000, 66] = -2
    with pytest.raises(InputError, match="Source 66, row 30000: -2 "):
        as_votes(matrix)


def test_a_slice_shares_memory_and_concatenation_keeps_confidences():
    votes = as_votes(L, confidence=np.full(L.shape, 0.5))
    assert np.shares_memory(votes[2:].indices, votes.indices)
    joined = Votes.concatenate([votes[:1], as_votes(L)[1:]])
    assert joined.counts().sum(axis=1).tolist() == [1, 0, 2, 3]


@pytest.mark.parametrize("value", [7, -2, 0.9, -0.5, np.inf, -np.inf, 2**40, "maybe"])
def test_a_bad_vote_is_named_with_its_source_and_row(value):
    frame = pd.DataFrame({"first": [0, 1, 0], "second": [1, -1, value]})
    with pytest.raises(InputError, match=f"Source 'second', row 2: '?{value}"):
        as_votes(frame, classes=["ham", "spam"])


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ([0, 1], {}, "one column per source"),
        (None, {}, "one column per source"),
        (np.zeros((3, 0)), {}, "one column per source"),
        ([[0, 1], [0]], {}, "same number of sources"),
        (pd.DataFrame([[0, 1]], columns=["a", "a"]), {}, "Two sources are named 'a'"),
        ([["ham", 1], ["spam", 0]], {}, "mix class names with numbers"),
        ([["spam", None]], {}, "classes="),
        ([[0, 10**9]], {}, "1000000000 is not a class"),
        (L, {"cardinality": 1}, "cardinality"),
        (L, {"cardinality": 2.5}, "cardinality"),
        (L, {"classes": ["a", "a", "b"]}, "different names"),
        (sp.csr_array(L), {}, "Source 1, row 0: -1 .* class plus one"),
        (sp.csr_array(L + 1), {"cardinality": 2}, "Source 2, row 0: 3 "),
        (L, {"confidence": np.ones((4, 2))}, "confidence has shape"),
        (L, {"confidence": -np.ones((4, 3))}, "Source 0, row 0: a confidence"),
        (L, {"polarities": [0, 1, 1]}, "Source 1, row 0: -1 .*multipolar_to_monopolar"),
        ([[1, np.inf]], {"polarities": [0, 1]}, "Source 1, row 0: inf"),
        ([[1, "yes"]], {"polarities": [0, 1]}, "Source 1, row 0: 'yes' is not a number"),
        ([[1, 0]], {"polarities": [0, 1, 1]}, "2 sources, and polarities has 3"),
        ([[1, 0]], {"polarities": [0, -1]}, "Polarity 1"),
    ],
)
def test_bad_input_is_explained(given, options, message):
    with pytest.raises(InputError, match=message):
        as_votes(given, **options)


def test_no_rows_and_no_votes_keep_their_shape():
    assert as_votes(np.zeros((0, 3), int), 4).counts().shape == (0, 4)
    assert as_votes(np.full((2, 3), -1)).counts().tolist() == [[0, 0], [0, 0]]


def test_classes_are_renumbered_by_name():
    votes = as_votes([["ham", "spam"], ["spam", None]])
    assert dense(as_votes(votes, classes=["spam", "eggs", "ham"])).tolist() == [[2, 0], [0, -1]]
    with pytest.raises(InputError, match="Source 0: 'ham' is not a class"):
        as_votes(votes, classes=["spam", "eggs"])


def test_confidence_is_matched_by_name_and_zero_drops_a_vote():
    frame = pd.DataFrame({"a": [0, 1], "b": [1, -1]})
    votes = as_votes(frame, confidence=pd.DataFrame({"b": [0.25, np.nan], "a": [0.5, 0]}))
    assert votes.counts().tolist() == [[0.5, 0.25], [0, 0]]
    assert votes.covered.tolist() == [True, False]


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sp.csc_array])
def test_monopolar_cells_are_confidences_or_pass_a_threshold(form):
    matrix = form(np.array([[2, 0, 0.25], [np.nan, 1, 0], [0, 0, 0]]))
    assert from_monopolar(matrix, [0, 1, 1]).counts().tolist() == [[2, 0.25], [0, 1], [0, 0]]
    hard = from_monopolar(matrix, [0, 1, 1], threshold=0.5)
    assert hard.counts().tolist() == [[1, 0], [0, 1], [0, 0]]


def test_a_long_table_takes_ids_names_repeats_and_confidences():
    table = {
        "task": ["y", "x", "y", "y"],
        "worker": ["Bo", "Bo", "Al", "Bo"],
        "answer": ["no", "yes", "yes", "no"],
        "confidence": [0.5, 1, 1, 0.5],
    }
    columns = {"row": "task", "source": "worker", "label": "answer"}
    votes = from_long(table, **columns)
    assert (votes.outcomes.source_names, votes.outcomes.class_names) == (
        ("Al", "Bo"),
        ("no", "yes"),
    )
    assert votes.counts().tolist() == [[0.5, 1], [0, 1]]
    ordered = from_long(table, **columns, rows=["x", "z", "y"], sources=["Bo", "Cy", "Al"])
    assert dense(ordered).tolist() == [[1, -1, -1], [-1, -1, -1], [0, -1, 1]]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"row": [0, 0]}, {}, "Source 'Al', row 0: lines 0 and 1 give different votes"),
        ({"row": [0, 10**12]}, {}, "holds ids"),
        ({"source": ["Al", None]}, {}, "Line 1 .* no 'source'"),
        ({"label": [0, 0.5]}, {}, "Source 'Al', row 1: 0.5"),
        ({}, {"rows": [0]}, "holds 1, beyond the known ones"),
        ({}, {"row": "task"}, "no column 'task'"),
    ],
)
def test_a_bad_long_table_is_explained(change, options, message):
    with pytest.raises(InputError, match=message):
        from_long({"row": [0, 1], "source": ["Al", "Al"], "label": [0, 1]} | change, **options)


def test_outcomes_are_matched_by_source_and_class_name():
    fitted = as_votes(pd.DataFrame({"a": ["x", "y"], "b": ["y", None]})).outcomes
    later = as_votes(pd.DataFrame({"b": ["x", "y"], "a": ["y", None]}), classes=["y", "x"]).outcomes
    sources, outcomes = fitted.match(later)
    assert (sources.tolist(), outcomes.tolist()) == ([1, 0], [2, -1, 1])


@pytest.mark.parametrize(
    "change",
    [{"cardinality": 2}, {"n_sources": 10**12}, {"source_names": ("a",)}, {"label": np.zeros(1)}],
)
def test_altered_outcomes_are_refused(change):
    state = as_votes(L).outcomes.to_state()
    assert len(Outcomes.from_state(state)) == 7
    with pytest.raises(ValueError, match=r"outcomes|too many"):
        Outcomes.from_state(state | change)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint32, np.uint64])
def test_minus_one_that_wrapped_around_is_refused(dtype):
    with pytest.raises(InputError, match="Source 1, row 0"):
        as_votes(L.astype(dtype), 3)
