"""Choose where a corpus's chunks are worked on."""

from typing import Any

from freedive.corpus import open_corpus
from freedive.errors import InputError
from freedive.pipeline.chunks import Chunks, LocalChunks
from freedive.workers.frames import is_from


def open_chunks(source: Any, scheduler: str | None, **options: Any) -> Chunks:
    """Open anything that `label` takes. `options` are those of `open_corpus`."""
    if is_from(source, "pyspark.sql", "DataFrame"):
        from freedive.pipeline.spark import SparkChunks

        if scheduler is not None:
            raise InputError("A Spark frame runs on Spark, so it takes no Dask scheduler.")
        return SparkChunks(source, options)
    if is_from(source, "dask.dataframe", "DataFrame"):
        from freedive.pipeline.dask import DaskChunks

        return DaskChunks(source, scheduler, options)
    if scheduler is not None:
        from freedive.pipeline.dask import ScheduledChunks

        return ScheduledChunks(open_corpus(source, **options), source, scheduler)
    return LocalChunks(open_corpus(source, **options), source)
