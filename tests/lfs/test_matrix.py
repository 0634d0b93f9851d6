import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import freedive
from freedive.errors import InputError

FRAME = pd.DataFrame({"a": [0, 1, 0], "b": [0, 0.5, 2], "c": 0}, index=[7, 5, 3])


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 8), st.integers(1, 70)),
        elements=st.sampled_from([0, 0.25, 1]),
    ),
    st.sampled_from([np.array, np.ndarray.tolist, pd.DataFrame, sp.csr_array]),
)
def test_statistics_follow_their_definitions(cells, form):
    L, fired, polarities = form(cells), cells > 0, np.arange(cells.shape[1]) % 3
    same, others = polarities[:, None] == polarities, ~np.eye(len(polarities), dtype=bool)
    expected = {
        "coverage": fired.mean(axis=0),
        "confidence": pd.DataFrame(cells).where(fired).mean(),
        "overlaps": (fired & (fired @ others)).mean(axis=0),
        "matches": (fired & (fired @ (same & others))).mean(axis=0),
        "conflicts": (fired & (fired @ ~same)).mean(axis=0),
    }
    table = freedive.summary(L, polarities, digits=12)
    assert list(table) == ["polarity", *expected]
    for name, values in expected.items():
        arguments = (L, polarities) if name in ("matches", "conflicts") else (L,)
        np.testing.assert_allclose(getattr(freedive, name)(*arguments), values)
        np.testing.assert_allclose(table[name], values)
    assert freedive.is_labeled(L).tolist() == fired.any(axis=1).tolist()
    assert freedive.total_coverage(L) == fired.any(axis=1).mean()
    assert freedive.filter_labeled(L).shape == cells[fired.any(axis=1)].shape


def test_a_frame_keeps_its_names_and_index():
    table = freedive.summary(FRAME, [0, 1, 1], normalize=True)
    assert table.loc["b"].tolist() == [1, 0.667, 1.25, 0.5, 0, 0.5]
    assert table.loc["c"].isna().tolist() == [False, False, True, True, True, True]
    assert freedive.is_labeled(FRAME).to_dict() == {7: False, 5: True, 3: True}
    assert freedive.filter_labeled(FRAME).equals(FRAME.loc[[5, 3]])
    polars = pl.DataFrame(FRAME.to_dict("list"))
    assert freedive.filter_labeled(polars).equals(polars[1:])
    assert freedive.coverage(polars).equals(freedive.coverage(FRAME))


def test_a_multipolar_matrix_is_refused():
    with pytest.raises(InputError, match="multipolar_to_monopolar"):
        freedive.total_coverage([[0, -1]])


def test_the_training_mapping_gives_new_votes_the_same_columns():
    train = pd.DataFrame({"a": [2, 0], "b": [-1, 1], "c": -1})
    matrix, polarities, mapping = freedive.multipolar_to_monopolar(train)
    assert matrix.to_dict("list") == {"a__0": [0, 1], "a__2": [1, 0], "b": [0, 1], "c": [0, 0]}
    assert polarities.tolist() == [0, 2, 1, 0]

    later = pd.DataFrame({"c": -1, "b": 1, "a": 0}, index=["x"])
    converted = freedive.multipolar_to_monopolar(later, mapping)[0]
    assert converted.equals(matrix[1:].set_axis(["x"]))
    with pytest.warns(UserWarning, match=r"leaves out .*\('b', 0\)"):
        freedive.multipolar_to_monopolar(later.assign(b=0), mapping)
    with pytest.raises(InputError, match="names 'c'"):
        freedive.multipolar_to_monopolar(later[["a", "b"]], mapping)


def test_class_names_become_polarities():
    _, polarities, mapping = freedive.multipolar_to_monopolar([["spam", "ham"], [None, "spam"]])
    assert polarities.tolist() == ["spam", "ham", "spam"]
    later = freedive.multipolar_to_monopolar([["spam", None]], mapping)[0]
    assert later.to_numpy().tolist() == [[1, 0, 0]]
