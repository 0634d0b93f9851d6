import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from freedive.cli import main

NAMES = ["labels.csv", "model.freedive", "report.html", "report.json", "shares.csv"]
RULE = '[[rule]]\nname = "{}"\nlabel = "{}"\nkeywords = ["{}"]\n'
TWO = RULE.format("a", "billing", "refund") + RULE.format("b", "delivery", "parcel")


@pytest.fixture
def freedive(monkeypatch, capfd):
    """Run the command in this process. Return its exit status, stdout and stderr."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["freedive", *map(str, words)])
        handler = signal.getsignal(signal.SIGTERM)
        with pytest.raises(SystemExit) as stop:
            main()
        signal.signal(signal.SIGTERM, handler)
        return stop.value.code or 0, *capfd.readouterr()

    return run


@pytest.fixture
def earlier(freedive, tickets, ticket_rules, tmp_path, monkeypatch):
    """Work in a folder with tickets.csv, two.toml, and the output of an earlier run in out/."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(tickets, tmp_path)
    (tmp_path / "two.toml").write_text(TWO)
    assert freedive("label", "tickets.csv", "--rules", ticket_rules, "-o", "out")[0] == 0
    return contents(tmp_path / "out")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_label_then_predict(freedive, tickets, ticket_rules, write, tmp_path):
    dead = write("dead.toml", RULE.format("never_fires", "billing", "zzz"))
    rules = "--rules", ticket_rules, "--rules", dead
    status, out, err = freedive("label", tickets, *rules, "--truth", "team", "-o", tmp_path / "out")
    assert (status, err) == (0, "")
    assert "108 documents" in out and "majority" in out.lower() and "never_fires" in out
    assert sorted(contents(tmp_path / "out")) == NAMES
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["scores"]["accuracy"] > report["scores"]["majority_accuracy"] + 0.1
    assert [rule["name"] for rule in report["rules"] if rule["dead"]] == ["never_fires"]

    write("new/a.txt", "My package never arrived"), write("new/sub/b.txt", "I was charged twice")
    status, out, _ = freedive("predict", tmp_path / "out/model.freedive", tmp_path / "new")
    assert pl.read_csv(io.StringIO(out)).select("id", "label", "source", "rules").rows() == [
        ("a.txt", "delivery", "text", ""),
        ("sub/b.txt", "billing", "rules", "payments"),
    ]


@pytest.mark.parametrize(
    ("words", "content", "named"),
    [
        ("absent.csv --rules two.toml", "", "absent.csv"),
        ("tickets.csv --rules absent.toml", "", "absent.toml"),
        ("tickets.csv --rules two.toml --text body", "", "'id', 'text', 'team'"),
        ("tickets.csv --rules two.toml --id team", "", "team"),
        ("tickets.csv --rules two.toml --truth team", "", "'account' is not a class"),
        ("tickets.csv --rules two.toml --format xml", "", "'xml'"),
        ("tickets.csv --rules two.toml --encoding utf-99", "", "utf-99"),
        ("bad.csv --rules two.toml", "id,text\n", "bad.csv"),
        ("tickets.csv --rules bad.toml", "", "bad.toml"),
        ("tickets.csv --rules bad.toml", TWO + 'column = "title"', "'b'"),
        ("tickets.csv --rules bad.toml", RULE.format("a", "billing", "refund"), "default"),
        ("tickets.csv --rules bad.py", "import no_such_module", "bad.py, line 1"),
    ],
)
def test_a_mistake_gives_one_message(freedive, earlier, tmp_path, words, content, named):
    for name in ("bad.csv", "bad.toml", "bad.py"):
        (tmp_path / name).write_text(content)
    status, out, err = freedive("label", *words.split(), "-o", "out")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err
    assert contents(tmp_path / "out") == earlier


@pytest.mark.usefixtures("earlier")
def test_any_name_is_printed_in_any_locale(write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    write("two.toml", TWO.replace("billing", "счёт"))
    done = subprocess.run([sys.executable, "-m", "freedive", *LABEL], capture_output=True)
    assert "счёт" in done.stdout.decode()


def test_a_damaged_model_leaves_the_predictions(freedive, earlier, write):
    kept = write("kept.csv", "earlier")
    write("cut.freedive", "").write_bytes(earlier["model.freedive"][:-99])
    status, _, err = freedive("predict", "cut.freedive", "tickets.csv", "-o", kept)
    assert (status, kept.read_text()) == (2, "earlier")
    assert "cut.freedive is damaged" in err


LABEL = "label", "tickets.csv", "--rules", "two.toml", "-o", "out"
PREDICT = "predict", "out/model.freedive", "tickets.csv", "-o", "out/labels.csv"


@pytest.mark.parametrize(
    ("words", "number", "event", "ending"),
    [
        (LABEL, signal.SIGKILL, "open", "labels.csv"),
        (LABEL, signal.SIGKILL, "open", "report.html"),
        (LABEL, signal.SIGINT, "os.rename", "new/report.json"),
        (LABEL, signal.SIGTERM, "os.rename", "new/labels.csv"),
        (PREDICT, signal.SIGKILL, "os.rename", "labels.csv"),
    ],
)
def test_a_killed_run_leaves_the_earlier_output(earlier, killed, words, number, event, ending):
    killed(words, number, event, ending)
    assert contents(Path("out")) == earlier


@pytest.mark.parametrize(("words", "room"), [(LABEL, 999), (LABEL, 20_000), (PREDICT, 999)])
def test_a_full_disk_leaves_the_earlier_output(earlier, cramped, tmp_path, words, room):
    cramped(words, room)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == NAMES
    assert contents(tmp_path / "out") == earlier


@pytest.mark.usefixtures("earlier")
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "freedive", *PREDICT[:3]]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.usefixtures("earlier")
@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["--help"], ["numpy", "polars"]), (LABEL, ["pandas", "sklearn", "torch", "scipy.stats"])],
)
def test_a_command_imports_only_what_it_needs(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "freedive", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint(unwanted)
