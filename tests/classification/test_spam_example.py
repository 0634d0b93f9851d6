import re
import runpy
from pathlib import Path


def test_the_walk_through_learns_from_the_sample(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/spam.py"))["main"]([])
    printed = capsys.readouterr().out
    assert float(re.search(r"label model: (\S+)", printed)[1]) > 0.8
    assert float(re.search(r"^task +(\S+)", printed, re.MULTILINE)[1]) > 0.8
    assert "task_slice:short_pred" in printed
