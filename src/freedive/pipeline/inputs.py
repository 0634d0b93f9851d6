"""What the main job takes, and where a corpus's chunks are worked on."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Protocol, TypeAlias, TypeVar

import polars as pl

from freedive.corpus import CorpusDriver, find_column, open_corpus
from freedive.corpus.passages import check_split
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError
from freedive.features.encoder import Encodes
from freedive.pipeline.chunks import Chunks, Layout
from freedive.pipeline.cluster import ClusterChunks
from freedive.pipeline.local import LocalChunks
from freedive.rules import LabelingFunction, Rule, RuleSet
from freedive.storage import StrPath
from freedive.workers.frames import is_from

READING = (
    "text",
    "id",
    "columns",
    "encoding",
    "sheet",
    "cache",
)  # the options that `open_corpus` takes


class DataFrame(Protocol):
    """A pandas, Polars, Dask or Spark frame."""

    @property
    def columns(self) -> Any: ...


AnyFrame = TypeVar("AnyFrame", bound=DataFrame)
Files: TypeAlias = StrPath | Sequence[StrPath] | CorpusDriver | pl.Series
OneSource: TypeAlias = StrPath | Rule | LabelingFunction | RuleSet
Rules: TypeAlias = OneSource | Iterable[OneSource] | None
TrueLabels: TypeAlias = StrPath | DataFrame | None
AnyEncoder: TypeAlias = StrPath | Encodes | None
Names: TypeAlias = str | Sequence[str] | None


def open_chunks(arguments: Mapping[str, Any], split: str | None, **usual: Any) -> Chunks:
    """Open the `corpus` among a job's arguments, as its `scheduler` and reading options say."""
    source, scheduler = arguments["corpus"], arguments["scheduler"]
    check_split(split)
    options = {name: arguments[name] for name in READING} | usual
    if is_from(source, "pyspark.sql", "DataFrame"):
        from freedive.workers.spark import SparkFrame

        if scheduler is not None:
            raise InputError("A Spark frame runs on Spark, so it takes no Dask scheduler.")
        return ClusterChunks(SparkFrame(source), options, split)
    if is_from(source, "dask.dataframe", "DataFrame"):
        from freedive.workers.dask import DaskFrame

        return ClusterChunks(DaskFrame(source, scheduler), options, split)
    return LocalChunks(open_corpus(source, **options), source, scheduler, split)


def find_columns(names: Names, layout: Layout) -> tuple[str, ...]:
    """Return the corpus's own spelling of some columns' names, each once."""
    found = (find_column(name, layout.names, "the corpus") for name in as_tuple(names or ()))
    return tuple(dict.fromkeys(found))


def check_options(arguments: Mapping[str, Any]) -> None:
    """Refuse a fit's options that are wrong whatever the corpus."""
    precision, budget = arguments["precision"], arguments["budget"]
    if precision is not None and not (isinstance(precision, Real) and 0 < float(precision) < 1):
        raise InputError(f"precision is {precision!r}, and must be between 0 and 1, such as 0.95.")
    if not isinstance(budget, Integral) or int(budget) < 0:
        raise InputError(f"budget is {budget!r}, and must be a number of documents.")
    if arguments["teacher_url"] and not isinstance(arguments["teacher"], str):
        raise InputError("--teacher-url needs the name of a model in --teacher.")
