"""Time freedive beside its fastest peer, and print one table.

python benchmarks/run.py [WORD ...]     only the jobs whose name has one of the words
"""

import argparse
import hashlib
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import JOBS, peak_megabytes, python

REPEATS, REPEAT_SECONDS = 5, 3


def measure(name, side, size):
    """In a side's own process: time the first call, then the best of the calls that fit."""
    run = JOBS[name].prepare(side, size)
    times = []
    while len(times) < REPEATS and (not times or sum(times[1:]) + min(times) < REPEAT_SECONDS):
        result = None  # the last result must not count toward the next call's memory
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    megabytes = peak_megabytes()
    digest = None
    if JOBS[name].same:
        import numpy as np

        digest = hashlib.sha256(np.asarray(result, float).round(6).tobytes()).hexdigest()
    return {"first": times[0], "best": min(times), "megabytes": megabytes, "digest": digest}


def launch(job, side, size):
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder) / "measured.json"
        words = [Path(__file__).resolve(), "--measure", job.name, side, str(size), found]
        environment = {**os.environ, "XDG_CACHE_HOME": folder, "HF_HOME": hub_cache()}
        done = subprocess.run(
            [python(side), *words], cwd=folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{job.name} failed on {side}:\n{done.stderr[-3000:]}")
        return json.loads(found.read_text())


def hub_cache():
    return os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))


def compare(job, size):
    """Return a row of the table, and whether the job met its target."""
    ours = launch(job, "freedive", size)
    peer_size = min(size, job.peer_size or size)
    peers = {peer: launch(job, peer, peer_size) for peer in job.peers}
    peer = min(peers, key=lambda name: peers[name]["best"])
    if job.same:
        expected = ours if peer_size == size else launch(job, "freedive", peer_size)
        if any(found["digest"] != expected["digest"] for found in peers.values()):
            sys.exit(f"{job.name}: the results differ at size {peer_size:,}")
    seconds = peers[peer]["best"] * size / peer_size
    ratio, target = seconds / ours["best"], job.target if size == job.sizes[-1] else None
    met = target is None or ratio >= target
    mark = "" if peer_size == size else f" (from {peer_size:,})"
    cells = [
        job.name,
        f"{size:,}",
        f"{ours['best']:.3g}",
        f"{ours['first']:.3g}",
        f"{ours['megabytes']:.0f}",
        peer,
        f"{seconds:.3g}{mark}",
        f"{peers[peer]['megabytes']:.0f}",
        f"{ratio:.1f}",
        "" if target is None else f"{target:g}" + ("" if met else " (missed)"),
    ]
    return "| " + " | ".join(cells) + " |", met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--measure", nargs=4, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for file in sorted(Path(__file__).with_name("jobs").glob("*.py")):
        importlib.import_module(f"jobs.{file.stem}")
    if arguments.measure:
        name, side, size, path = arguments.measure
        Path(path).write_text(json.dumps(measure(name, side, int(size))))
        return 0
    print(
        "| Job | Size | Seconds | First call | MB | Peer | Seconds | MB | Times faster | Target |"
    )
    print("|---|--:|--:|--:|--:|---|--:|--:|--:|--:|")
    missed = 0
    for job in JOBS.values():
        if not arguments.words or any(word in job.name for word in arguments.words):
            for size in job.sizes:
                row, met = compare(job, size)
                print(row, flush=True)
                missed += not met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
