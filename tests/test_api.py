"""The public functions tell an editor and a reader what they take and give."""

import ast
import inspect
import runpy
import typing
from collections import Counter
from pathlib import Path

import pytest

import freedive

ROOT = Path(__file__).parents[1]
HOOK = runpy.run_path(str(ROOT / "docs/exports.py"))
LINES = HOOK["LINE"].finditer((ROOT / "docs/api.md").read_text(encoding="utf-8"))
FUNCTIONS = [x for line in LINES for x in HOOK["exports"](line) if inspect.isfunction(x)]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_function_has_its_parameters_its_result_and_an_example(function):
    sections = set(inspect.getdoc(function).splitlines())
    assert {"Parameters", "Examples"} <= sections
    assert function.__annotations__["return"] is None or sections & {"Returns", "Yields"}


@pytest.mark.parametrize("job", [freedive.label, freedive.suggest, freedive.Workspace.__init__])
def test_each_job_names_the_options_of_fit(job):
    own, usual = inspect.signature(job).parameters, inspect.signature(freedive.fit).parameters
    for name in usual.keys() - {"corpus", "output"}:
        assert own[name] == usual[name]
    assert typing.Any not in typing.get_type_hints(job).values()


def test_no_two_classes_share_a_name():
    trees = (ast.parse(file.read_bytes()) for file in (ROOT / "src").rglob("*.py"))
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert names.most_common(1)[0][1] == 1
