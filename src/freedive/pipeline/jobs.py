"""`label` and `predict`."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import Chunk, Chunks
from freedive.pipeline.classifier import Classifier
from freedive.pipeline.fitting import fit
from freedive.pipeline.output import check_format, label_schema, label_table, write_tables
from freedive.pipeline.run import MODEL, Run
from freedive.pipeline.sources import open_chunks
from freedive.storage import StrPath, atomic_file, refuse_overwrite


def label(
    corpus: Any, rules: Any, output: StrPath | None = None, *, format: str = "csv", **options: Any
) -> Any:
    """Label every document, and return the labels in the corpus's own kind of frame.

    With `output`, also write the labels, the model and the report to that folder. `options` are
    those of `fit`. For files, the result is a Polars frame.
    """
    if output is None:
        return fit(corpus, rules, **options).labels
    return write_labels(corpus, rules, output, format=format, **options).labels


def write_labels(
    corpus: Any, rules: Any, output: StrPath, *, format: str = "csv", **options: Any
) -> Run:
    """Do what `freedive label` does, without ever holding all the labels in memory."""
    check_format(format)
    run = fit(corpus, rules, output=output, **options)
    run.save(output, format)
    return run


def predict(
    model: Classifier | Run | StrPath, corpus: Any, output: StrPath | None = None, **options: Any
) -> Any:
    """Label new documents with a classifier, and return the same columns as `label`.

    Parameters
    ----------
    model : Classifier, Run, or the path of a `model.freedive`
    corpus : as for `fit`
    output : path, optional
        A CSV or Parquet file to write too.
    **options
        `text`, `id`, `columns`, `encoding`, `sheet`, `scheduler` and `cache`, as for `fit`;
        `rules`, for a model made with Python rules; `encoder`, if the model's encoder has moved.
    """
    chunks, step, schema = _prepare(model, corpus, output, **options)
    if output is not None:
        _write(chunks, step, output)
    return chunks.table(step, schema)


def write_predictions(
    model: Classifier | Run | StrPath, corpus: Any, output: StrPath | None = None, **options: Any
) -> None:
    """Do what `freedive predict` does: stream to a file, or else to standard output."""
    chunks, step, _ = _prepare(model, corpus, output, **options)
    _write(chunks, step, output)


def _prepare(
    model: Classifier | Run | StrPath,
    corpus: Any,
    output: StrPath | None,
    *,
    rules: Any = None,
    encoder: str | None = None,
    text: str | None = None,
    id: str | None = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | Sequence[str] | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> tuple[Chunks, Callable[[Chunk], pl.DataFrame], pl.Schema]:
    files = []
    if isinstance(model, Run):
        model = model.model
    elif not isinstance(model, Classifier):
        files = [Path(model, MODEL) if Path(model).is_dir() else Path(model)]
        model = Classifier.load(files[0])
    model = model.ready(rules, encoder, files[0] if files else "the model")
    reading = {"text": text, "id": id, "columns": columns, "encoding": encoding, "sheet": sheet}
    chunks = open_chunks(corpus, scheduler, **reading, usual_text=model.text, usual_id=model.id)
    if output is not None:
        refuse_overwrite([output], [*files, *chunks.files, *model.rules.files])
    schema = label_schema(chunks.layout.id_columns, model.rules.classes)
    chunks.vote(model.rules, [], model.text)
    return chunks, partial(_predict, model, Cache(cache)), schema


def _predict(model: Classifier, cache: Cache, chunk: Chunk) -> pl.DataFrame:
    votes = model.rules.votes(chunk.ballots)
    proba = model.predict_proba(chunk, votes, np.arange(len(votes)), cache)
    return label_table(chunk.ids, votes, proba, model.decide(proba))


def _write(chunks: Chunks, step: Callable[[Chunk], pl.DataFrame], output: StrPath | None) -> None:
    tables = chunks.each(step, "Labelling")
    if output is None:
        write_tables(tables, sys.stdout.buffer, "csv")
        return
    format = "parquet" if Path(output).suffix.lower() == ".parquet" else "csv"
    with atomic_file(output) as scratch, scratch.open("wb") as file:
        write_tables(tables, file, format)
