"""The steps that read a chunk once the classes are known: sampling it, and scoring it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from freedive.classes import is_known
from freedive.labeling.rules import RuleSet
from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import Chunk
from freedive.pipeline.classifier import Classifier
from freedive.pipeline.known import Known, apply_codes
from freedive.pipeline.output import label_table
from freedive.pipeline.sampling import Plan
from freedive.report import Picked, Scored, Tally
from freedive.votes import Outcomes, Votes

MAX_VALUE = 200  # characters of a column that the sample keeps, to group scores by


@dataclass(frozen=True, eq=False)
class Documents:
    """Some documents with their votes and known labels. See `Scored` for the fields."""

    ids: pl.DataFrame
    texts: pl.Series
    columns: pl.DataFrame
    votes: Votes
    gold: np.ndarray
    picked: np.ndarray
    truth: np.ndarray

    @property
    def is_gold(self) -> np.ndarray:
        return is_known(self.gold)

    def scored(self, classifier: Classifier, proba: np.ndarray) -> Scored:
        guessed, default = classifier.decide(proba), classifier.rules.default_class()
        fields = vars(self)
        if classifier.model.gold_not_random_:
            fields = fields | {"picked": self.picked * (self.picked != Picked.RANDOM)}
        return Scored(**fields, proba=proba, guessed=guessed, default=default)

    @classmethod
    def concatenate(cls, parts: "list[Documents]") -> Self:
        def field(name: str) -> list:
            return [getattr(part, name) for part in parts]

        columns = pl.concat(field("columns"), how="vertical_relaxed")
        frames = pl.concat(field("ids")), pl.concat(field("texts")), columns
        labels = (np.concatenate(field(name)) for name in ("gold", "picked", "truth"))
        return cls(*frames, Votes.concatenate(field("votes")), *labels)


@dataclass(frozen=True, eq=False)
class Drawn:
    """A chunk's share of the sample."""

    rows: np.ndarray
    weights: np.ndarray
    documents: Documents
    embeddings: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Reading:
    """How to turn a chunk into `Documents`.

    `codes` maps gold and truth values to labels, and `by` has the columns to group scores by.
    """

    rules: RuleSet
    outcomes: Outcomes
    known: tuple[Known, Known]
    codes: tuple[dict[str, np.ndarray], ...]
    label_shape: tuple[int, ...]
    cache: Cache
    by: tuple[str, ...]

    def read(self, chunk: Chunk, rows: np.ndarray | None = None) -> Documents:
        """Read all of a chunk's documents, or those at some positions in it."""
        places = chunk.rows if rows is None else chunk.first_row + rows
        chunk = chunk if rows is None else chunk.take(rows)
        found = [known.look_up(chunk) for known in self.known]
        gold, truth = (
            apply_codes(table["value"], codes, self.label_shape)
            for table, codes in zip(found, self.codes, strict=True)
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
        return Documents(chunk.ids, chunk.texts, others, votes, gold, picked, truth)

    def draw(self, plan: Plan, encoder: str | None, chunk: Chunk) -> Drawn:
        values = self.known[0].look_up(chunk)["value"]
        is_gold = is_known(apply_codes(values, self.codes[0], self.label_shape))
        rows, weights = plan.draw(chunk.first_row, chunk.ballots, is_gold)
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
        return documents.scored(self.classifier, proba)

    def table(self, chunk: Chunk) -> pl.DataFrame:
        return table_of(self.score(chunk))

    def tally(self, chunk: Chunk) -> Tally:
        return Tally.of(self.score(chunk))

    def both(self, chunk: Chunk) -> tuple[pl.DataFrame, Tally]:
        scored = self.score(chunk)
        return table_of(scored), Tally.of(scored)


def table_of(scored: Scored) -> pl.DataFrame:
    is_gold = is_known(scored.gold)
    return label_table(scored.ids, scored.votes, scored.proba, scored.predicted, is_gold)
