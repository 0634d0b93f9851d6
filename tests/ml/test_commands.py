import csv
import io
import runpy
import signal
import sys

import pytest
from typer.testing import CliRunner

from freedive.cli import app
from freedive.errors import InputError

EDITS = {
    "binary": ("('is_world',)", "doc.index[0] == 'world'", ["is_world_prob"]),
    "multiclass": ("('section',)", "doc.index[0]", ["class", "probability"]),
    "multilabel": (
        "('world', 'urgent')",
        "(doc.index[0] == 'world', 'urgent' in doc.text)",
        ["label", "probability"],
    ),
}
VECTORIZE = "scripts/vectorize_trainers.py {} -o data/trainers --vectorizer_outfile data/vectorizer"
EVALUATE = "ml evaluate scripts/candidate_models.py data/trainers {} data/scores.csv data/model.cfg"
TRAIN = "ml train scripts/candidate_models.py data/model.cfg data/vectorizer data/trainers {}"


def freedive(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.fixture
def script(monkeypatch):
    def run(line):
        monkeypatch.setattr(sys, "argv", line.split())
        runpy.run_path(line.split()[0], run_name="__main__")

    return run


@pytest.fixture
def project(corpus, folder, monkeypatch, script):
    freedive("start project p")
    for name, topic, _, text in corpus.rows():
        path = folder / "p/corpus/data/clean" / topic / f"{name}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    monkeypatch.chdir(folder / "p/estimator")
    script(VECTORIZE.format("../corpus"))
    return folder / "p/estimator"


def finish(labels, corpus="../corpus"):
    freedive(EVALUATE.format(labels) + " --folds 2")
    freedive(TRAIN.format(labels) + " -o data/m.qge")
    return list(
        csv.reader(io.StringIO(freedive(f"ml estimate data/m.qge {corpus} --probability").stdout))
    )


@pytest.mark.parametrize("task", EDITS)
def test_the_chapters_steps(task, project, script):
    names, label, columns = EDITS[task]
    file = project / "scripts/create_labels.py"
    edited = file.read_text().replace("('randomly_true',)", names)
    file.write_text(edited.replace("random.choice([True, False])", label))
    script("scripts/create_labels.py -o data/labels ../corpus -v")
    header, *rows = finish("data/labels")
    assert header == ["folder1", "filename", *columns]
    about_world = [row for row in rows if task == "binary" or row[2] == "world"]
    assert len(about_world) == 60
    assert all((float(row[-1]) > 0.5) == (row[0] == "world") for row in about_world)


@pytest.mark.parametrize("multilabel", ["", "--multilabel"])
def test_the_labels_of_rules_train_a_candidate(multilabel, project, corpus, script):
    # Without ids, and with a text twice, the join rests on the hashes of the texts.
    corpus.select("text").vstack(corpus.select("text")[:1]).write_csv(project / "texts.csv")
    (project / "rules.toml").write_text(
        '[[rule]]\nname = "f"\nlabel = "food"\nkeywords = ["milk", "eggs", "bread"]\n'
        '[[rule]]\nname = "t"\nlabel = "tax"\nkeywords = ["duty", "levy", "audit"]\n'
        '[[rule]]\nname = "w"\nlabel = "world"\nkeywords = ["treaty", "envoy", "visa"]\n'
    )
    freedive(f"label texts.csv --rules rules.toml -o out {multilabel}")
    script(VECTORIZE.format("texts.csv"))
    header, *rows = finish("out/labels.csv", "texts.csv")
    assert header == ["id", "label" if multilabel else "class", "probability"]
    best = [max(rows[at : at + 3], key=lambda row: float(row[2]))[1] for at in range(0, 180, 3)]
    assert (corpus["topic"].to_numpy() == best).mean() > 0.9


def test_inputs_are_checked_before_any_output_is_touched(project, script):
    script("scripts/create_labels.py -o data/labels ../corpus")
    before = {file: file.read_bytes() for file in (project / "data").iterdir()}
    assert freedive(TRAIN.format("data/labels")).exit_code == 2  # no -o
    for line, message in [
        (TRAIN.format("data/labels") + " -o data/m", "model.cfg"),
        (TRAIN.format("data/labels") + " -o data/labels", "both an input and an output"),
        (EVALUATE.format("data/vectorizer"), "holds 'vectorizer'"),
        ("ml estimate data/labels ../corpus -o data/trainers", "holds 'labels'"),
        ("nlp count_words ../corpus -o ../corpus/driver.py", "both an input and an output"),
        ("start estimator data", "already exists"),
        ("start corpus new --parent other", "master"),
    ]:
        with pytest.raises(InputError, match=message):
            freedive(line)
    assert {file: file.read_bytes() for file in (project / "data").iterdir()} == before


@pytest.mark.parametrize(
    ("line", "last"),
    [
        (EVALUATE.format("data/labels") + " --folds 3", "model.cfg"),
        (TRAIN.format("data/labels") + " -o data/m.qge", "m.qge"),
        ("ml estimate data/m.qge ../corpus -o data/scores.csv", "scores.csv"),
        ("nlp count_words ../corpus -o data/scores.csv", "scores.csv"),
        ("start project data/new", "driver.py"),
    ],
    ids=["evaluate", "train", "estimate", "nlp", "start"],
)
def test_a_kill_or_a_full_disk_leaves_earlier_output(line, last, project, script, killed, cramped):
    def visible():
        return {f: f.read_bytes() for f in (project / "data").iterdir() if f.name[0] != "."}

    script("scripts/create_labels.py -o data/labels ../corpus")
    finish("data/labels")
    with (project / "data/model.cfg").open("a") as file:
        file.write("# edited, so that any new one differs\n")
    before = visible()
    killed(line.split(), signal.SIGKILL, "open", last)
    killed(line.split(), signal.SIGINT, "os.rename")
    cramped(line.split(), 200)
    assert visible() == before


def test_a_bare_command_prints_its_help():
    assert "evaluate" in freedive("ml").output
    assert "count_words" in freedive("nlp").output


def test_the_starter_estimator_loads_without_heavy_imports(fit, tasks, python):
    fit(tasks["binary"]).save("m")
    code = (
        "import sys; from freedive import ml, nlp; ml.Estimator.load('m'); nlp.commands; "
        "print({'skops', 'nltk', 'requests'} & set(sys.modules))"
    )
    assert python("-c", code).stdout == "set()\n"
