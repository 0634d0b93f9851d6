"""What a parity case is, and how one library answers it. This runs in both environments.

A case is a function of `lib`, which stands for the package: `lib.labeling.LFApplier`. It returns
any nest of numbers, strings, arrays, frames and namespaces, or raises.
"""

import builtins
import importlib
import inspect
import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType, SimpleNamespace

import numpy as np
import pandas as pd

CASES = {}
SIGNATURE_DIFFERENCES = {}


@dataclass(frozen=True)
class Case:
    call: Callable
    differs: str | None
    tolerance: float


def case(function=None, *, differs=None, tolerance=1e-9):
    """Register a case. `differs` quotes the migration page's words on an intended difference."""

    def register(call):
        CASES[f"{call.__module__.split('.')[-1]}.{call.__name__}"] = Case(call, differs, tolerance)
        return call

    return register(function) if function else register


def signature_differs(name, quote):
    """Allow another signature for a name such as "labeling.LFApplier.apply"."""
    SIGNATURE_DIFFERENCES[name] = quote


def error_of(call, *args, **kwargs):
    """Return the built-in class of the error that a call raises, for a case with several."""
    try:
        call(*args, **kwargs)
    except Exception as error:
        return _kind(error)
    return None


class Library:
    """A package whose modules are imported on use. It notes the names that are used."""

    def __init__(self, path, used):
        self._path, self._used = path, used

    def __getattr__(self, name):
        path = f"{self._path}.{name}"
        found = getattr(importlib.import_module(self._path), name, None)
        if found is None or isinstance(found, ModuleType):
            return Library(path, self._used)
        self._used.add(name)
        return found


def answer(name, library, used):
    """Run a case, and return its result as plain data."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return plain(CASES[name].call(Library(library, used)))
    except Exception as error:
        return {"raised": _kind(error), "message": str(error)[:300]}


def plain(value):
    """Reduce a result to JSON, keeping what a caller relies on: kinds, shapes and headings."""
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, pd.DataFrame):
        columns = [[name, plain(column.to_numpy())] for name, column in value.items()]
        return {"frame": columns, "index": plain(value.index.tolist())}
    if isinstance(value, pd.Series):
        return {"series": plain(value.to_dict()), "name": plain(value.name)}
    if isinstance(value, np.ndarray):
        kind = plain(value.dtype.names) or value.dtype.kind
        return {
            type(value).__name__: plain(value.tolist()),
            "of": kind,
            "shape": plain(value.shape),
        }
    if isinstance(value, SimpleNamespace):
        return {"namespace": plain(vars(value))}
    if isinstance(value, Mapping):
        return {"mapping": [[plain(key), plain(item)] for key, item in value.items()]}
    if isinstance(value, set | frozenset):
        return {"set": sorted(map(plain, value), key=repr)}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    has_address = " at 0x" in repr(value)
    return getattr(value, "__name__", type(value).__name__) if has_address else repr(value)


def signature(library, name):
    """Return a public name's parameters as [name, kind, default], or None if it is missing."""
    found = importlib.import_module(library)
    try:
        for part in name.split("."):
            is_module = isinstance(found, ModuleType) and not hasattr(found, part)
            found = (
                importlib.import_module(f"{found.__name__}.{part}")
                if is_module
                else getattr(found, part)
            )
    except (ModuleNotFoundError, AttributeError):
        return None
    if not (inspect.isclass(found) or inspect.isroutine(found)):
        return []
    return [
        [p.name, p.kind.name, "required" if p.default is p.empty else plain(p.default)]
        for p in inspect.signature(found).parameters.values()
        if p.name not in ("self", "cls")
    ]


def public_names(library, modules):
    """List what modules define or export, and the methods that the library gives those classes."""
    names = []
    for path in modules:
        module = importlib.import_module(f"{library}.{path}")
        for name, value in vars(module).items():
            home = getattr(value, "__module__", None) or ""
            is_own = (
                home.startswith(library) if hasattr(module, "__path__") else home == module.__name__
            )
            if name.startswith("_") or not is_own or not callable(value):
                continue
            names.append(f"{path}.{name}")
            for method, function in inspect.getmembers(value, inspect.isfunction):
                if not method.startswith("_") and function.__module__.startswith(library):
                    names.append(f"{path}.{name}.{method}")
    return names


def _kind(error):
    return next(k.__name__ for k in type(error).__mro__ if vars(builtins).get(k.__name__) is k)
