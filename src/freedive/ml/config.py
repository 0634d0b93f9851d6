"""The INI file that names the chosen candidate and its parameters."""

import ast
import configparser
import io
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from freedive.corpus import read_text
from freedive.errors import InputError, listing
from freedive.ml.candidates import CandidateModel, Modeldefs, as_models, configure, settings
from freedive.storage import StrPath


def format_config(name: str, parameters: Mapping[str, Any]) -> str:
    """Write a choice so that each value reads back with its type.

    >>> print(format_config("Forest", {"depth": None, "tag": "7", "rule": "gini"}))
    [Model]
    name = Forest
    <BLANKLINE>
    [Parameters]
    depth = None
    tag = '7'
    rule = gini
    """
    parser, text = _parser(), io.StringIO()
    parser["Model"] = {"name": name}
    parser["Parameters"] = {key: spell(value) for key, value in parameters.items()}
    parser.write(text)
    return text.getvalue()


def get_model(modeldefs: Modeldefs, configfile: StrPath | IO[str]) -> Any:
    """Return the unfitted model that a config file, or its path, chooses among candidates."""
    text = configfile.read() if hasattr(configfile, "read") else read_text(configfile)
    where = (
        configfile if not hasattr(configfile, "read") else getattr(configfile, "name", "The config")
    )
    parser = _parser()
    try:
        parser.read_string(text, source=str(where))
        name = parser.get("Model", "name")
    except configparser.Error as error:
        raise InputError(f"{where} needs a [Model] section with a name. {error}") from error
    if stray := set(parser.sections()) - {"Model", "Parameters"}:
        raise InputError(f"{where} has the section {listing(stray)}; only [Parameters] may follow.")
    models = {str(model.name).strip(): model for model in as_models(modeldefs)}
    if name not in models:
        raise InputError(f"{where} names {name!r}, but the candidates are {listing(models)}.")
    lines = parser["Parameters"] if parser.has_section("Parameters") else {}
    return configure(models[name], {key: _read(lines[key], key, models[name]) for key in lines})


def spell(value: Any) -> str:
    """Spell a value as Python does, but a plain word without quotes and a function by its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return value if value.isidentifier() and _literal(value) == value else repr(value)
    return getattr(value, "__name__", None) or " ".join(repr(value).split())


def _read(text: str, key: str, candidate: CandidateModel) -> Any:
    """Read a value. One that is not a literal, such as a whole step, is found in the grid."""
    values = {id(s[key]): s[key] for s in settings(candidate) if key in s}.values()
    found = [value for value in values if spell(value) == text]
    if len(found) > 1 and isinstance(_literal(text), str) and not isinstance(found[0], str):
        raise InputError(f"Several values of {key} in {candidate.name!r} are spelt {text}.")
    return found[0] if found else _literal(text)


def _literal(text: str) -> Any:
    try:
        return float(text) if text in ("inf", "-inf", "nan") else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def _parser() -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    return parser
