"""The manual's examples run: each page's blocks in order, in a folder with only `examples/`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r'^(<!-- not run -->\n)?```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL
)


def blocks(page):
    """Return the Python blocks, the shell blocks that call freedive, and those that are files."""
    return [
        (language, title, code)
        for skipped, language, title, code in BLOCK.findall(page.read_text(encoding="utf-8"))
        if not skipped
        and (title or language == "python" or (language == "sh" and code.startswith("freedive")))
    ]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if blocks(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "example"}
    for language, title, code in blocks(page):
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
