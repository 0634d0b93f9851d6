"""The result of a fit, whose labels are worked out chunk by chunk when they are asked for."""

import html
import json
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import add
from pathlib import Path
from typing import Any

import polars as pl

from freedive import report
from freedive.pipeline.chunks import Chunks
from freedive.pipeline.labelling import Labelling, table_of
from freedive.pipeline.output import FORMATS, check_format, write_tables
from freedive.storage import StrPath, atomic_folder, refuse_overwrite

MODEL, PAGE, FIGURES = "model.freedive", "report.html", "report.json"
NAMES = MODEL, PAGE, FIGURES, *(f"labels.{format}" for format in FORMATS)


def output_files(folder: StrPath) -> list[Path]:
    """Return the files that saving a run to a folder replaces."""
    return [Path(folder, name) for name in NAMES]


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
        schema: pl.Schema,
        inputs: list[Path],
        documents: int,
    ) -> None:
        self.model, self.fitted = labelling.classifier, fitted
        self._chunks, self._labelling, self._inputs = chunks, labelling, inputs
        self._schema = schema
        self._whole = len(labelling.sample_rows) == documents  # then no further pass is needed
        self._totals = report.Totals.of(fitted.sample) if self._whole else None

    @cached_property
    def labels(self) -> Any:
        """A row per document, in the corpus's own kind of frame; in Polars for files."""
        return self._chunks.table(self._labelling.table, self._schema)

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
        refuse_overwrite(output_files(folder), self._inputs)
        with atomic_folder(folder, NAMES) as scratch:
            with (scratch / f"labels.{format}").open("wb") as file:
                write_tables(self._tables(), file, format)
            self.model.save(scratch / MODEL)
            figures = json.dumps(self.report, indent=1, ensure_ascii=False, allow_nan=False)
            (scratch / FIGURES).write_text(figures + "\n", encoding="utf-8")
            (scratch / PAGE).write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return (
            f'<iframe title="Report" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'
        )

    def _tables(self) -> Iterator[pl.DataFrame]:
        if self._whole:
            yield table_of(self.fitted.sample)
            return
        total = None
        for table, totals in self._chunks.each(self._labelling.both, "Labelling"):
            total = totals if total is None else total + totals
            yield table
        self._totals = total
