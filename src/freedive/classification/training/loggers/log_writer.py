"""A training run's log, as JSON files."""

import itertools
import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from freedive.classification.plain import to_plain
from freedive.models.moments.config import merge_config
from freedive.storage import atomic_file


class LogWriterConfig(NamedTuple):
    """A run's files go in `log_dir/run_name`. The default name is the date and time."""

    log_dir: str = "logs"
    run_name: str | None = None


class LogWriter:
    """Collect scalars, and write files into a run's folder.

    Parameters
    ----------
    **kwargs
        Fields of `LogWriterConfig`.

    Attributes
    ----------
    log_dir : str
        The run's folder.
    run_log : dict
        Each scalar's [step, value] pairs.
    """

    def __init__(self, **kwargs: Any) -> None:
        self.config = merge_config(LogWriterConfig(), kwargs)
        root = Path(self.config.log_dir)
        self.run_name = _new_run(root) if self.config.run_name is None else self.config.run_name
        (root / self.run_name).mkdir(parents=True, exist_ok=True)
        self.log_dir = str(root / self.run_name)
        self.run_log: dict[str, list[list[float]]] = defaultdict(list)

    def add_scalar(self, name: str, value: float, step: float) -> None:
        """Record the value that `name` has at `step`."""
        self.run_log[name].append([step, float(value)])

    def write_config(self, config: Any, config_filename: str = "config.json") -> None:
        """Write settings, given as a named tuple."""
        self.write_json(to_plain(config), config_filename)

    def write_log(self, log_filename: str) -> None:
        """Write the scalars recorded so far."""
        self.write_json(self.run_log, log_filename)

    def write_text(self, text: str, filename: str) -> None:
        """Write any text, in UTF-8."""
        with atomic_file(Path(self.log_dir, filename)) as scratch:
            scratch.write_text(text, encoding="utf-8")

    def write_json(self, dict_to_write: Mapping[str, Any], filename: str) -> None:
        """Write a dictionary as JSON."""
        self.write_text(json.dumps(dict_to_write), filename)

    def cleanup(self) -> None:
        """Finish the run: write the scalars to log.json."""
        self.write_log("log.json")


def _new_run(root: Path) -> str:
    """Claim a folder named for the time. Runs that start in one second each get their own."""
    name = now = datetime.now().strftime("%Y_%m_%d/%H_%M_%S")
    for number in itertools.count(2):
        with suppress(FileExistsError):
            (root / name).mkdir(parents=True)
            break
        name = f"{now}_{number}"
    return name
