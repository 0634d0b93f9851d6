"""`freedive ml`: evaluate, train and apply scikit-learn classifiers."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from freedive.cli.nlp import Outfile, Precision
from freedive.cli.options import Corpus, reads_corpus, tell

app = Typer(help="Evaluate, train and apply classifiers.", no_args_is_help=True)

Modeldefs = Annotated[Path, Argument(help="A Python file whose `models` lists the candidates.")]
Trainers = Annotated[Path, Argument(help="The saved Trainers.")]
Labels = Annotated[Path, Argument(help="The saved Labels, or the labels.csv of `freedive label`.")]
Partial = Annotated[
    bool, Option("--partial", help="Leave out the trainers that the labels do not list.")
]
Trust = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Load this class or function, although it may not be safe."),
]


@app.command()
def evaluate(
    modeldefs: Modeldefs,
    trainers: Trainers,
    labels: Labels,
    results: Annotated[Path, Argument(help="The CSV file of scores to write.")],
    suggestion: Annotated[Path, Argument(help="The config file to write, with the best setting.")],
    folds: Annotated[int, Option(help="The number of folds.")] = 5,
    scoring: Annotated[str, Option(help="A scikit-learn score.")] = "f1",
    partial: Partial = False,
) -> None:
    """Cross-validate the candidates, and suggest the best."""
    from freedive import ml

    scores = ml.evaluate(
        modeldefs, trainers, labels, folds, scoring, results, suggestion, partial=partial
    )
    best = ml.evaluation.best(scores)
    summary = f"{best['model']} with {best['params']}: {scoring} {best['mean_test_score']:.3f}"
    print(f"Best: {summary}", file=sys.stderr)


@app.command()
def train(
    modeldefs: Modeldefs,
    config: Annotated[Path, Argument(help="The config file that `evaluate` suggested.")],
    vectorizer: Annotated[Path, Argument(help="The saved vectorizer of the trainers.")],
    trainers: Trainers,
    labels: Labels,
    outfile: Annotated[Path, Option("-o", "--outfile", help="The estimator file to write.")],
    partial: Partial = False,
    trust: Trust = None,
) -> None:
    """Train the candidate that the config file chooses."""
    from freedive import ml

    ml.train_and_save_model(
        modeldefs,
        config,
        vectorizer,
        trainers,
        labels,
        outfile,
        partial=partial,
        trusted=trust or (),
    )


@app.command()
@reads_corpus
def estimate(
    estimator: Annotated[Path, Argument(help="The file that `train` wrote.")],
    corpus: Corpus,
    probability: Annotated[
        bool, Option("--probability", help="Give probabilities instead of classes.")
    ] = False,
    precision: Precision = 4,
    oneclass: Annotated[
        bool, Option("--oneclass", help="Give the most probable class only.")
    ] = False,
    outfile: Outfile = None,
    trust: Trust = None,
    modeldefs: Annotated[
        Path | None, Option(help="The candidates' file, if it defines what is trusted.")
    ] = None,
    **reading: Any,
) -> None:
    """Apply an estimator to a corpus."""
    from freedive import ml
    from freedive.corpus import open_corpus

    ml.write_estimates(
        estimator,
        opened := open_corpus(corpus, **reading),
        outfile,
        probability=probability,
        precision=precision,
        oneclass=oneclass,
        trusted=trust or (),
        modeldefs=modeldefs,
    )
    tell(opened.notes)
