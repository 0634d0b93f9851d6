"""What a Dask frame and a Spark frame have in common: partitions that become chunks on workers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from freedive.corpus import open_corpus, to_polars
from freedive.corpus.limits import CHUNK_ROWS
from freedive.errors import InputError
from freedive.pipeline.chunks import Cast, Chunk, Layout

HEAD_ROWS = 1_000


def find_layout(head: Any, options: dict[str, Any], repeated: Callable[[str], list[Any]]) -> Layout:
    """Find the text and id columns from a frame's first rows.

    `repeated` returns some value of a column that is blank or stands twice in the whole frame.
    """
    layout = Layout.of(open_corpus(head, **options))
    for column in layout.id_columns:
        if found := repeated(column):
            if options["id"] is None and options.get("usual_id") != column:
                return replace(layout, id_columns=())
            raise InputError(f"The id column {column!r} has a blank or repeated id: {found[0]!r}.")
    return layout


def cut(layout: Layout, cast: Cast, partition: Any, first_row: int) -> Iterator[Chunk]:
    """Run the rules on a pandas or Polars frame, a chunk at a time."""
    frame = to_polars(partition, strings=(layout.text, *layout.id_columns))
    for start in range(0, frame.height, CHUNK_ROWS):
        yield cast(frame.slice(start, CHUNK_ROWS), first_row + start)
