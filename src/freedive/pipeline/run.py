"""The result of a fit, whose labels are worked out chunk by chunk when they are asked for."""

import html
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from operator import add
from pathlib import Path
from typing import Any

import polars as pl

from freedive import report
from freedive.corpus import write_csv
from freedive.errors import InputError
from freedive.pipeline.chunks import Chunks
from freedive.pipeline.documents import DocumentCounts
from freedive.pipeline.labelling import Labelling
from freedive.pipeline.output import FORMATS, check_format, write_tables
from freedive.storage import StrPath, atomic_folder, refuse_overwrite

MODEL, PAGE, FIGURES = "model.freedive", "report.html", "report.json"
DOCUMENTS = "documents.csv"
NAMES = MODEL, PAGE, FIGURES, *(f"labels.{format}" for format in FORMATS)


def output_files(folder: StrPath, split: bool) -> list[Path]:
    """Return the files that saving a run to a folder replaces.

    An earlier run's `documents.csv` goes too, but a file of that name may be the user's own.
    """
    with suppress(OSError, ValueError, AttributeError):
        split = split or json.loads(Path(folder, FIGURES).read_bytes()).get("split")
    return [Path(folder, name) for name in (*NAMES, *[DOCUMENTS] * bool(split))]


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
        self._chunks, self._labelling, self._inputs = chunks, labelling, inputs
        is_whole = len(labelling.sample_rows) == documents  # then the report needs no further pass
        self._totals = report.Totals.of(fitted.sample) if is_whole else None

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
        if self._totals is None:
            self._totals = reduce(add, self._chunks.each(self._labelling.totals, "Scoring"))
        return report.summarize(self._totals, self.fitted)

    def html(self) -> str:
        """Return the page of `report.html`, which quotes a sample of the documents."""
        return report.render(self.report, self.fitted)

    def save(self, folder: StrPath, format: str = "csv") -> None:
        """Write the labels, the model and the report. A failure leaves earlier output whole."""
        check_format(format)
        files = output_files(folder, bool(self.model.split))
        refuse_overwrite(files, self._inputs)
        with atomic_folder(folder, (file.name for file in files)) as scratch:
            counts = self._counts() if self.model.split else None
            with (scratch / f"labels.{format}").open("wb") as file:
                write_tables(self._tables(counts), file, format)
            if counts:
                with (scratch / DOCUMENTS).open("wb") as file:
                    write_csv(counts.table(), file)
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

    def _counts(self) -> DocumentCounts:
        ids = self._chunks.layout.keys[:-1]
        return DocumentCounts(ids, self.model.rules.classes, self.model.scheme)
