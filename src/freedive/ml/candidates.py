"""Candidate models: reading them, giving them parameters, and fitting them."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from freedive.corpus import execute_file
from freedive.errors import InputError, did_you_mean, listing
from freedive.storage import StrPath


class CandidateModel(NamedTuple):
    """A scikit-learn classifier and the grid of parameters to try, as in `GridSearchCV`."""

    name: str
    model: Any
    parameters: Any


Modeldefs = StrPath | Iterable[CandidateModel]


def load_models(path: StrPath) -> list[CandidateModel]:
    """Run a Python file afresh, and return the candidates in its variable `models`."""
    return _checked(getattr(execute_file(path), "models", None), f"`models` in {path}")


def as_models(modeldefs: Modeldefs) -> list[CandidateModel]:
    """Return candidates, given them or their file."""
    if isinstance(modeldefs, str | os.PathLike):
        return load_models(modeldefs)
    return _checked(modeldefs, "The models")


def settings(candidate: CandidateModel) -> list[dict[str, Any]]:
    """List every combination in a candidate's grid. Equal values are the very same object."""
    grids = candidate.parameters or {}
    try:
        checked = ParameterGrid(grids if isinstance(grids, Mapping) else list(grids)).param_grid
    except (TypeError, ValueError) as error:
        raise InputError(f"The parameters of {candidate.name!r}: {error}") from error
    listed = [
        {
            key: values.tolist() if hasattr(values, "tolist") else list(values)
            for key, values in grid.items()
        }
        for grid in checked
    ]
    return list(ParameterGrid(listed))


def configure(candidate: CandidateModel, parameters: Mapping[str, Any]) -> Any:
    """Return an unfitted copy of a candidate's model, with these parameters and every seed set."""
    model = clone(candidate.model)
    if isinstance(getattr(model, "steps", None), tuple):
        model.steps = list(model.steps)
    # Whole steps come first, since they decide which other parameters exist.
    for key in sorted(parameters, key=lambda key: key.count("__")):
        known = model.get_params()
        if key not in known:
            raise InputError(
                f"{candidate.name!r} has no parameter {key!r}.{did_you_mean(key, known)}"
            )
        model.set_params(**{key: clone(parameters[key], safe=False)})
    unset = [key for key, value in model.get_params().items() if value is None]
    return model.set_params(**{key: 0 for key in unset if key.split("__")[-1] == "random_state"})


def _checked(models: Any, where: str) -> list[CandidateModel]:
    models = list(models) if isinstance(models, Iterable) else []
    if not models or not all(isinstance(model, CandidateModel) for model in models):
        raise InputError(f"{where} must be a list of freedive.ml.CandidateModel objects.")
    names = [model.name for model in models]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"{where} has several candidates named {listing(repeated)}.")
    for name, model, _ in models:
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
            raise InputError(
                f"The model of {name!r} must be a scikit-learn classifier, not {model}."
            )
    return models
