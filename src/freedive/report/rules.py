"""Figures about each rule, and about pairs of rules."""

from collections import defaultdict

import numpy as np
import scipy.sparse as sp

from freedive.report.evidence import doubts
from freedive.report.scored import Fit
from freedive.report.scores import interval
from freedive.report.teaching import rule_agreement
from freedive.report.totals import Marks, Totals
from freedive.report.wording import Figures, plain, ratio
from freedive.votes import Votes, co_votes

MAX_CONFLICTS = 200  # pairs of rules


def rule_figures(totals: Totals, marks: Marks, distinct: float, fit: Fit) -> list[Figures]:
    """Describe each rule, and measure it by `marks`. `distinct` is as for `scores`.

    Coverage, overlap and conflict are shares of all the documents.
    """
    sample = fit.sample
    votes, names, outcomes = totals.votes, fit.rules.names, sample.votes.outcomes
    said = defaultdict(list)
    for source, label, negated in zip(
        outcomes.source, outcomes.label, outcomes.negated, strict=True
    ):
        said[source].append("not " * int(negated) + fit.rules.classes[label])
    precision, copies = fit.model.precision_, fit.model.copies_
    once = sample.is_first[sample.votes.rows]
    doubted, sampled = sample.per_rule(once & doubts(fit)), sample.per_rule(once)
    agreed, answered = rule_agreement(fit)
    originals: dict[int, int] = {}
    rules = []
    for j, name in enumerate(names):
        fired, (right, judged) = int(votes.votes[j]), marks.rules[:, j]
        original = originals.setdefault(copies[j], j) if fired else j
        doubt = interval(doubted[j], sampled[j])
        measured = interval(distinct * right, distinct * judged)
        cleared = measured is not None and measured[0] > 0.5
        rules.append(
            {
                "name": name,
                "labels": said[j],
                "documents": fired,
                "coverage": ratio(fired, votes.rows),
                "overlap": ratio(votes.overlaps[j], votes.rows),
                "conflict": ratio(votes.conflicts[j], votes.rows),
                "overruled": ratio(fired - totals.upheld[j], fired),
                "estimated_precision": plain(precision[j]) if fired else None,
                "precision": ratio(right, judged),
                "precision_interval": measured,
                "precision_documents": int(judged),
                "teacher_agreement": ratio(agreed[j], answered[j]),
                "teacher_documents": int(answered[j]),
                "dead": not fired,
                "copy_of": None if original == j else names[original],
                "contradicted": bool(doubt and doubt[0] > 0.5 and not cleared),
            }
        )
    return rules


def conflict_figures(fit: Fit) -> list[Figures]:
    """List the pairs of rules that conflict on the most documents, as the sample tells."""
    sample, names = fit.sample, fit.rules.names
    rows, outcomes = sample.conflicted, sample.votes.outcomes
    pairs = sp.triu(co_votes(sample.votes[rows], fit.weights[rows]), 1, "coo")
    two_a_row = np.arange(0, 2 * pairs.nnz + 1, 2), np.column_stack(pairs.coords).ravel()
    kept = sample.scheme.opposed(Votes(*two_a_row, outcomes))[::2]
    cells = outcomes.source[pairs.row[kept]], outcomes.source[pairs.col[kept]]
    pairs = sp.csr_array((pairs.data[kept], cells), (len(names),) * 2).tocoo()
    return [
        {"rules": [names[pairs.row[i]], names[pairs.col[i]]], "documents": round(pairs.data[i])}
        for i in np.argsort(-pairs.data, kind="stable")[:MAX_CONFLICTS]
    ]
