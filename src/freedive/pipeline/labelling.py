"""The steps that read a chunk once the classes are known: sampling it, and scoring it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from freedive.classes import is_known
from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import Chunk
from freedive.pipeline.classifier import Classifier
from freedive.pipeline.known import Known, Meanings
from freedive.pipeline.output import Columns, label_table
from freedive.pipeline.sampling import Plan
from freedive.report import Picked, Scored, Totals, Voted
from freedive.rules import RuleSet
from freedive.votes import Outcomes

MAX_VALUE = 200  # characters of a column that the sample keeps, to group scores by


@dataclass(frozen=True, eq=False)
class Drawn:
    """A chunk's share of the sample."""

    rows: np.ndarray
    weights: np.ndarray
    documents: Voted
    embeddings: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Reading:
    """How to turn a chunk into Voted.

    `known` and `meanings` are of the gold labels and the truth, and `by` has
    the columns to group scores by.
    """

    rules: RuleSet
    outcomes: Outcomes
    known: tuple[Known, Known]
    meanings: tuple[Meanings, ...]
    cache: Cache
    by: tuple[str, ...]

    def read(self, chunk: Chunk, rows: np.ndarray | None = None) -> Voted:
        """Read all of a chunk's documents, or those at some positions in it."""
        places = chunk.rows if rows is None else chunk.first_row + rows
        chunk = chunk if rows is None else chunk.take(rows)
        found = [known.look_up(chunk) for known in self.known]
        gold, truth = (
            meanings.read(table["value"])
            for table, meanings in zip(found, self.meanings, strict=True)
        )
        picked = self.known[0].picked(found[0], places) * is_known(gold)
        others = pl.DataFrame(
            [
                column.str.head(MAX_VALUE) if column.dtype == pl.String else column
                for column in chunk.frame
                if column.name in self.by
                and not (column.dtype.is_nested() or column.dtype.is_object())
            ]
        )
        votes = self.rules.votes(chunk.ballots, self.outcomes)
        return Voted(chunk.ids, chunk.texts, others, votes, gold, picked, truth)

    def draw(self, plan: Plan, encoder: str | None, chunk: Chunk) -> Drawn:
        values = self.known[0].look_up(chunk)["value"]
        is_gold = is_known(self.meanings[0].read(values))
        rows, weights = plan.draw(chunk.first_row, chunk.ballots, is_gold)
        rows, weights = rows[kept := chunk.readable[rows]], weights[kept]
        # The whole chunk is embedded, so that the cache serves the next pass and the next run.
        embeddings = self.cache.embeddings(chunk.texts, encoder)[rows] if encoder else None
        return Drawn(chunk.first_row + rows, weights, self.read(chunk, rows), embeddings)


@dataclass(frozen=True, eq=False)
class Labelling:
    """Scores chunks. The sample's documents keep the out-of-fold probabilities of the fit."""

    reading: Reading
    classifier: Classifier
    sample_rows: np.ndarray
    sample_proba: np.ndarray
    columns: Columns
    schema: pl.Schema

    def score(self, chunk: Chunk) -> Scored:
        documents = self.reading.read(chunk)
        n_rows = len(documents.votes)
        start, stop = np.searchsorted(self.sample_rows, [chunk.first_row, chunk.first_row + n_rows])
        sampled = self.sample_rows[start:stop] - chunk.first_row
        proba = np.empty((n_rows, self.sample_proba.shape[1]))
        proba[sampled] = self.sample_proba[start:stop]
        if len(rest := np.delete(np.arange(n_rows), sampled)):
            cache = self.reading.cache
            proba[rest] = self.classifier.predict_proba(chunk, documents.votes, rest, cache)
        return scored(documents, self.classifier, proba)

    def table(self, chunk: Chunk) -> pl.DataFrame:
        return self._table(chunk, self.score(chunk))

    def table_alone(self, chunk: Chunk) -> tuple[pl.DataFrame, None]:
        return self.table(chunk), None

    def totals(self, chunk: Chunk) -> Totals:
        return Totals.of(self.score(chunk).take(chunk.readable))

    def both(self, chunk: Chunk) -> tuple[pl.DataFrame, Totals]:
        found = self.score(chunk)
        return self._table(chunk, found), Totals.of(found.take(chunk.readable))

    def _table(self, chunk: Chunk, found: Scored) -> pl.DataFrame:
        labels = found.proba, found.predicted, found.scheme, found.is_gold
        return self.columns.table(chunk, label_table(found.ids, found.votes, *labels), self.schema)


def scored(documents: Voted, classifier: Classifier, proba: np.ndarray) -> Scored:
    """Add the classifier's answers. Gold labels that it found not to be random count as chosen."""
    fields = vars(documents).copy()
    if classifier.model.gold_not_random_:
        fields["picked"] = documents.picked * (documents.picked != Picked.RANDOM)
    guessed, default = classifier.decide(proba), classifier.rules.default_class()
    return Scored(**fields, proba=proba, guessed=guessed, scheme=classifier.scheme, default=default)
