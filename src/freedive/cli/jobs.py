"""`freedive label`, `predict`, `suggest` and `workbench`."""

import gc
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from freedive import pipeline, report
from freedive.cli import options


@options.reads_corpus
def label(
    corpus: options.Corpus,
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")],
    rules: options.Rules = None,
    gold: options.Gold = None,
    truth: options.Truth = None,
    by: options.By = None,
    weight: options.Weight = None,
    precision: options.Precision = None,
    split: options.Split = None,
    keep: options.Keep = None,
    encoder: options.Encoder = None,
    teacher: options.Teacher = None,
    teacher_url: options.TeacherUrl = None,
    budget: options.Budget = 300,
    multilabel: options.Multilabel = False,
    format: options.Format = "csv",
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
    **reading: Any,
) -> None:
    """Label every document from rules, and write the labels, a classifier and a report."""
    arguments = _arguments(locals())
    from freedive.pipeline.output import check_format

    check_format(arguments.pop("format"))
    run = pipeline.fit(**arguments)
    run.save(output, format)
    print(report.as_text(run.report))
    more = [*["documents.csv"] * bool(split), *["answers.csv"] * bool(teacher)]
    tables = ", ".join([f"labels.{format}", "shares.csv", *more])
    print(f"\nWrote {tables}, model.freedive, report.html and report.json in {output}")


@options.reads_corpus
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
    split: options.Split = None,
    keep: options.Keep = None,
    encoder: options.Encoder = None,
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
    **reading: Any,
) -> None:
    """Label new documents with a saved classifier."""
    arguments = _arguments(locals())
    from freedive.pipeline.predicting import Prediction

    (job := Prediction(arguments)).write()
    options.tell(job.notes)


@options.reads_corpus
def suggest(
    corpus: options.Corpus,
    rules: options.Rules = None,
    top: Annotated[int, Option(metavar="N", min=1, help="The most rules to propose.")] = 10,
    gold: options.Gold = None,
    split: options.Split = None,
    encoder: options.Encoder = None,
    teacher: options.Teacher = None,
    teacher_url: options.TeacherUrl = None,
    budget: options.Budget = 300,
    multilabel: options.Multilabel = False,
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
    **reading: Any,
) -> None:
    """Propose new keyword rules as TOML, and name keywords to drop."""
    # The rules file may not end with a line feed.
    print(f"\n{pipeline.suggest(**_arguments(locals()))}", end="")


@options.reads_corpus
def workbench(
    corpus: options.Corpus,
    rules: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The first TOML file is edited. Default: rules.toml."),
    ] = None,
    gold: Annotated[Path, Option(metavar="FILE", help="The CSV file of your labels.")] = Path(
        "gold.csv"
    ),
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="Where Export writes.")
    ] = Path("out"),
    port: Annotated[
        int, Option(metavar="N", help="The port to listen on. 0 takes a free one.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    truth: options.Truth = None,
    by: options.By = None,
    weight: options.Weight = None,
    precision: options.Precision = None,
    split: options.Split = None,
    keep: options.Keep = None,
    encoder: options.Encoder = None,
    teacher: options.Teacher = None,
    teacher_url: options.TeacherUrl = None,
    budget: options.Budget = 300,
    multilabel: options.Multilabel = False,
    format: options.Format = "csv",
    scheduler: options.Scheduler = None,
    cache: options.Cache = True,
    **reading: Any,
) -> None:
    """Explore a corpus, write rules and label documents on a live page."""
    arguments: dict[str, Any] = _arguments(locals()) | {"rules": rules or []}
    from freedive.workbench import Bench, serve

    del arguments["port"], arguments["browser"]
    gc.set_threshold(10_000)  # a server, unlike a job, lives long enough to gather garbage
    serve(Bench(**arguments), port, browser)


def _arguments(given: dict[str, Any]) -> dict[str, Any]:
    """A command's options have the names of the library's keywords."""
    return {name: value for name, value in given.items() if name != "reading"} | given["reading"]
