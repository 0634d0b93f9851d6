"""What a benchmark job is. This runs in the peers' environments too, so it imports little.

A job is a function of a side ("freedive" or a peer) and a size. It prepares the input, untimed,
and returns the call to time. Each side runs in a new process, in its own environment.
"""

import os
import resource
import subprocess
import sys
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("FREEDIVE_DATA", ROOT.parent / "shared" / "data")).resolve()
JOBS = {}


@dataclass(frozen=True)
class Job:
    name: str
    prepare: Callable
    peers: tuple[str, ...]
    sizes: tuple[int, ...]
    target: float
    same: bool
    peer_size: int | None


def job(name, *, peers, sizes=(1_000, 1_000_000), target=2, same=False, peer_size=None):
    """Register a job.

    `target` is the speed-up wanted over the fastest of `peers` at the last size. With `same`, the
    timed call must return equal arrays on every side. A peer whose time is linear and long is run
    on at most `peer_size` rows and scaled up, which the table marks.
    """

    def register(prepare):
        JOBS[name] = Job(name, prepare, tuple(peers), tuple(sizes), target, same, peer_size)
        return prepare

    return register


def python(side):
    """Return the interpreter of a side's environment, as `make peers` creates it."""
    if side in ("freedive", "script"):
        return ROOT / ".venv/bin/python"
    return ROOT / ".peers" / ("quantgov" if side == "quantgov" else "snorkel") / "bin/python"


# Linux counts a parent's memory toward its child's peak, so a tiny process starts each command.
LAUNCH = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss / 1024, file=open("megabytes", "w"))
sys.exit(bool(status))"""


def command(*words):
    """Return a call that runs a program of this environment, cold start included."""
    program = Path(sys.executable).with_name(words[0])
    launch = [sys.executable, "-IS", "-c", LAUNCH, program, *map(str, words[1:])]
    return lambda: subprocess.run(launch, check=True, stdout=subprocess.PIPE)


def peak_megabytes():
    """Return the peak memory of the last command, or else of this process."""
    if Path("megabytes").exists():
        return float(Path("megabytes").read_text())
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def cfr_sections():
    """Unpack the CFR sections into the working folder, and return where they are."""
    with tarfile.open(DATA / "files/cfr-sections.tar.xz") as archive:
        archive.extractall(filter="data")
    return Path("cfr-sections").resolve()
