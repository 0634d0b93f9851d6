"""Read rules from TOML files, Python files, dictionaries and objects."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from freedive.corpus import execute_file, read_text
from freedive.errors import InputError, did_you_mean, listing
from freedive.rules.base import Rule, TextRule
from freedive.rules.dictionaries import SUFFIXES, read_dictionary
from freedive.rules.functions.function import LabelingFunction
from freedive.rules.ruleset import RuleSet
from freedive.rules.runner import KINDS

MAX_FILE_BYTES = 16 * 2**20
SETTINGS = "classes", "default", "balance"
RULE_KEYS = "name", "label", "not_label", *KINDS, "keywords_file", "column"


@dataclass
class _Part:
    """What one file or object contributes."""

    rules: list[Any]
    settings: dict[str, Any] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    descriptions: Mapping[str, Any] = field(default_factory=dict)


def load_rules(sources: Any) -> RuleSet:
    """Gather rules from TOML files, Python files, dictionaries and objects.

    A Python file gives every rule and labeling function that its variables hold, alone or in lists,
    and its variables `classes`, `default` and `balance`.

    Parameters
    ----------
    sources : path, rule, labeling function, `RuleSet`, or a list of these

    Returns
    -------
    RuleSet

    Examples
    --------
    >>> from freedive import KeywordRule
    >>> load_rules([KeywordRule("cash", "spam", ["cash"])]).names
    ('cash',)
    """
    if isinstance(sources, RuleSet):
        return sources
    if sources is None:
        sources = []
    elif isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    parts = [_part(source) for source in sources]
    files = [file for part in parts for file in part.files]
    try:
        settings: dict[str, Any] = {}
        for name, value in (item for part in parts for item in part.settings.items()):
            value = list(value) if isinstance(value, tuple) else value
            if settings.setdefault(name, value) != value:
                raise InputError(f"{name} is set twice, to {settings[name]!r} and {value!r}.")
        rules = [rule for part in parts for rule in part.rules]
        settings["descriptions"] = {c: x for part in parts for c, x in part.descriptions.items()}
        return replace(RuleSet(rules, **settings), files=tuple(files))
    except InputError as error:
        if not (named := [str(part.files[0]) for part in parts if part.files]):
            raise
        raise InputError(f"{', '.join(named)}: {error}") from error


def _part(source: Any) -> _Part:
    if isinstance(source, Rule | LabelingFunction):
        return _Part([source])
    if isinstance(source, RuleSet):
        return _Part(list(source.rules), _settings(vars(source)), [], source.descriptions or {})
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"{source!r} is not a rules file, a rule or a function made with @labeling_function()."
        )
    path = Path(source)
    if path.suffix.lower() == ".py":
        variables = vars(execute_file(path))
        rules = {id(rule): rule for rule in _collect(variables.values())}
        return _Part(list(rules.values()), _settings(variables), [path])
    if path.suffix.lower() in SUFFIXES:
        return _Part(list(read_dictionary(_within_limit(path))), {}, [path])
    return _from_toml(_read(path), path)


def rules_in(content: str, path: Path) -> RuleSet:
    """Return the rules that a TOML file at `path` would give, if it had this content."""
    part = _from_toml(content, path)
    return RuleSet(
        part.rules, **part.settings, descriptions=part.descriptions, files=tuple(part.files)
    )


def _from_toml(content: str, path: Path) -> _Part:
    try:
        return _parse(tomllib.loads(content), path)
    except (ValueError, RecursionError) as error:
        hint = ""
        if isinstance(error, tomllib.TOMLDecodeError) and "\\" in str(error):
            hint = ". Put a pattern with backslashes in single quotes."
        raise InputError(f"{path}: {error}{hint}") from error


def _read(path: Path) -> str:
    return read_text(_within_limit(path))


def _within_limit(path: Path) -> Path:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} passes the limit of {MAX_FILE_BYTES // 2**20} MiB for rules.")
    return path


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in SETTINGS if values.get(name) is not None}


def _collect(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        items = value.values() if isinstance(value, dict) else value
        for item in items if isinstance(value, list | tuple | dict) else [value]:
            if isinstance(item, Rule | LabelingFunction):
                yield item


def _parse(table: dict[str, Any], path: Path) -> _Part:
    _check_keys(table, ("rule", "descriptions", *SETTINGS), "")
    entries = table.get("rule", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("each rule starts with [[rule]], in double brackets.")
    described = table.get("descriptions", {})
    if not isinstance(described, dict):
        raise InputError("descriptions start with [descriptions], in single brackets.")
    part = _Part([], _settings(table), [path], described)
    if astray := [
        key for key in SETTINGS if key in described and key not in table.get("classes", ())
    ]:
        raise InputError(
            f"{astray[0]} belongs above [descriptions]. If it is a class, list all in `classes`."
        )
    if "default" in table:
        part.settings["default"] = _label(table["default"], table)
    for number, entry in enumerate(entries, 1):
        who = f"Rule {entry.get('name', number)!r}: "
        _check_keys(entry, RULE_KEYS, who)
        if "name" not in entry:
            raise InputError(f"{who}it has no name.")
        if "keywords_file" in entry:
            part.files.append(path.parent / str(entry.pop("keywords_file")))
            lines = [line for line in _read(part.files[-1]).splitlines() if line.strip()]
            own = entry.get("keywords", [])
            entry["keywords"] = (own if isinstance(own, list) else [own]) + lines
        label, kind = _one_of(entry, ("label", "not_label"), who), _one_of(entry, KINDS, who)
        if "column" in entry and not issubclass(KINDS[kind], TextRule):
            raise InputError(f"{who}a `{kind}` rule names its columns in the condition.")
        entry |= {"label": _label(entry.pop(label), table), "negated": label == "not_label"}
        part.rules.append(KINDS[kind](**entry))
    return part


def _label(value: Any, table: dict[str, Any]) -> Any:
    """Take a bare number as a position only among named classes: in [1, 2, 3], 1 is the name."""
    classes = table.get("classes")
    numbered = isinstance(classes, list) and all(
        str(name).lstrip("-").isdecimal() for name in classes
    )
    if isinstance(value, bool) or (isinstance(value, int) and numbered):
        return str(value)
    return value


def _check_keys(table: dict[str, Any], known: tuple[str, ...], who: str) -> None:
    for key in table:
        if key not in known:
            hint = did_you_mean(key.lower(), known) or f" The keys are {listing(known)}."
            hint = " It belongs above the first [[rule]]." if key in SETTINGS else hint
            raise InputError(f"{who}unknown key {key!r}.{hint}")


def _one_of(entry: dict[str, Any], keys: Iterable[str], who: str) -> str:
    found = [key for key in keys if key in entry]
    if len(found) != 1:
        raise InputError(f"{who}it needs exactly one of {listing(keys)}.")
    return found[0]
