"""Run a user's Python file: a driver, rules or candidate models."""

import importlib
import importlib.abc
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from freedive.corpus.decoding import read_text
from freedive.corpus.structures import CorpusDriver
from freedive.errors import InputError
from freedive.storage import StrPath

OLD_NAME = "quantgov"
_script_folder: ContextVar[Path | None] = ContextVar("script_folder", default=None)


def load_driver(path: StrPath) -> CorpusDriver:
    """Run a corpus's `driver.py` afresh and return its `driver`.

    Parameters
    ----------
    path : path
        The corpus's folder, its `driver.py` or its `timestamp` file.

    Returns
    -------
    CorpusDriver

    Examples
    --------
    >>> load_driver("laws").index_labels  # doctest: +SKIP
    ('year', 'section')
    """
    script = driver_script(Path(path))
    driver = getattr(execute_file(script), "driver", None)
    if not is_driver(driver):
        raise InputError(f"{script} must set the variable `driver` to a corpus driver.")
    return driver  # type: ignore[return-value]


def driver_script(path: Path) -> Path:
    """Return where the driver of a corpus would be, from its folder or its `timestamp` file."""
    if path.is_dir():
        return path / "driver.py"
    return path.with_name("driver.py") if path.name == "timestamp" else path


def is_driver(thing: object) -> bool:
    """Tell whether something can serve as a driver, whatever its class."""
    return hasattr(type(thing), "stream") and hasattr(thing, "index_labels")


def execute_file(path: StrPath) -> ModuleType:
    """Run a Python file afresh, and return it as a module.

    While it runs, the modules beside it can be imported, the name `quantgov` means freedive, and
    what it prints goes to stderr. Any error becomes an `InputError` with the file and line.
    """
    source = read_text(path)
    script = Path(path).absolute()
    module = ModuleType(f"_freedive_{script.stem}")
    module.__file__ = str(script)
    with users_code(script), _imports(module, script.parent):
        exec(compile(source, script, "exec", dont_inherit=True), vars(module))
    return module


def anchored(path: StrPath) -> Path:
    """Make a path absolute. In a running script, one that exists beside the script is meant."""
    folder = _script_folder.get()
    return folder / path if folder and (folder / path).exists() else Path(path).absolute()


@contextmanager
def users_code(script: Path) -> Iterator[None]:
    """Keep a script's prints out of the results, and give its errors their line in the file."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(script)]
        cause = str(error)
        if isinstance(error, SyntaxError) and error.filename == str(script):
            lines, cause = [error.lineno], error.msg
        if not isinstance(error, InputError):
            cause = f"{type(error).__name__}: {cause}"
        where = f"{script}, line {lines[-1]}" if lines else script
        raise InputError(f"{where}: {cause}") from error


class _Alias(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answer `import quantgov.x` with the very module `freedive.x`, not a second copy."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if _top(name) == OLD_NAME and importlib.util.find_spec(self._real(name)):
            return ModuleSpec(name, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self._real(module.__name__))

    @staticmethod
    def _real(name: str) -> str:
        return "freedive" + name.removeprefix(OLD_NAME)


@contextmanager
def _imports(module: ModuleType, folder: Path) -> Iterator[None]:
    """Set up a script's imports, and leave no trace that a later script could import instead."""
    hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if _top(name) == OLD_NAME}
    before = set(sys.modules)
    alias, wrote_no_bytecode = _Alias(), sys.dont_write_bytecode
    sys.modules[module.__name__] = module
    sys.meta_path.insert(0, alias)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # cached bytecode misses an edit made within the same second
    importlib.invalidate_caches()
    token = _script_folder.set(folder)
    try:
        yield
    finally:
        _script_folder.reset(token)
        added = set(sys.modules) - before
        ours = {OLD_NAME, _top(module.__name__)} | {n for n in added if _lies_in(folder, n)}
        for name in added:
            if _top(name) in ours:
                del sys.modules[name]
        sys.modules.update(hidden)
        sys.dont_write_bytecode = wrote_no_bytecode
        sys.meta_path.remove(alias)
        if str(folder) in sys.path:
            sys.path.remove(str(folder))


def _lies_in(folder: Path, name: str) -> bool:
    """Tell whether an imported module is a file or a package directly in the folder."""
    spec = getattr(sys.modules[name], "__spec__", None)
    places = [*(spec.submodule_search_locations or []), spec.origin] if spec else []
    return any(place and Path(place).parent == folder for place in places)


def _top(name: str) -> str:
    return name.partition(".")[0]
