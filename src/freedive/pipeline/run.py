"""The result of a fit, whose labels are worked out chunk by chunk when they are asked for."""

import html
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce
from operator import add
from pathlib import Path
from typing import Any

import polars as pl

from freedive import report
from freedive.corpus import write_csv
from freedive.errors import InputError
from freedive.pipeline.chunks import Chunks
from freedive.pipeline.classifier import MODEL
from freedive.pipeline.documents import DocumentCounts
from freedive.pipeline.inputs import Names, find_columns
from freedive.pipeline.labelling import Labelling
from freedive.pipeline.output import FORMATS, check_format, write_tables
from freedive.report import Totals
from freedive.storage import StrPath, atomic_folder, refuse_overwrite

PAGE, FIGURES = "report.html", "report.json"
DOCUMENTS, ANSWERS, SHARES = "documents.csv", "answers.csv", "shares.csv"
NAMES = MODEL, PAGE, FIGURES, SHARES, *(f"labels.{format}" for format in FORMATS)


def output_files(folder: StrPath, split: bool, teacher: bool) -> list[Path]:
    """Return the files that saving a run to a folder replaces.

    An earlier run's `documents.csv` and `answers.csv` go too, but such files may be the user's own.
    """
    with suppress(OSError, ValueError, AttributeError):
        earlier = json.loads(Path(folder, FIGURES).read_bytes())
        split, teacher = (
            split or bool(earlier.get("split")),
            teacher or bool(earlier.get("teacher")),
        )
    return [Path(folder, name) for name in (*NAMES, *[DOCUMENTS] * split, *[ANSWERS] * teacher)]


class Run:
    """What `fit` returns. In a notebook it shows its report.

    Attributes
    ----------
    model : Classifier
        For `freedive.predict`.
    """

    def __init__(
        self,
        chunks: Chunks,
        labelling: Labelling,
        fitted: report.Fit,
        inputs: list[Path],
        documents: int,
    ) -> None:
        self.model, self.fitted = labelling.classifier, fitted
        self.sample_rows = labelling.sample_rows  # where the fit's sample lies in the corpus
        self._chunks, self._labelling, self._inputs = chunks, labelling, inputs
        is_whole = len(labelling.sample_rows) == documents  # then the report needs no further pass
        self._totals = report.Totals.of(fitted.sample, fitted.guarantee) if is_whole else None

    @cached_property
    def labels(self) -> Any:
        """A row per document, in the corpus's own kind of frame; in Polars for files."""
        return self._chunks.table(self._labelling.table, self._labelling.schema)

    @cached_property
    def documents(self) -> pl.DataFrame:
        """With `split`, each document's id, its `passages`, and how many have each class."""
        if not self.model.split:
            raise InputError("The documents were not split, so `labels` has a row for each.")
        for _ in self._tables(counts := self._counts()):
            pass
        return counts.table()

    @cached_property
    def report(self) -> dict[str, Any]:
        """The figures of `report.json`."""
        return report.summarize(self._counted(), self.fitted)

    @cached_property
    def answers(self) -> pl.DataFrame:
        """Each document that the teacher was asked about: its id, the `answer` and the `reply`."""
        return report.answer_table(self.fitted)

    def shares(self, by: Names = None, weight: str | None = None) -> pl.DataFrame:
        """Estimate each class's share, with a 95% interval if there are random gold labels.

        Parameters
        ----------
        by : str or sequence of str, optional
            Columns, for each of whose values the shares are given. `[]` is the whole corpus.
        weight : str, optional
            A numeric column, whose total the shares are of. Both default to those of the fit.

        Returns
        -------
        Polars frame
            The `by` columns, `class`, `documents` (those labelled so), `share`, `low` and `high`.
        """
        chunks, own = self._chunks, self._labelling.reading
        by = own.by if by is None else find_columns(by, chunks.layout)
        weight = own.weight if weight is None else find_columns(weight, chunks.layout)[0]
        if weight == own.weight and by in (own.by, ()):
            sums = self._counted().shares
            return (sums.checked() if by else sums.by(pl.DataFrame())).table(self.fitted)
        chunks = chunks.voted(chunks.poll.rules, [*chunks.asked, *by, *filter(None, [weight])])
        labelling = replace(self._labelling, reading=replace(own, by=by, weight=weight))
        return reduce(add, chunks.each(labelling.shares, "Counting")).checked().table(self.fitted)

    def html(self) -> str:
        """Return the page of `report.html`, which quotes a sample of the documents."""
        return report.render(self.report, self.fitted)

    def save(self, folder: StrPath, format: str = "csv") -> None:
        """Write the tables, the model and the report. A failure leaves earlier output whole."""
        check_format(format)
        files = output_files(folder, bool(self.model.split), self.fitted.asked is not None)
        refuse_overwrite(files, self._inputs)
        with atomic_folder(folder, (file.name for file in files)) as scratch:
            counts = self._counts() if self.model.split else None
            with (scratch / f"labels.{format}").open("wb") as file:
                write_tables(self._tables(counts), file, format)
            tables = {SHARES: self._counted().shares.table(self.fitted)}
            tables |= {DOCUMENTS: counts.table()} if counts else {}
            tables |= {ANSWERS: self.answers} if self.fitted.asked else {}
            for name, table in tables.items():
                with (scratch / name).open("wb") as file:
                    write_csv(table, file)
            self.model.save(scratch / MODEL)
            figures = json.dumps(self.report, indent=1, ensure_ascii=False, allow_nan=False)
            (scratch / FIGURES).write_text(figures + "\n", encoding="utf-8")
            (scratch / PAGE).write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return (
            f'<iframe title="Report" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'
        )

    def _tables(self, counts: DocumentCounts | None) -> Iterator[pl.DataFrame]:
        """Yield the labels. The same pass adds up the totals, if those are still needed."""
        step = self._labelling.both if self._totals is None else self._labelling.table_alone
        total = self._totals
        for table, totals in self._chunks.each(step, "Labelling"):
            if totals is not None:
                total = totals if total is None else total + totals
            if counts:
                counts.add(table)
            yield table
        self._totals = total

    def _counted(self) -> "Totals":
        if self._totals is None:
            self._totals = reduce(add, self._chunks.each(self._labelling.totals, "Scoring"))
        return self._totals

    def _counts(self) -> DocumentCounts:
        ids = self._chunks.layout.keys[:-1]
        return DocumentCounts(ids, self.model.rules.classes, self.model.scheme)
