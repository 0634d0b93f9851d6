from numpy.testing import assert_allclose

from freedive.labeling import LFAnalysis
from freedive.synthetic.synthetic_data import generate_simple_label_matrix


def test_votes_follow_their_tables():
    P, Y, L = generate_simple_label_matrix(50_000, 4, 3, abstain_multiplier=2, seed=0)
    assert_allclose(LFAnalysis(L).lf_empirical_probs(Y, 3), P, atol=0.02)
