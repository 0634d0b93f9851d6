"""How much the review list and the suggestions help, with true labels standing in for the person.

    python benchmarks/loop.py [--draws N] [NAME ...]

review    The first 100 documents of the review list get gold labels, or else 100 or 200 drawn at
          random. All three are scored on the same rows: those that got a gold label in none.
suggest   Each of the top 10 suggested rules is accepted if more than 5 of 10 random matches are
          right. Every row is scored.

A score is accuracy, or F1 of class 1 for sms and spouse, as the mean of the draws.
"""

import argparse
from itertools import islice

import numpy as np
import polars as pl
from harness import DATA
from quality_extra import public

from freedive import report
from freedive.analysis import metric_score
from freedive.features import vectorize
from freedive.models import ConsensusModel
from freedive.models.schemes import OneLabel
from freedive.report.keywords import matches, propose
from freedive.votes import as_votes

COLUMNS = "rules alone", "100 random", "200 random", "100 listed", "suggested", "accepted"
LABELS, TOP, SAMPLED = 100, 10, 10


class Loop:
    """One data set, and the steps that a person would take on it."""

    def __init__(self, case):
        self.case, self.texts = case, pl.Series(case.texts)
        self.vectors = vectorize(self.texts)
        self.proba, self.model = self.fit(case.votes)

    def fit(self, votes, rows=None, random=None):
        """Fit with gold labels on `rows`, of which those in `random` were drawn at random."""
        known = {}
        if rows is not None:
            every = np.arange(len(votes))
            gold = np.where(np.isin(every, rows), self.case.truth, -1)
            known = {"gold": gold, "gold_random": np.isin(every, random), "gold_hard": gold >= 0}
        model = ConsensusModel(self.case.cardinality)
        return model.fit_predict_proba(votes, self.vectors, **known), model

    def score(self, proba, without=()):
        truth, labels = (
            np.delete(x, list(without)) for x in (self.case.truth, proba.argmax(axis=1))
        )
        return 100 * metric_score(truth, labels, metric="f1" if self.case.f1 else "accuracy")

    def fitted(self, draw):
        """Return what `label` would report on. Other ids give another random draw."""
        size = len(self.texts)
        unknown = np.full(size, -1)
        sample = report.Scored(
            pl.DataFrame({"id": [f"{draw}-{row}" for row in range(size)]}),
            self.texts,
            pl.DataFrame(),
            as_votes(self.case.votes, self.case.cardinality),
            unknown,
            np.zeros(size, int),
            unknown,
            np.ones(size),
            self.proba,
            self.proba.argmax(axis=1),
            OneLabel(),
        )
        return report.Fit(None, self.model, sample, np.ones(size))

    def review(self, draw):
        listed = report.pick(self.fitted(draw))
        rows = listed.rows[:LABELS]
        chance = np.random.default_rng(draw).permutation(len(self.texts))[: 2 * LABELS]
        golds = (chance[:LABELS],) * 2, (chance,) * 2, (rows, rows[listed.random[:LABELS]])
        # Leaving out each arm's own gold rows only would reward a list for taking the hard ones.
        return [self.score(self.fit(self.case.votes, *gold)[0], [*rows, *chance]) for gold in golds]

    def suggest(self, draw):
        columns, rng = [], np.random.default_rng(draw)
        for rule in islice(propose(self.fitted(draw), range(self.case.cardinality), []), TOP):
            fired = matches(self.texts, list(rule.keywords)).sum(axis=1) > 0
            if (rng.permutation(self.case.truth[fired])[:SAMPLED] == rule.label).mean() > 0.5:
                columns.append(np.where(fired, rule.label, -1))
        return [self.score(self.fit(np.column_stack([self.case.votes, *columns]))[0]), len(columns)]


def main():
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    print(f"{'':16}" + "".join(f"{column:>13}" for column in COLUMNS))
    table = []
    for name in args.names or sorted(path.stem for path in (DATA / "texts").glob("*.parquet")):
        loop = Loop(public(name))
        draws = [[*loop.review(draw), *loop.suggest(draw)] for draw in range(args.draws)]
        table.append([loop.score(loop.proba), *np.mean(draws, axis=0)])
        print(f"{name:16}" + "".join(f"{score:13.1f}" for score in table[-1]), flush=True)
    print(f"{'mean':16}" + "".join(f"{score:13.1f}" for score in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
