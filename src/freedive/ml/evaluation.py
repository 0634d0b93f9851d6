"""Cross-validate candidates, and suggest the best."""

import io
import logging
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from freedive import progress
from freedive.corpus import write_csv
from freedive.errors import InputError
from freedive.ml.candidates import CandidateModel, Modeldefs, as_models, configure, settings
from freedive.ml.config import format_config, spell
from freedive.ml.labels import Labels, as_labels
from freedive.ml.results import paths
from freedive.ml.scoring import Scorer, choose_scorer, deal_folds
from freedive.ml.search import Fold, Trial, runs_in_threads, steady_warnings
from freedive.ml.targets import Target, read_target
from freedive.ml.trainers import Trainers, as_rows, examples
from freedive.storage import StrPath, atomic_file, refuse_overwrite

log = logging.getLogger(__name__)
Output = StrPath | IO[str]


def evaluate(
    modeldefs: Modeldefs,
    trainers: Trainers | StrPath,
    labels: Labels | StrPath,
    folds: int = 5,
    scoring: str | Scorer | None = "f1",
    results_file: Output | None = None,
    suggestion_file: Output | None = None,
    *,
    partial: bool = False,
) -> pd.DataFrame:
    """Cross-validate every setting of every candidate, on one seeded and stratified split.

    Parameters
    ----------
    modeldefs : path or list of CandidateModel
        A Python file with the variable `models`, or the candidates.
    trainers, labels : the objects or their files
        They are joined on the index. `labels` may be a `labels.csv`.
    folds : int
    scoring : str or callable
        A scikit-learn score. F1, precision, recall and Jaccard score the positive class of a
        binary task, and are macro averages otherwise.
    results_file, suggestion_file : path or open text file, optional
        Where to write the scores as CSV, and the best setting as a config file.
    partial : bool
        Leave out the trainers that the labels' index lacks, instead of refusing them.

    Returns
    -------
    pandas.DataFrame
        One row for each setting, with the columns of `GridSearchCV.cv_results_` and `model`.

    Examples
    --------
    >>> evaluate("candidate_models.py", "trainers", "labels.csv")  # doctest: +SKIP
    """
    outputs = paths(results_file, suggestion_file)
    refuse_overwrite(outputs, paths(modeldefs, trainers, labels))
    if len({output.resolve() for output in outputs}) < len(outputs):
        raise InputError(f"The results and the suggestion cannot both go to {outputs[0]}.")
    models = as_models(modeldefs)
    X, target = examples(trainers, as_labels(labels), partial)
    with ExitStack() as stack:
        files = [_opened(file, stack) for file in (results_file, suggestion_file)]
        results = _search(models, X, target, folds, scoring)
        files[0].write(_as_csv(results))
        write_suggestion(results, files[1])
        for file in files:
            file.flush()  # a full disk must show before either file replaces its old one
    return results


def evaluate_all_models(
    models: Iterable[CandidateModel], X: Any, y: Any, folds: int, scoring: str | Scorer | None
) -> pd.DataFrame:
    """Cross-validate candidates on vectors and labels that are already in the same order."""
    target = read_target(y, np.shape(y)[1] if np.ndim(y) == 2 else 1, None, None)
    return _search(as_models(models), as_rows(X)[target.labelled], target, folds, scoring)


def evaluate_model(
    model: CandidateModel, X: Any, y: Any, folds: int, scoring: str | Scorer | None
) -> pd.DataFrame:
    """Cross-validate one candidate, as `evaluate_all_models` does."""
    return evaluate_all_models([model], X, y, folds, scoring)


def best(results: pd.DataFrame) -> pd.Series:
    """Return the row with the highest mean score. The first wins a tie."""
    return results.iloc[results["mean_test_score"].argmax()]


def write_suggestion(results: pd.DataFrame, file: IO[str]) -> None:
    """Write the best setting to an open file, as a config for training."""
    row = best(results)
    file.write(format_config(row["model"], row["params"]))


def _search(
    models: list[CandidateModel], X: Any, target: Target, folds: int, scoring: str | Scorer | None
) -> pd.DataFrame:
    scorer, fold_of = choose_scorer(scoring, target), deal_folds(target, folds)
    grids = [settings(model) for model in models]
    # Configuring every setting finds a misspelt parameter before anything is fitted.
    threads = [
        all([runs_in_threads(configure(model, setting)) for setting in grid])  # noqa: C419
        for model, grid in zip(models, grids, strict=True)
    ]

    def run(model: CandidateModel, grid: list[Any], k: int, advance: Callable) -> list[Trial]:
        fold, trials = Fold(X, target, fold_of == k, scorer), []
        for setting in grid:
            trials.append(fold.attempt(model, setting))
            advance(1)
        return trials

    rows, faults = [], []
    with progress.step("Evaluating", folds * sum(map(len, grids))) as advance:
        for model, grid, threaded in zip(models, grids, threads, strict=True):
            with threadpool_limits(1 if threaded else None), steady_warnings():
                by_fold = Parallel(-1 if threaded else 1, require="sharedmem")(
                    delayed(run)(model, grid, k, advance) for k in range(folds)
                )
            for setting, *trials in zip(grid, *by_fold, strict=True):
                rows.append(_summarize(model.name, setting, trials))
                if error := next((trial.error for trial in trials if trial.error), None):
                    faults.append(f"{model.name!r} with {setting}: {type(error).__name__}: {error}")
    results = pd.DataFrame(rows, dtype=object)
    if results["mean_test_score"].isna().all():
        raise InputError(f"No candidate could be scored. {''.join(faults[:1])}")
    if faults:
        log.warning("%d settings failed and have no score. The first: %s", len(faults), faults[0])
    varied = sorted(column for column in results if column.startswith("param_"))
    splits = [f"split{k}_test_score" for k in range(folds)]
    summary = list(results.columns[1:7])
    results = results.astype(dict.fromkeys([*summary, *splits], float))
    return results[["model", *summary, *varied, *splits, "params"]]


def _summarize(name: str, setting: dict[str, Any], trials: list[Trial]) -> dict[str, Any]:
    row: dict[str, Any] = {"model": name}
    measures = np.array([trial[:3] for trial in trials]).T
    for measure, values in zip(("test_score", "fit_time", "score_time"), measures, strict=True):
        row |= {f"mean_{measure}": values.mean(), f"std_{measure}": values.std()}
    row |= {f"param_{key}": value for key, value in setting.items()}
    row |= {f"split{k}_test_score": trial.score for k, trial in enumerate(trials)}
    return row | {"params": setting}


def _as_csv(results: pd.DataFrame) -> str:
    columns = {}
    for name, column in results.items():
        if name.startswith("param_"):
            key = name.removeprefix("param_")
            cells = [
                spell(setting[key]) if key in setting else None for setting in results["params"]
            ]
            columns[name] = pl.Series(cells, dtype=pl.String)
        elif column.dtype == object:
            columns[name] = pl.Series([str(cell) for cell in column])
        else:
            columns[name] = pl.Series(column.to_numpy(), nan_to_null=True)
    write_csv(pl.DataFrame(columns), buffer := io.BytesIO())
    return buffer.getvalue().decode()


def _opened(file: Output | None, stack: ExitStack) -> IO[str]:
    if isinstance(file, str | os.PathLike):
        scratch: Path = stack.enter_context(atomic_file(file))
        return stack.enter_context(scratch.open("w", encoding="utf-8", newline=""))
    return io.StringIO() if file is None else file
