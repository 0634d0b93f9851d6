"""A MkDocs hook: `::: package: A b` stands for a heading and those exports, and `*` for all.

The packages export lazily, which mkdocstrings cannot see.
"""

import importlib
import inspect
import re

LINE = re.compile(r"^::: ([\w.]+): (.+)$", re.MULTILINE)


def on_page_markdown(markdown, **_):
    return LINE.sub(expand, markdown)


def exports(line):
    package = importlib.import_module(line[1])
    found = (
        getattr(package, name) for name in (package.__all__ if line[2] == "*" else line[2].split())
    )
    return [export for export in found if inspect.isclass(export) or inspect.isfunction(export)]


def expand(line):
    paths = dict.fromkeys(f"::: {export.__module__}.{export.__name__}" for export in exports(line))
    return "\n\n".join(
        [f"## `{line[1]}`", inspect.getdoc(importlib.import_module(line[1])), *paths]
    )
