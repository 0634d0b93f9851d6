"""The steps that read a chunk once the classes are known: sampling it, and scoring it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from freedive.classes import is_known
from freedive.errors import RowError
from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import Chunk
from freedive.pipeline.classifier import Classifier
from freedive.pipeline.known import Known, Meanings
from freedive.pipeline.output import Columns, label_table
from freedive.pipeline.sampling import Plan
from freedive.report import GroupSums, Picked, Scored, Totals, Voted
from freedive.rules import RuleSet
from freedive.rules.cells import as_number
from freedive.votes import Outcomes

MAX_VALUE = 200  # characters of a column that the sample keeps, to group scores by


@dataclass(frozen=True, eq=False)
class Drawn:
    """A chunk's share of the sample."""

    rows: np.ndarray
    weights: np.ndarray
    documents: Voted


@dataclass(frozen=True, eq=False)
class Reading:
    """How to turn a chunk into Voted.

    `known` and `meanings` are of the gold labels and the truth, and `by` has
    the columns to group scores and shares by, and `weight` the one that shares are weighted by.
    """

    rules: RuleSet
    outcomes: Outcomes
    known: tuple[Known, Known]
    meanings: tuple[Meanings, ...]
    cache: Cache
    by: tuple[str, ...]
    weight: str | None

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
                for column in chunk.frame.select(self.by)
                if not (column.dtype.is_nested() or column.dtype.is_object())
            ]
        )
        votes = self.rules.votes(chunk.ballots, self.outcomes)
        return Voted(
            chunk.ids, chunk.texts, others, votes, gold, picked, truth, self._amounts(chunk, places)
        )

    def draw(self, plan: Plan, chunk: Chunk) -> Drawn:
        values = self.known[0].look_up(chunk)["value"]
        is_gold = is_known(self.meanings[0].read(values))
        rows, weights = plan.draw(chunk.first_row, chunk.ballots, is_gold)
        rows, weights = rows[kept := chunk.readable[rows]], weights[kept]
        return Drawn(chunk.first_row + rows, weights, self.read(chunk, rows))

    def _amounts(self, chunk: Chunk, places: np.ndarray) -> np.ndarray:
        """Return the `weight` column's numbers. An empty cell counts for nothing."""
        if self.weight is None:
            return np.ones(chunk.frame.height)
        try:
            amounts = as_number(chunk.frame[self.weight]).fill_nan(0).fill_null(0).to_numpy()
            if len(odd := np.flatnonzero(~(np.isfinite(amounts) & (amounts >= 0)))):
                raise RowError(int(odd[0]), f"it is {amounts[odd[0]]:g}, and must be 0 or more.")
        except RowError as error:
            raise RowError(int(places[error.row]), f"The weight: {error.problem}") from error
        return amounts


@dataclass(frozen=True, eq=False)
class Labelling:
    """Scores chunks. The sample's documents keep the out-of-fold probabilities of the fit.

    `sample_answers` are a teacher's. `sample_shifts` turn sums of the probabilities into those of
    the cross-validation's fits, if there are random gold labels.
    """

    reading: Reading
    classifier: Classifier
    sample_rows: np.ndarray
    sample_proba: np.ndarray
    sample_answers: np.ndarray | None
    sample_shifts: np.ndarray | None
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
            proba[rest] = self.classifier.score(
                documents.votes[rest], chunk.texts.gather(rest), cache
            )
        answers = steady = None
        if self.sample_answers is not None:
            answers = np.full_like(documents.gold, -1)
            answers[sampled] = self.sample_answers[start:stop]
        if self.sample_shifts is not None:
            steady = proba.copy()
            steady[sampled] += self.sample_shifts[start:stop]
        return scored(documents, self.classifier, proba, answers, steady)

    def table(self, chunk: Chunk) -> pl.DataFrame:
        return self._table(chunk, self.score(chunk))

    def table_alone(self, chunk: Chunk) -> tuple[pl.DataFrame, None]:
        return self.table(chunk), None

    def totals(self, chunk: Chunk) -> Totals:
        return Totals.of(self.score(chunk).take(chunk.readable), self.classifier.guarantee)

    def shares(self, chunk: Chunk) -> GroupSums:
        return GroupSums.of(self.score(chunk).take(chunk.readable))

    def both(self, chunk: Chunk) -> tuple[pl.DataFrame, Totals]:
        found = self.score(chunk)
        return self._table(chunk, found), Totals.of(
            found.take(chunk.readable), self.classifier.guarantee
        )

    def _table(self, chunk: Chunk, found: Scored) -> pl.DataFrame:
        labels = found.proba, found.predicted, found.scheme, self.classifier.guarantee
        table = label_table(found.ids, found.votes, *labels, found.is_gold, found.is_taught)
        return self.columns.table(chunk, table, self.schema)


def scored(
    documents: Voted,
    classifier: Classifier,
    proba: np.ndarray,
    answers: np.ndarray | None,
    steady: np.ndarray | None,
) -> Scored:
    """Add the classifier's guesses. Gold labels that it found not to be random count as chosen."""
    fields = vars(documents).copy()
    if classifier.model.gold_not_random_:
        fields["picked"] = documents.picked * (documents.picked != Picked.RANDOM)
    guessed, default = classifier.decide(proba), classifier.rules.default_class()
    return Scored(
        **fields,
        proba=proba,
        guessed=guessed,
        scheme=classifier.scheme,
        default=default,
        answers=answers,
        steady=steady,
    )
