"""What `LabelModel` believes of each vote before it matches the moments: P(class | outcome).

Both functions return an array of shape (outcomes, classes).
"""

import numpy as np

from freedive.models.settings import Settings
from freedive.models.sources import weigh_sources
from freedive.models.sources.sample import Sample, softmax
from freedive.votes import Outcomes, Votes

FLOOR = 0.01  # a vote never cuts a class to less than this share of its balance
# As in the moments, only rows with two votes judge a source. No text will correct the result, so
# the votes get more say in it than they have in `ConsensusModel`.
SETTINGS = Settings(lone_vote=0.001, prior_votes=1, rule_trust=0.8, worker_trust=0.8)
CELLS = 2**17  # of a large input that the belief rests on; the moments read all of it


def estimated(votes: Votes, balance: np.ndarray, balance_known: bool) -> np.ndarray:
    """Take the belief from a Dawid-Skene fit, which holds up better on dependent sources.

    That fit also weighs the sources' silence and finds the class balance. `LabelModel` has no term
    for either, so each vote carries its share of them.
    """
    sample = Sample.draw(votes, None, CELLS)
    weighing = weigh_sources(sample, None, SETTINGS)
    baseline = weighing.silence + (0 if balance_known else weighing.prior)
    share = (sample.votes.covered @ sample.weights) / max(sample.counts.sum(), 1)
    belief = softmax(weighing.evidence + (share * baseline + np.log(balance))[:, None]).T
    return np.ascontiguousarray(belief)


def stated(outcomes: Outcomes, precision: np.ndarray, balance: np.ndarray) -> np.ndarray:
    """Take the belief from each source's `precision`.

    A precision of 0.7 would make a vote for a class with 90% of the rows count against that class.
    So it is raised until the vote removes as much of the doubt as it would among equal classes.
    """
    size, right = outcomes.cardinality, precision[outcomes.source]
    chance, lift = outcomes.classes @ balance, (right * size - 1) / (size - 1)
    right = np.where(lift > 0, np.maximum(right, chance + lift * (1 - chance)), right)
    ratios = right / chance, (1 - right) / np.maximum(1 - chance, 1e-300)
    table = np.where(outcomes.allowed, *(np.maximum(ratio, FLOOR)[:, None] for ratio in ratios))
    table *= balance
    return table
