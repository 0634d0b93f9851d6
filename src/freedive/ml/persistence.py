"""scikit-learn objects as plain data.

The classes of the starter candidates are taken apart here, and everything else by skops. That keeps
the usual files quick: importing skops imports all of scikit-learn, and PyTorch if it is installed.
"""

import importlib
import inspect
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from freedive.corpus import execute_file
from freedive.errors import InputError, listing
from freedive.ml import trees
from freedive.storage import StrPath

Trusted = Iterable[Any]

# The public module of each class that does nothing but arithmetic with its attributes.
KNOWN = {
    "CountVectorizer": "sklearn.feature_extraction.text",
    "TfidfTransformer": "sklearn.feature_extraction.text",
    "TfidfVectorizer": "sklearn.feature_extraction.text",
    "DummyClassifier": "sklearn.dummy",
    "LogisticRegression": "sklearn.linear_model",
    "MultiOutputClassifier": "sklearn.multioutput",
    "OneVsRestClassifier": "sklearn.multiclass",
    "Pipeline": "sklearn.pipeline",
    "DecisionTreeClassifier": "sklearn.tree",
    "ExtraTreeClassifier": "sklearn.tree",
    "ExtraTreesClassifier": "sklearn.ensemble",
    "RandomForestClassifier": "sklearn.ensemble",
    "PerLabelClassifier": "freedive.ml.steps",
    "TellingTerms": "freedive.ml.steps",
}
# Parts of freedive and scikit-learn that skops does not list, and that hold only plain data.
ALSO_SAFE = {
    "freedive.ml.steps.PerLabelClassifier",
    "freedive.ml.steps.TellingTerms",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.multiclass._ConstantPredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "builtins.frozenset",
    "numpy.dtype",
}
NUMBER_TYPES = {kind.__name__: kind for kind in (np.int32, np.int64, np.float32, np.float64)}


def encode(value: Any) -> Any:
    """Return an object as a state. Each dictionary in it has a key that says what it stands for."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str) or isinstance(value, np.number | np.bool_):
        return value
    if kind is np.ndarray and value.dtype != object:
        return value
    if kind in (list, tuple):
        return kind(map(encode, value))
    if kind is dict:
        if all(type(key) is str and isinstance(at, int | np.integer) for key, at in value.items()):
            return {"json": json.dumps(value, default=int).encode()}  # a vocabulary, at C speed
        return {"items": [encode(item) for item in value.items()]}
    if any(value is number for number in NUMBER_TYPES.values()):
        return {"number_type": value.__name__}
    if kind.__name__ in KNOWN and kind is _known(kind.__name__):
        attributes = dict(value.__getstate__())  # with scikit-learn's version
        attributes.pop("_stop_words_id", None)  # a memory address
        tree = attributes.pop("tree_", None)
        state = {"class": kind.__name__, "attributes": encode(attributes)}
        return state if tree is None else state | {"tree": trees.to_state(tree)}
    return {"skops": _dumps(value)}


class Reader:
    """Rebuilds what `encode` returned, if all of it is known to be safe or is trusted."""

    def __init__(self, path: StrPath, trusted: Trusted, modeldefs: StrPath | None) -> None:
        items = [trusted] if isinstance(trusted, str) else trusted
        names = (i if isinstance(i, str) else f"{i.__module__}.{i.__name__}" for i in items)
        self.path, self.trusted, self.modeldefs = path, {*names, *ALSO_SAFE}, modeldefs

    def read(self, state: Any) -> Any:
        """Check every part, then build the object."""
        if untrusted := sorted(set(_untrusted(state)) - self.trusted):
            flags = " ".join(f"--trust {name}" for name in untrusted)
            raise InputError(
                f"{self.path} uses {listing(untrusted)}, not known to be safe to load. If you "
                f"trust the file and that code, give {flags} (in Python, trusted={untrusted})."
            )
        try:
            with _defined(self.modeldefs):
                return _with_sound_vocabularies(self._build(state))
        except ModuleNotFoundError as error:
            raise InputError(
                f"{self.path} needs the module {error.name!r}. Install it, or if it is your "
                "candidates' file or lies beside it, name that file with --modeldefs."
            ) from error

    def _build(self, state: Any) -> Any:
        match state:
            case {"json": text}:
                return json.loads(text)
            case {"items": items}:
                return dict(self._build(items))
            case {"number_type": name}:
                return NUMBER_TYPES[name]
            case {"skops": data}:
                import skops.io

                return skops.io.loads(data, trusted=list(self.trusted))
            case {"class": name, "attributes": attributes}:
                kind = _known(name)
                model = kind.__new__(kind)
                # Another release of scikit-learn may have had fewer settings.
                settings = inspect.signature(kind).parameters.values()
                defaults = {s.name: s.default for s in settings if s.default is not s.empty}
                model.__setstate__(defaults | self._build(attributes))
                trees.restore(model, state.get("tree"))
                return model
            case dict():
                raise ValueError("unknown part of a model")
            case list() | tuple():
                return type(state)(map(self._build, state))
        return state


def _with_sound_vocabularies(model: Any) -> Any:
    """Refuse a term whose column is out of range: SciPy would write there without checking."""
    for part in (model, *(model.get_params().values() if hasattr(model, "get_params") else ())):
        columns = np.array(list(getattr(part, "vocabulary_", {}).values()))
        if not np.array_equal(np.sort(columns), np.arange(len(columns))):
            raise ValueError("a vocabulary does not number its terms from 0")
    return model


def _known(name: str) -> Any:
    return getattr(importlib.import_module(KNOWN[name]), name)


def _dumps(value: Any) -> bytes:
    import skops.io

    try:
        data = skops.io.dumps(value)
    except (TypeError, RecursionError) as error:
        raise InputError(
            f"A {type(value).__name__} cannot be saved without pickle: {error}"
        ) from error
    if any("<lambda>" in name for name in skops.io.get_untrusted_types(data=data)):
        raise InputError("A lambda cannot be saved. Use a function defined in a module.")
    return data


def _untrusted(state: Any) -> Iterator[str]:
    if isinstance(state, dict) and "skops" in state:
        import skops.io

        yield from skops.io.get_untrusted_types(data=state["skops"])
    elif isinstance(state, dict | list | tuple):
        for part in state.values() if isinstance(state, dict) else state:
            yield from _untrusted(part)


@contextmanager
def _defined(modeldefs: StrPath | None) -> Iterator[None]:
    """Make the classes of a user's file, and of the modules beside it, importable for a while."""
    if modeldefs is None:
        yield
        return
    module, folder = execute_file(modeldefs), str(Path(modeldefs).absolute().parent)
    sys.modules[module.__name__] = module
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        del sys.modules[module.__name__]
