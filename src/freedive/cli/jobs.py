"""`freedive label` and `freedive predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from freedive import pipeline, report
from freedive.cli import options


def label(
    corpus: options.Corpus,
    rules: Annotated[
        list[Path], Option(metavar="FILE", help="A TOML or Python rules file. May be repeated.")
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    text: options.Text = None,
    id: options.Id = None,
    columns: options.Columns = None,
    gold: options.Gold = None,
    truth: Annotated[
        str | None, Option(metavar="COL|FILE", help="True labels, used only to score.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Give scores for each value of a column. May be repeated."),
    ] = None,
    encoder: options.Encoder = None,
    multilabel: options.Multilabel = False,
    format: Annotated[str, Option(metavar="csv|parquet", help="The labels' format.")] = "csv",
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
) -> None:
    """Label every document from rules, and write the labels, a classifier and a report."""
    run = pipeline.write_labels(
        corpus,
        rules,
        output,
        format=format,
        gold=gold,
        truth=truth,
        by=by,
        encoder=encoder,
        multilabel=multilabel,
        scheduler=scheduler,
        cache=cache,
        **options.reading(text, id, columns, encoding, sheet),
    )
    print(report.as_text(run.report))
    print(f"\nWrote labels.{format}, model.freedive, report.html and report.json in {output}")


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model.freedive that label wrote.")],
    corpus: options.Corpus,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="A CSV or Parquet file. Default: stdout."),
    ] = None,
    rules: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The Python rules that the model needs.")
    ] = None,
    text: options.Text = None,
    id: options.Id = None,
    columns: options.Columns = None,
    encoder: options.Encoder = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
) -> None:
    """Label new documents with a saved classifier."""
    pipeline.write_predictions(
        model,
        corpus,
        output,
        rules=rules or None,
        encoder=encoder,
        scheduler=scheduler,
        cache=cache,
        **options.reading(text, id, columns, encoding, sheet),
    )
