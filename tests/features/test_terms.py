import re
from collections import Counter

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from freedive.features import vectorize
from freedive.features.terms import count_terms


@given(st.lists(st.text("abéЖ1 ,\n", max_size=30), min_size=1, max_size=5))
def test_counts_are_those_of_a_regular_expression(texts):
    found = count_terms(pl.Series(texts))
    for row, text in enumerate(texts):
        words = re.findall(r"\w+|,", text.lower())
        expected = Counter(words + [f"{word[:4]}-" for word in words if len(word) >= 4])
        assert sorted(found[[row]].data) == sorted(expected.values())


def test_spellings_that_look_alike_have_one_vector():
    texts = ["Café isn't open", "CAFE\u0301  isn\u2019t\r\nopen", None]
    vectors = vectorize(texts).matrix.toarray()
    np.testing.assert_array_equal(vectors[0], vectors[1])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 1, 0], atol=1e-6)


def test_scripts_without_spaces_share_terms():
    vectors = vectorize(["今天天气很好", "明天天气不错", "猫狗", "狗猫"]).matrix
    similar = (vectors @ vectors.T).toarray()
    assert similar[0, 1] > 0.5 and similar[0, 2] == 0
