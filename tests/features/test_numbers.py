"""A long number may be a secret, so a model knows only its length."""

from dataclasses import replace

import polars as pl
import pytest

from freedive.features import TextSpace, vectorize
from freedive.features.terms import count_terms


def terms(text, **options):
    return set(count_terms(pl.Series([text]), **options).indices.tolist())


@pytest.mark.parametrize(
    ("secret", "other"), [("pin 493817", "pin 100000"), ("ab12345", "zz99999")]
)
def test_long_numbers_of_one_length_are_one_term(secret, other):
    assert terms(secret) == terms(other) != terms(f"{other}0")


def test_a_year_is_a_term_of_its_own():
    assert terms("2024").isdisjoint(terms("2025"))


def test_a_space_saved_without_the_setting_still_reads_whole_numbers():
    whole = sorted(terms("493817", version=1))
    space = vectorize(["a b", "a b"]).space
    state = replace(space, terms=pl.Series(whole).to_numpy()).to_state()
    del state["version"]
    assert TextSpace.from_state(state).vectors(["493817", "100000"]).matrix.nnz == 2
