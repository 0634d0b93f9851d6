import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import settings

DEMO = Path(__file__).parents[1] / "examples" / "demo"

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Runs the command, and sends it a signal just before it opens or renames a given file.
SIGNALLED = """
import signal, sys
from freedive.cli import main

number, event, ending = (sys.argv.pop(1) for _ in range(3))
def hook(name, arguments):
    if name == event and "partial" in str(arguments[0]) and str(arguments[0]).endswith(ending):
        sys.sent = getattr(sys, "sent", False) or signal.raise_signal(int(number)) or True
sys.addaudithook(hook)
main()
"""

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FREEDIVE_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="module")  # while it runs, Playwright holds the thread's event loop
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("There is no chromium on PATH. On Debian: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def inaccessible():
    """Return the serious faults that axe finds in a page as it stands."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        found = Axe().run(page).response["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        return [(fault["id"], [node["html"] for node in fault["nodes"][:3]]) for fault in serious]

    return check


@pytest.fixture
def tickets():
    return DEMO / "tickets.csv"


@pytest.fixture
def ticket_rules():
    return DEMO / "rules.toml"


@pytest.fixture
def write(tmp_path):
    """Write a text file in the test's folder, and return its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding))
        return path

    return write


@pytest.fixture
def killed():
    """Run the command until it opens or renames a scratch file, and see that it ends quietly."""

    def run(words, number, event, ending=""):
        command = [sys.executable, "-c", SIGNALLED, str(int(number)), event, ending, *words]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode in (-number, 128 + number)
        assert done.stderr.strip() == ""

    return run


@pytest.fixture
def cramped():
    """Run the command with room for so many bytes a file, and see that it gives one message."""

    def run(words, room):
        done = subprocess.run(
            [sys.executable, "-m", "freedive", *words],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr

    return run


@pytest.fixture(scope="session")
def topics():
    """Make a corpus of three topics, sorted by class, and rules that cover a part of it."""

    def topics(n_rows, shares=(0.6, 0.35, 0.05)):
        from freedive import KeywordRule

        random = np.random.default_rng(0)
        truth = np.sort(random.choice(3, n_rows, p=shares))
        own = random.random((n_rows, 10)) < 0.7
        topic = np.where(own, truth[:, None], random.integers(4, size=own.shape))
        words = np.array(
            [["".join(random.choice(list("abcdefghijk"), 6)) for _ in range(40)] for _ in range(4)]
        )
        texts = [" ".join(row) for row in words[topic, random.integers(40, size=own.shape)]]
        names = ["ant", "bee", "cat"]
        frame = pl.DataFrame(
            {"id": [f"{i:05}" for i in range(n_rows)], "text": texts, "kind": np.take(names, truth)}
        )
        rules = [
            KeywordRule(f"{name}{j}", name, [words[c, j]])
            for c, name in enumerate(names)
            for j in range(3)
        ]
        return frame, rules

    return topics
