"""Start a corpus, an estimator or a project from the templates in this package."""

from pathlib import Path

from freedive.errors import InputError, listing
from freedive.storage import StrPath
from freedive.storage.atomic import staging

TEMPLATES = Path(__file__).with_name("templates")
# For each kind of skeleton: the folder in it that each set of templates goes to.
LAYOUTS = {
    "corpus": {"corpus": "."},
    "estimator": {"estimator": "."},
    "project": {"project": ".", "corpus": "corpus", "estimator": "estimator"},
}
EMPTY_FOLDERS = {"corpus": "data/clean", "estimator": "data", "project": "."}


def start(component: str, path: StrPath, parent: str = "master") -> None:
    """Write a skeleton into a new folder.

    Parameters
    ----------
    component : {"corpus", "estimator", "project"}
    parent : str
        QuantGov's name for the branch to copy. The skeletons here stand for "master".

    Examples
    --------
    >>> start("corpus", "laws")  # doctest: +SKIP
    """
    if component not in LAYOUTS:
        raise InputError(f"There is no skeleton {component!r}. Choose from {listing(LAYOUTS)}.")
    if parent != "master":
        raise InputError(f"Only the 'master' skeletons come with freedive, not {parent!r}.")
    target = Path(path)
    if target.exists() or target.is_symlink():
        raise InputError(f"{path} already exists. Name a new folder.")
    with staging(target.parent) as scratch:
        root = scratch / "skeleton"
        for name, folder in LAYOUTS[component].items():
            (root / folder / EMPTY_FOLDERS[name]).mkdir(parents=True)
            for template in (TEMPLATES / name).rglob("*.template"):
                file = root / folder / template.relative_to(TEMPLATES / name).with_suffix("")
                file.parent.mkdir(exist_ok=True)
                file.write_bytes(template.read_bytes())
        root.rename(target)
