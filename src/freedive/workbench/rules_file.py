"""Edit the user's rules file, with its comments and order kept."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from freedive.corpus import read_text
from freedive.errors import InputError, require
from freedive.rules import Rule, RuleSet
from freedive.rules.files import rules_in
from freedive.rules.runner import KINDS
from freedive.storage import atomic_file

Entry = dict[str, Any]  # a rule as the page has it: name, label, negated, kind, value and column


def as_rule(entry: Entry) -> Rule:
    """Return the rule that the page describes, or an error that says what is wrong with it."""
    column = {"column": entry["column"]} if entry.get("column") and entry["kind"] != "where" else {}
    kind: Any = KINDS[entry["kind"]]
    return kind(
        entry["name"], entry["label"], entry["value"], negated=bool(entry.get("negated")), **column
    )


class RulesFile:
    """Each edit reads the file anew, so that what an editor has saved is never overwritten."""

    def __init__(self, path: Path) -> None:
        self.path, self._toml = path, require("tomlkit", "workbench")
        self._history: list[tuple[str, str]] = []  # the content before and after each edit

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def entries(self) -> list[Entry]:
        """Return the rules that the page can edit: all but those with a file of keywords."""
        content = self._read()
        rules, tables = rules_in(content, self.path), tomllib.loads(content).get("rule", [])
        return [
            _entry(rule, rules)
            for rule, table in zip(rules.rules, tables, strict=True)
            if "keywords_file" not in table
        ]

    def save_rule(self, entry: Entry, was: Entry | None) -> None:
        """Add a rule, or change the one that `was` describes."""
        rule = as_rule(entry)
        if was is not None and was not in self.entries():
            raise InputError(
                f"{self.path} has changed since you opened the rule {was['name']!r}. Open it again."
            )
        value = getattr(rule, entry["kind"])
        wanted: Entry = {"name": rule.name, "not_label" if rule.negated else "label": rule.label}
        wanted[entry["kind"]] = list(value) if isinstance(value, tuple) else value
        wanted |= {"column": column} if (column := getattr(rule, "column", None)) else {}
        with self._editing() as document:
            if was is None:
                table = self._toml.item(wanted)
                table.trivia.indent = (
                    "" if document.as_string().endswith("\n\n") or not document else "\n"
                )
                document.setdefault("rule", self._toml.aot()).append(table)
            else:
                _update(_table(document, was["name"]), wanted)

    def drop_rule(self, name: str, classes: Sequence[str]) -> None:
        """Take out a rule. The classes are listed, so that none goes with its last rule."""
        with self._editing() as document:
            del document["rule"][document["rule"].index(_table(document, name))]
            if classes:
                document.setdefault("classes", list(classes))

    def drop_keyword(self, name: str, keyword: str) -> None:
        with self._editing() as document:
            table = _table(document, name)
            if keyword not in table.get("keywords", ()):
                raise InputError(f"{self.path} does not list {keyword!r} in the rule {name!r}.")
            _update(table, {**table, "keywords": [x for x in table["keywords"] if x != keyword]})

    def save_class(self, name: str, sentences: list[str], classes: Sequence[str]) -> None:
        """Add a class to the others, `classes`, if it is new, and set its description."""
        with self._editing() as document:
            if name not in classes:
                document.setdefault("classes", list(classes))
                if name not in document["classes"]:
                    document["classes"].append(name)
            if sentences:
                described = document.setdefault("descriptions", self._toml.table())
                described[name] = sentences if len(sentences) > 1 else sentences[0]
            else:
                document.get("descriptions", {}).pop(name, None)

    def drop_class(self, name: str, classes: Sequence[str]) -> None:
        with self._editing() as document:
            if any(
                not isinstance(t.get("label", t.get("not_label")), str)
                for t in document.get("rule", ())
            ):
                raise InputError(
                    f"{self.path} gives classes by position, so drop one in an editor."
                )
            document["classes"] = [other for other in classes if other != name]
            document.get("descriptions", {}).pop(name, None)
            if not document["classes"]:
                del document["classes"]
            if document.get("default") == name:
                del document["default"]

    def set_default(self, name: str | None) -> None:
        with self._editing() as document:
            if name is None:
                document.pop("default", None)
            else:
                document["default"] = name

    def undo(self) -> None:
        """Take back the last edit that was made here."""
        if not self._history or self._history[-1][1] != self._read():
            self._history.clear()
            raise InputError(
                f"{self.path} was edited elsewhere since, so there is nothing to undo."
            )
        self._write(self._history[-1][0])
        self._history.pop()

    @contextmanager
    def _editing(self) -> Iterator[Any]:
        """Yield the document, and write it if it was valid before and still is."""
        rules_in(before := self._read(), self.path)
        yield (document := self._toml.parse(before))
        rules_in(after := document.as_string(), self.path)
        if before != self._read():
            raise InputError(f"{self.path} was saved elsewhere just now. Try again.")
        if after != before:
            self._write(after)
            self._history.append((before, after))

    def _read(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    def _write(self, content: str) -> None:
        ending = "\r\n" if self.path.exists() and b"\r\n" in self.path.read_bytes() else "\n"
        with atomic_file(self.path) as scratch:
            scratch.write_text(content, encoding="utf-8", newline=ending)


def _entry(rule: Any, rules: RuleSet) -> Entry:
    kind = next(kind for kind in KINDS if hasattr(rule, kind))
    value, label = getattr(rule, kind), rule.label
    return {
        "name": rule.name,
        "label": rules.classes[label] if rules.classes and isinstance(label, int) else str(label),
        "negated": rule.negated,
        "kind": kind,
        "value": list(value) if isinstance(value, tuple) else value,
        "column": getattr(rule, "column", None),
    }


def _table(document: Any, name: str) -> Any:
    for table in document.get("rule", ()):
        if table["name"] == name:
            return table
    raise InputError(f"The rule {name!r} is not in the file that the workbench edits.")


def _update(table: Any, wanted: dict[str, Any]) -> None:
    """Change only what differs, so that the comments beside the rest stay."""
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, list) and isinstance(table.get(key), list):
            for gone in [item for item in table[key] if item not in value]:
                table[key].remove(gone)
            table[key].extend([item for item in dict.fromkeys(value) if item not in table[key]])
        elif table.get(key) != value:
            table[key] = value
