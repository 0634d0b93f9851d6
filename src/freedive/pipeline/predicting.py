"""`predict`: label new documents with a saved classifier."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import Chunk
from freedive.pipeline.classifier import MODEL, TYPES, Classifier
from freedive.pipeline.inputs import AnyEncoder, AnyFrame, Files, Names, Rules, open_chunks
from freedive.pipeline.output import Columns, label_table, write_tables
from freedive.pipeline.run import Run
from freedive.storage import StrPath, atomic_file, refuse_overwrite


def predict(
    model: Classifier | Run | StrPath,
    corpus: Files | AnyFrame,
    output: StrPath | None = None,
    *,
    rules: Rules = None,
    text: str | None = None,
    id: Names = None,
    columns: Names = None,
    encoding: str | None = None,
    sheet: Names = None,
    split: str | None = None,
    keep: Names = None,
    encoder: AnyEncoder = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> AnyFrame | pl.DataFrame:
    """Label new documents with a classifier. The other options are those of `fit`.

    Parameters
    ----------
    model : Classifier, Run, or the path of a `model.freedive`
    corpus : as for `fit`
    output : path, optional
        A CSV or Parquet file to write too.
    split : str, optional
        By default, the passages that the model was fitted on.
    rules : as for `fit`, optional
        The Python rules that the model was made with.
    encoder : as for `fit`, optional
        Where the model's encoder is now, if it has moved or was an object.

    Returns
    -------
    frame
        The same columns as `label` gives.

    Examples
    --------
    >>> import polars as pl
    >>> from freedive import KeywordRule, fit
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> rules = [KeywordRule("win", "spam", ["win"]), KeywordRule("see", "ham", ["see"])]
    >>> run = fit(pl.DataFrame({"text": texts}), rules, cache=False)
    >>> predict(run, pl.DataFrame({"text": ["a cash prize"]}))["label"].to_list()
    ['spam']
    """
    job = Prediction(locals())
    if output is not None:
        job.write()
    return job.table()


class Prediction:
    """A classifier and a corpus, checked against each other. It takes `predict`'s arguments."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        model, self._output, files = arguments["model"], arguments["output"], []
        if isinstance(model, Run):
            model = model.model
        elif not isinstance(model, Classifier):
            files = [Path(model, MODEL) if Path(model).is_dir() else Path(model)]
            model = Classifier.load(files[0])
        model = model.ready(
            arguments["rules"], arguments["encoder"], files[0] if files else "the model"
        )
        chunks = open_chunks(
            arguments, arguments["split"] or model.split, usual_text=model.text, usual_id=model.id
        )
        if self._output is not None:
            refuse_overwrite([self._output], [*files, *chunks.files, *model.rules.files])
        columns = Columns.of(chunks, arguments["keep"])
        self._schema = columns.schema(model.rules.classes, model.guarantee is not None)
        types = {name: TYPES[kind] for name, kind in model.types.items()}
        self._chunks = chunks.voted(model.rules, columns.needed, model.text, types)
        self._chunks.overlaps = model.encoder is None
        self._step = partial(_predict, model, Cache(arguments["cache"]), columns, self._schema)

    @property
    def notes(self) -> list[str]:
        """What the user should be told about the reading."""
        return self._chunks.notes

    def table(self) -> Any:
        """Return the labels, in the corpus's own kind of frame."""
        return self._chunks.table(self._step, self._schema)

    def write(self) -> None:
        """Stream the labels to the output file, or else to standard output."""
        tables: Iterator[pl.DataFrame] = self._chunks.each(self._step, "Labelling")
        if self._output is None:
            write_tables(tables, sys.stdout.buffer, "csv")
            return
        format = "parquet" if Path(self._output).suffix.lower() == ".parquet" else "csv"
        with atomic_file(self._output) as scratch, scratch.open("wb") as file:
            write_tables(tables, file, format)


def _predict(
    model: Classifier, cache: Cache, columns: Columns, schema: pl.Schema, chunk: Chunk
) -> pl.DataFrame:
    votes = model.rules.votes(chunk.ballots)
    proba = model.score(votes, chunk.texts, cache)
    labels = label_table(
        chunk.ids, votes, proba, model.decide(proba), model.scheme, model.guarantee
    )
    return columns.table(chunk, labels, schema)
