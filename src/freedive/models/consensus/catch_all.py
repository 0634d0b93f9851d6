"""Find a rule that votes wherever no other rule does. That is a default class by another name."""

from dataclasses import replace

import numpy as np

from freedive.models.consensus.problem import Problem
from freedive.votes import Votes, outcome_counts


def find_catch_all(problem: Problem, share: float) -> int | None:
    """Return the outcome of a catch-all rule, or None if there is none or a default is given.

    Such a rule says one thing, on most of the rows. It is alone on at least `share` of those, and
    leaves as few without a vote. Its votes would otherwise teach that the other rules miss nothing.
    """
    votes, outcomes = problem.votes, problem.votes.outcomes
    if problem.default is not None or len(outcomes) < 2:
        return None
    counts, lengths = outcome_counts(votes), np.diff(votes.indptr)
    broadest = int(counts.argmax())
    alone = (votes.indices[votes.indptr[:-1][lengths == 1]] == broadest).sum()
    if (
        outcomes.negated[broadest]
        or (outcomes.source == outcomes.source[broadest]).sum() > 1
        or alone <= max(len(votes) / 2, share * (counts[broadest] + (lengths == 0).sum()))
    ):
        return None
    return broadest


def as_default(problem: Problem, outcome: int) -> Problem:
    """Take out a catch-all rule's votes, and make its class the default."""
    votes, outcomes = problem.votes, problem.votes.outcomes
    own = votes.indices == outcome
    indptr = np.r_[0, np.cumsum(~own)][votes.indptr].astype(votes.indptr.dtype)
    confidence = None if votes.confidence is None else votes.confidence[~own]
    others = Votes(indptr, votes.indices[~own], outcomes, confidence)
    return replace(problem, votes=others, default=int(outcomes.label[outcome]))
