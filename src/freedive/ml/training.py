"""Train the chosen candidate on all labelled documents."""

from typing import IO, Any

from sklearn.pipeline import Pipeline

from freedive.errors import InputError
from freedive.ml.candidates import CandidateModel, Modeldefs, configure
from freedive.ml.classifier import Estimator
from freedive.ml.config import get_model
from freedive.ml.labels import Labels, as_labels
from freedive.ml.persistence import Trusted
from freedive.ml.results import paths
from freedive.ml.steps import adapt, fit_weighted
from freedive.ml.trainers import Trainers, examples
from freedive.ml.vectorizing import load_vectorizer, transform
from freedive.storage import StrPath, atomic_file, refuse_overwrite

__all__ = ["get_model", "train", "train_and_save_model"]


def train(
    model: Any,
    vectorizer: Any,
    trainers: Trainers | StrPath,
    labels: Labels | StrPath,
    *,
    partial: bool = False,
) -> Estimator:
    """Fit a copy of a scikit-learn classifier, and return it behind the trainers' vectorizer.

    Parameters
    ----------
    model : a scikit-learn classifier
    vectorizer : the fitted vectorizer, or None if the trainers hold texts
    trainers, labels, partial : as for `evaluate`

    Returns
    -------
    Estimator

    Examples
    --------
    >>> import polars as pl
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from freedive.ml import vectorize
    >>> corpus = pl.DataFrame({"id": ["a", "b"], "text": ["milk and eggs", "tax and duty"]})
    >>> trainers, vectorizer = vectorize(corpus)
    >>> labels = Labels(["b", "a"], "is_food", [False, True])
    >>> train(MultinomialNB(), vectorizer, trainers, labels).predict(["eggs", "duty"])
    array([ True, False])
    """
    labels = as_labels(labels)
    X, target = examples(trainers, labels, partial)
    _check_vectorizer(vectorizer, X)
    model = configure(CandidateModel("The model", model, {}), {})
    try:
        model = fit_weighted(adapt(model, target.values), X, target.values, target.weights)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model could not be trained: {error}") from error
    pipeline = Pipeline(
        [("vectorizer", "passthrough" if vectorizer is None else vectorizer), ("model", model)]
    )
    estimator = Estimator(labels.label_names, pipeline, positive=target.positive)
    estimator._decided = target.task, target.positive
    return estimator


def train_and_save_model(
    modeldefs: Modeldefs,
    configfile: StrPath | IO[str],
    vectorizer: Any,
    trainers: Trainers | StrPath,
    labels: Labels | StrPath,
    outfile: StrPath,
    *,
    partial: bool = False,
    trusted: Trusted = (),
) -> Estimator:
    """Train the candidate that a config file chooses, and save it.

    Parameters
    ----------
    modeldefs, trainers, labels, partial : as for `evaluate`
    configfile : path or open text file
        What `evaluate` suggested.
    vectorizer : the fitted vectorizer, or its file
    outfile : path
    trusted : as for `Estimator.load`
        What the vectorizer's file may load.

    Returns
    -------
    Estimator

    Examples
    --------
    >>> files = "model.cfg", "vectorizer", "trainers", "labels", "estimator.freedive"
    >>> train_and_save_model("candidate_models.py", *files)  # doctest: +SKIP
    """
    if not paths(outfile):
        raise InputError(f"outfile must be the path of a file to write, not {outfile!r}.")
    refuse_overwrite([outfile], paths(modeldefs, configfile, vectorizer, trainers, labels))
    model = get_model(modeldefs, configfile)
    if paths(vectorizer):
        vectorizer = load_vectorizer(vectorizer, trusted, *paths(modeldefs))
    with atomic_file(outfile) as scratch:  # an output that cannot be written fails before the fit
        estimator = train(model, vectorizer, trainers, labels, partial=partial)
        estimator.save(scratch)
    return estimator


def _check_vectorizer(vectorizer: Any, X: Any) -> None:
    try:
        width = transform(vectorizer, [""]).shape[1:] if vectorizer is not None else ()
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"The vectorizer must be fitted, and must take texts: {error}") from error
    if width != X.shape[1:]:
        raise InputError(
            f"The vectorizer gives rows of shape {width}, but the trainers' have {X.shape[1:]}. "
            "Make both in the same run."
        )
