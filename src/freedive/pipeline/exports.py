"""Gold labels as annotation tools export them: Prodigy, doccano and Label Studio."""

from typing import Any

import polars as pl

from freedive.corpus.columns import TEXT_NAMES, matching


def from_tool(table: pl.DataFrame, text: str, is_file: bool = True) -> pl.DataFrame:
    """Return a tool's export with a plain `label` column, and any other table as it is.

    A tool numbers its tasks itself, so where the export has the texts, its `id` is dropped.
    `text` is the corpus's name for those.
    """
    columns = table.schema
    if isinstance(columns.get("annotations"), pl.List) and "data" in columns:  # Label Studio
        labels = pl.Series(
            [_choices(row) for row in table["annotations"].to_list()], dtype=pl.String
        )
        table = pl.DataFrame([c.alias(c.name[5:]) for c in table if c.name.startswith("data.")])
        named = [c for name in (text, *TEXT_NAMES) for c in matching(name, table.columns)]
        return table.with_columns(labels.alias("label"), *(table[c].alias(text) for c in named[:1]))
    is_prodigy = columns.get("answer") == pl.String and bool({"label", "accept"} & set(columns))
    if is_prodigy := is_prodigy and table["answer"].is_in(["accept", "reject", "ignore"]).all():
        table = table.filter(pl.col("answer") == "accept")
        table = table.with_columns(label="accept") if "accept" in columns else table
    is_doccano = "Comments" in columns or (is_file and isinstance(columns.get("label"), pl.List))
    if "text" in columns and (is_prodigy or is_doccano):
        table = table.with_columns(table["text"].alias(text))
        return table if is_prodigy else table.drop("id", strict=False)
    return table


def _choices(annotations: list[Any] | None) -> str | None:
    """Return the classes of a task's last annotation that was not skipped."""
    done = [entry for entry in annotations or () if not entry.get("was_cancelled")]
    results = (done[-1].get("result") or ()) if done else ()
    return "|".join(c for r in results for c in (r.get("value") or {}).get("choices") or ()) or None
