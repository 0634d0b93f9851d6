"""A corpus, or a sample of a large one, held in memory as one chunk so that a refit is quick."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from freedive.pipeline.chunks import Chunk, Chunks, T
from freedive.pipeline.known import Known
from freedive.pipeline.sampling import Plan
from freedive.pipeline.survey import take_survey
from freedive.rules import Ballots, Documents, RuleSet


class HeldChunks(Chunks):
    """A uniform sample with every column, and all the documents that have a known label.

    Attributes
    ----------
    chunk : Chunk
    total : int
        The documents in the whole corpus.
    """

    def __init__(self, source: Chunks, known: tuple[Known, Known], seed: int) -> None:
        columns = [*source.layout.columns, *(labels.column for labels in known if labels.column)]
        self._source = source = source.voted(RuleSet([]), columns)
        self.layout, self.files, self.poll = source.layout, source.files, source.poll
        survey = take_survey(source, *known)
        # By the whole texts' size, since all of each is kept.
        plan = Plan.of(replace(survey, size=survey.whole_size // 2), 1, seed)
        step = partial(_draw, plan, known)
        frame = pl.concat(source.each(step, "Reading the texts"), how="diagonal_relaxed").rechunk()
        self.total, self._kept = survey.documents, dict[Any, Any]()
        self.chunk = Chunk(self.layout, 0, frame, self.poll.cast(frame, 0))
        self._earlier: tuple[RuleSet, Ballots] | None = None

    @property
    def notes(self) -> list[str]:
        return self._source.notes

    @property
    def documents(self) -> Documents:
        """The documents, for trying a rule on."""
        return replace(self.poll.documents(self.chunk.frame, 0), kept=self._kept)

    def types(self, columns: list[str], typed: bool) -> dict[str, Any]:
        return self._source.types(columns, typed)

    def _start(self, columns: list[str]) -> None:
        ballots = self.poll.cast(self.chunk.frame, 0, self._earlier, self._kept)
        self.chunk, self._earlier = replace(self.chunk, ballots=ballots), (self.poll.rules, ballots)

    def each(self, step: Callable[[Chunk], T], doing: str) -> Iterator[T]:
        yield step(self.chunk)

    def table(self, step: Callable[[Chunk], pl.DataFrame], schema: pl.Schema) -> Any:
        return step(self.chunk)


def _draw(plan: Plan, known: tuple[Known, Known], chunk: Chunk) -> pl.DataFrame:
    listed = [labels.look_up(chunk)["entry"].is_not_null().to_numpy() for labels in known]
    kept = np.any(listed, axis=0)
    kept[plan.draw(chunk.first_row, chunk.ballots, np.zeros_like(kept))[0]] = True
    return chunk.take(np.flatnonzero(kept & chunk.readable)).frame
