import sys

import pytest

import freedive
from freedive.corpus import RecursiveDirectoryCorpusDriver, execute_file, open_corpus
from freedive.errors import InputError

ARGUMENTS = "(directory=Path(__file__).parent / 'data/clean', index_labels=('part', 'name'))"
CUSTOM = """
class Driver({0}CorpusDriver):
    def stream(self):
        print("streaming")
        yield {0}Document(("p", "0032"), "Words")
driver = Driver(["part", "name"])
"""
FLAT = "driver = {}RecursiveDirectoryCorpusDriver" + ARGUMENTS
DRIVERS = [
    "import quantgov\n" + FLAT.format("quantgov.corpus."),
    "import quantgov as qg\n" + FLAT.format("qg.corpus."),
    "from quantgov.corpus import RecursiveDirectoryCorpusDriver\nprint('hi')\n" + FLAT.format(""),
    "import quantgov\n" + FLAT.format("quantgov.corpora."),
    "import quantgov.corpora\n" + FLAT.format("quantgov.corpora."),
    "import quantgov" + CUSTOM.format("quantgov.corpus.structures."),
    "from quantgov.corpus.structures import CorpusDriver, Document" + CUSTOM.format(""),
    "import quantgov\ndriver = quantgov.corpus.IndexDriver('index.csv')",
]


@pytest.mark.parametrize("source", DRIVERS)
def test_driver_files_load_unchanged(write, tmp_path, capsys, source):
    write("data/clean/p/0032.txt", "Words")
    write("index.csv", "part,name,path\np,0032,data/clean/p/0032.txt\n")
    script = write("driver.py", "from pathlib import Path\n" + source)
    corpus = open_corpus(tmp_path)
    assert corpus.id_columns == ("part", "name")
    assert next(corpus.chunks()).rows() == [("p", "0032", "Words")]
    assert script in corpus.files
    assert capsys.readouterr().out == ""
    assert not [name for name in sys.modules if name.startswith("quantgov")]


def test_the_alias_gives_the_same_classes_and_ends_with_the_load(write):
    module = execute_file(write("a.py", "from quantgov.corpus import *"))
    assert module.RecursiveDirectoryCorpusDriver is RecursiveDirectoryCorpusDriver
    with pytest.raises(ModuleNotFoundError):
        import quantgov  # noqa: F401


def test_a_candidates_file_reaches_the_ml_layer(write):
    module = execute_file(
        write("models.py", "import quantgov.ml\nkind = quantgov.ml.CandidateModel")
    )
    assert module.kind is freedive.ml.CandidateModel


def test_each_load_is_fresh_and_so_are_its_siblings(write, tmp_path):
    source = "import quantgov, settings\ndriver = quantgov.corpus.CorpusDriver(settings.LABEL)"
    before = list(sys.path)
    for name, target in [("a", ""), ("b", "driver.py"), ("c", "timestamp")]:
        write(f"{name}/driver.py", source)
        write(f"{name}/settings.py", f"LABEL = {name!r}")
        assert freedive.load_driver(tmp_path / name / target).index_labels == (name,)
    with pytest.raises(InputError, match="nowhere does not exist"):
        freedive.load_driver(tmp_path / "nowhere")
    assert sys.path == before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ny = (", "line 2: SyntaxError"),
        ("x = 1\n1 / 0", "line 2: ZeroDivisionError"),
        ("import quantgov.nothing", "line 1: ModuleNotFoundError"),
        ("raise SystemExit(3)", "line 1: SystemExit"),
        ("driver = 5", "must set the variable"),
        ("from quantgov.corpus import CorpusDriver" + CUSTOM.format(""), "line 5: NameError"),
    ],
)
def test_errors_name_the_file_and_line(write, tmp_path, source, message):
    write("driver.py", source)
    with pytest.raises(InputError, match=rf"driver\.py.*{message}"):
        open_corpus(tmp_path)


def test_a_script_may_be_saved_by_any_editor_and_define_dataclasses(write):
    source = "from dataclasses import dataclass\r\n@dataclass\r\nclass A:\r\n    x: 'str' = 'café'"
    assert execute_file(write("my.rules.py", source, "cp1252")).A().x == "café"
