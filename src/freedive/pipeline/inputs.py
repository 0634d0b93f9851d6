"""What the main job takes, and where a corpus's chunks are worked on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import polars as pl

from freedive.corpus import CorpusDriver, open_corpus
from freedive.corpus.passages import check_split
from freedive.errors import InputError
from freedive.pipeline.chunks import Chunks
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
