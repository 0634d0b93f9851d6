"""`freedive suggest`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from freedive import pipeline
from freedive.cli import options


def suggest(
    corpus: options.Corpus,
    rules: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The rules so far. With none, give --gold. May be repeated."),
    ] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="The most rules to propose.")] = 10,
    text: options.Text = None,
    id: options.Id = None,
    columns: options.Columns = None,
    gold: options.Gold = None,
    encoder: options.Encoder = None,
    multilabel: options.Multilabel = False,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
) -> None:
    """Propose new keyword rules as TOML, and name keywords to drop."""
    found = pipeline.suggest(
        corpus,
        rules,
        top=top,
        gold=gold,
        encoder=encoder,
        multilabel=multilabel,
        scheduler=scheduler,
        cache=cache,
        **options.reading(text, id, columns, encoding, sheet),
    )
    print(f"\n{found}", end="")  # the rules file may not end with a line feed
