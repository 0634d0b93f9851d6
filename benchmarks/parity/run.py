"""Make the same calls on Snorkel and on freedive, and compare signatures and results.

python benchmarks/parity/run.py [WORD ...]     only the cases whose name has one of the words

It fails on a difference that the migration page lacks, on a listed difference that is gone, and
on a public name that no case uses. freedive may add optional parameters after Snorkel's.
"""

import argparse
import importlib
import json
import math
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import probe

HERE = Path(__file__).resolve().parent
PAGE = HERE.parents[1] / "docs/migrating-from-snorkel.md"

# The modules of Snorkel's API reference. Each of their names needs a case.
REFERENCE = """
analysis augmentation classification labeling labeling.apply.dask labeling.apply.spark
labeling.lf.nlp labeling.lf.nlp_spark labeling.model map map.spark preprocess preprocess.nlp
preprocess.spark slicing slicing.apply.dask slicing.apply.spark slicing.sf.nlp utils
""".split()  # noqa: SIM905
# Other modules that programs import from. Their signatures are compared.
INNER = """
analysis.error_analysis analysis.metrics analysis.scorer augmentation.apply.core
augmentation.apply.pandas augmentation.policy.core augmentation.policy.sampling augmentation.tf
labeling.analysis labeling.apply.core labeling.apply.pandas labeling.lf labeling.lf.core
labeling.utils map.core preprocess.core slicing.apply.core slicing.monitor slicing.sf
slicing.sf.core slicing.utils synthetic.synthetic_data utils.config_utils utils.core
utils.data_operators
""".split()  # noqa: SIM905


def answer(library, request):
    """In a library's own process: answer the cases, and describe Snorkel's public names."""
    used = set()
    results = {name: probe.answer(name, library, used) for name in request["cases"]}
    names = request.get("names")
    if names is None:
        names = probe.public_names(library, REFERENCE + INNER)
    signatures = {name: probe.signature(library, name) for name in names}
    return {"results": results, "signatures": signatures, "used": sorted(used)}


def launch(library, request):
    python = runpy.run_path(str(HERE.parent / "harness.py"))["python"](library)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "exchange.json"
        file.write_text(json.dumps(request))
        words = [python, HERE / "run.py", "--answer", library, file]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{library} failed:\n{done.stderr[-3000:]}")
        return json.loads(file.read_text())


def same(ours, theirs, tolerance):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        keys = ours.keys() - {"message"}
        return ours.keys() == theirs.keys() and all(
            same(ours[key], theirs[key], tolerance) for key in keys
        )
    if isinstance(ours, list) and isinstance(theirs, list):
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == len(theirs) and all(same(*pair, tolerance) for pair in pairs)
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=tolerance)
    return ours == theirs


def first_difference(ours, theirs, tolerance):
    """Descend to the smallest parts of two results that differ."""
    parts = [list(x.values()) if isinstance(x, dict) else x for x in (ours, theirs)]
    if all(isinstance(x, list) for x in parts) and len(parts[0]) == len(parts[1]):
        for pair in zip(*parts, strict=True):
            if not same(*pair, tolerance):
                return (
                    first_difference(*pair, tolerance) if isinstance(pair[0], dict | list) else pair
                )
    return ours, theirs


def accepts(ours, theirs):
    """Say whether every call that fits Snorkel's parameters fits freedive's."""
    if ours is None:
        return False
    fixed = [parameter for parameter in theirs if parameter[1] != "VAR_KEYWORD"]
    rest = ours[len(fixed) :]
    optional = all(default != "required" or kind.startswith("VAR") for _, kind, default in rest)
    return ours[: len(fixed)] == fixed and optional and (fixed == theirs or bool(rest))


def judge(name, equal, quote, ours, theirs):
    """Return what is wrong with one comparison, if anything."""
    page = " ".join(PAGE.read_text().split()) if PAGE.exists() else ""
    if equal:
        return quote and f"{name}: listed as a difference, but the same"
    if quote is None:
        return f"{name}: differs\n  snorkel:  {str(theirs)[:600]}\n  freedive: {str(ours)[:600]}"
    return None if quote in page else f"{name}: the migration page lacks {quote!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--answer", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for file in sorted((HERE / "cases").glob("*.py")):
        importlib.import_module(f"cases.{file.stem}")
    if arguments.answer:
        library, file = arguments.answer[0], Path(arguments.answer[1])
        file.write_text(json.dumps(answer(library, json.loads(file.read_text()))))
        return 0
    cases = [n for n in probe.CASES if any(word in n for word in arguments.words or [""])]
    theirs = launch("snorkel", {"cases": cases, "names": [] if arguments.words else None})
    ours = launch("freedive", {"cases": cases, "names": list(theirs["signatures"])})
    problems = []
    for name in cases:
        case, results = probe.CASES[name], (ours["results"][name], theirs["results"][name])
        shown = first_difference(*results, case.tolerance)
        problems.append(judge(name, same(*results, case.tolerance), case.differs, *shown))
        if isinstance(results[0], dict) and "raised" in results[0] and not case.differs:
            problems.append(f"{name}: raised {results[0]}; use error_of where that is meant")
    for name, expected in theirs["signatures"].items():
        found, quote = ours["signatures"][name], probe.SIGNATURE_DIFFERENCES.get(name)
        problems.append(judge(name, accepts(found, expected), quote, found, expected))
        module, _, last = name.rpartition(".")
        if module in REFERENCE and last not in ours["used"]:
            problems.append(f"{name}: no case uses it")
    problems = list(filter(None, problems))
    listed = sum(probe.CASES[name].differs is not None for name in cases)
    print(*problems, sep="\n")
    print(
        f"{len(cases)} cases ({listed} listed differences), "
        f"{len(theirs['signatures'])} signatures, {len(problems)} problems"
    )
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
