"""`freedive start`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def start(
    component: Annotated[str, Argument(metavar="{corpus,estimator,project}")],
    path: Annotated[Path, Argument(help="The new folder.")],
    parent: Annotated[str, Option(help="The family of skeletons. There is one.")] = "master",
) -> None:
    """Write the skeleton of a corpus, an estimator or a project."""
    from freedive import ml

    ml.start(component, path, parent)
