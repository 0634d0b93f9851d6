import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from freedive.votes import (
    Outcomes,
    Votes,
    agreements,
    as_votes,
    co_votes,
    conflicting,
    outcome_counts,
    patterns,
    tally,
)


@st.composite
def rule_votes(draw):
    """Votes of rules, some negated, with the (rows, rules) matrix of where they fire."""
    cardinality, n_rules = draw(st.sampled_from([2, 3, 4, 40])), draw(st.integers(1, 6))
    label = draw(arrays(np.int64, n_rules, elements=st.integers(0, min(cardinality, 4) - 1)))
    negated = draw(arrays(bool, n_rules))
    fired = draw(arrays(bool, (draw(st.integers(0, 12)), n_rules), fill=st.nothing()))
    outcomes = Outcomes(np.arange(n_rules), label, negated, n_rules, cardinality)
    return Votes.from_pairs(*np.nonzero(fired), len(fired), outcomes), fired


@given(rule_votes())
def test_statistics_follow_their_definitions(case):
    votes, fired = case
    outcomes = votes.outcomes
    allowed = outcomes.classes.toarray()
    others = ~np.eye(len(outcomes), dtype=bool)
    conflicts = fired & (fired @ (allowed @ allowed.T == 0))
    plain = ~outcomes.negated
    same = (outcomes.label[:, None] == outcomes.label) & plain & plain[:, None] & others

    found = tally(votes)

    assert (found.rows, found.covered) == (len(fired), fired.any(axis=1).sum())
    assert found.overlapped == (fired.sum(axis=1) > 1).sum()
    assert found.conflicted == conflicts.any(axis=1).sum()
    assert found.votes.tolist() == outcome_counts(votes).tolist() == fired.sum(axis=0).tolist()
    assert found.overlaps.tolist() == (fired & (fired @ others)).sum(axis=0).tolist()
    assert found.conflicts.tolist() == conflicts.sum(axis=0).tolist()
    assert conflicting(votes).tolist() == conflicts[fired].tolist()
    assert agreements(votes).tolist() == (fired & (fired @ same)).sum(axis=0).tolist()
    assert np.array_equal(co_votes(votes).toarray(), fired.T.astype(int) @ fired)
    assert np.allclose(votes.counts(), fired @ (allowed / allowed.sum(axis=1, keepdims=True)))


@given(rule_votes(), st.integers(0, 12))
def test_chunks_add_up_to_the_whole(case, cut):
    votes, fired = case
    parts = votes[:cut], votes[cut:]
    whole, summed = tally(votes), tally(parts[0]) + tally(parts[1])
    assert all(np.array_equal(value, vars(summed)[name]) for name, value in vars(whole).items())

    distinct, counts, places = patterns(votes)
    assert len(distinct) == len(np.unique(fired, axis=0))
    assert np.array_equal(distinct[places].matrix.toarray(), fired)
    found = [patterns(part) for part in parts]
    merged, weights, _ = patterns(
        Votes.concatenate([part[0] for part in found]), np.concatenate([part[1] for part in found])
    )
    assert np.array_equal(merged.matrix.toarray(), distinct.matrix.toarray())
    assert np.array_equal(weights, counts)
    assert np.array_equal(co_votes(distinct, counts).toarray(), co_votes(votes).toarray())


def test_patterns_tell_confidences_apart():
    votes = as_votes([[1, 1], [0.5, 1], [1, 0.5], [0.5, 1]], polarities=[0, 1])
    _, counts, places = patterns(votes)
    assert counts[places].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize("cardinality", [2, 5])
def test_a_matrix_of_many_blocks_gives_exact_counts(cardinality):
    L = np.random.default_rng(0).integers(-1, cardinality, (20_011, 70))
    L[::3, 1:] = -1
    votes = as_votes(L)
    cells = (L[:, votes.outcomes.source] == votes.outcomes.label).astype(np.float32)

    assert np.array_equal(co_votes(votes).toarray(), cells.T @ cells)
    assert np.array_equal(votes.counts(), cells @ np.eye(cardinality)[votes.outcomes.label])
    assert np.array_equal(tally(votes).overlaps, (L >= 0)[(L >= 0).sum(axis=1) > 1].sum(axis=0))
    assert len(patterns(votes)[0]) == len(np.unique(L, axis=0))


def test_votes_from_pairs_need_neither_numba_nor_pandas():
    program = """
import sys, numpy as np
from freedive import votes as v
outcomes = v.Outcomes.plain(np.arange(2), np.arange(2), 2, 2)
votes = v.as_votes(v.Votes.from_pairs(np.array([0, 0]), np.array([0, 1]), 3, outcomes), 2)
votes.counts(), v.tally(votes), v.co_votes(votes), v.patterns(votes), v.agreements(votes)
assert not {"numba", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
