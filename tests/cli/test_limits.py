"""Input past a limit is refused, and input that invites a blow-up runs, under caps on both."""

import resource
import subprocess
import sys
import zipfile

import polars as pl
import pytest

RULE = '[[rule]]\nname = "{}"\nlabel = "{}"\n{}\n'
BASE = RULE.format("a", "a", 'keywords = ["a"]')
LABEL = "label", "texts.csv", "--rules", "rules.toml", "-o", "out"


def capped(folder, *words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (90, 90))  # a first run compiles

    command = [sys.executable, "-m", "freedive", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=cap)


@pytest.fixture(autouse=True)
def texts(write, monkeypatch):
    for threads in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(threads, "2")  # each thread's stack counts toward the cap
    write("texts.csv", f"text\na\nb\n{'x' * 100_000}!\n")


TOO_MUCH = {
    "classes": lambda: f"classes = {list(range(2_001))}\n{BASE}",
    "rules": lambda: "".join(RULE.format(j, j % 2, 'keywords = ["a"]') for j in range(20_001)),
    "file": lambda: "#" * 17 * 2**20,
    "keywords": lambda: BASE + RULE.format("b", "b", f'keywords = ["{"b" * 2_000_001}"]'),
    "condition": lambda: BASE + RULE.format("b", "b", f'where = "{"1 + " * 9_000}1 > 0"'),
    "pattern": lambda: BASE + RULE.format("b", "b", "regex = '((b{999}){999}){999}'"),
}


@pytest.mark.parametrize("what", TOO_MUCH)
def test_rules_past_a_limit_are_refused(what, write, tmp_path):
    write("rules.toml", TOO_MUCH[what]())
    done = capped(tmp_path, *LABEL)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "limit" in done.stderr and len(done.stderr) < 500


@pytest.mark.parametrize("name", ["texts.csv", "texts.jsonl", "folder/text.txt"])
def test_a_document_past_the_limit_is_refused(name, write, tmp_path):
    write("rules.toml", BASE + RULE.format("b", "b", 'keywords = ["b"]'))
    template = '{{"text": "{}"}}\n' if name.endswith("jsonl") else "text\n{}\n"
    write(name, template.format("a " * 35 * 2**20))
    done = capped(tmp_path, "label", name.split("/")[0], *LABEL[2:])
    assert done.returncode == 2 and "64 MB" in done.stderr


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("freedive.json", bytes(50 * 2**20))
    done = capped(tmp_path, "predict", "model", "texts.csv")
    assert done.returncode == 2 and "limit" in done.stderr


def test_a_pattern_that_backtracks_elsewhere_finishes(write, tmp_path):
    write("rules.toml", BASE + RULE.format("b", "b", "regex = '^(x+x+)+$|b'"))
    assert capped(tmp_path, *LABEL).returncode == 0
    assert pl.read_csv(tmp_path / "out/labels.csv")["rules"].to_list() == ["a", "b", ""]
