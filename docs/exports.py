"""A MkDocs hook: `::: package.*` stands for a heading and every class and function it exports.

The packages export lazily, which mkdocstrings cannot see.
"""

import importlib
import inspect
import re


def on_page_markdown(markdown, **_):
    return re.sub(r"^::: ([\w.]+)\.\*$", expand, markdown, flags=re.MULTILINE)


def expand(line):
    package = importlib.import_module(line[1])
    exports = (getattr(package, name) for name in package.__all__)
    paths = dict.fromkeys(
        f"::: {export.__module__}.{export.__name__}"
        for export in exports
        if inspect.isclass(export) or inspect.isfunction(export)
    )
    return "\n\n".join([f"## `{line[1]}`", inspect.getdoc(package), *paths])
