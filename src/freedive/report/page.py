"""The page of `report.html`: one file, whose script draws it from the data inside it."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from freedive.report import documents
from freedive.report.picking import SIZE, pick
from freedive.report.review import review_data
from freedive.report.scored import Fit
from freedive.report.wording import (
    Figures,
    basis,
    count,
    gold_note,
    harmless,
    majority_note,
    percent,
)

if TYPE_CHECKING:
    from jinja2 import Template

MAX_BYTES = 4_500_000  # of data
MAX_DOCUMENTS = 2_000  # or half as many, if they are long
MAX_RULES = 2_000
MAX_CELLS = 5_000  # of the confusion matrix
MAX_SLICES = 30
MAX_NAME = 120  # characters
EXCERPT, REVIEW_EXCERPT = 600, 2_000  # bytes
SCRIPTS = "dom", "overview", "rules", "scores", "answers", "documents", "review", "main"


def render(report: Figures, fit: Fit) -> str:
    """Return the report as one HTML page, which quotes a bounded sample of the documents."""
    listed = _listed_rules(report["rules"])
    masks, review = documents.kinds(fit), pick(fit)
    data = {"figures": _figures(report, listed), "kinds": documents.KINDS}
    size = MAX_DOCUMENTS // (1 if report["text_bytes"] < report["documents"] * EXCERPT / 2 else 2)
    while True:
        rows = documents.choose(report, fit, masks, review.rows, size)
        sizes = np.where(np.isin(rows, review.rows), REVIEW_EXCERPT, EXCERPT)
        data["documents"] = documents.describe(fit, masks, rows, sizes, listed)
        data["review"] = review_data(report, fit.sample, review, rows)
        # With no "<" in it, nothing in the data can end its element.
        encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace(
            "<", r"\u003c"
        )
        if len(encoded.encode()) <= MAX_BYTES or size == 1:
            break
        size = max(size // 2, 1)  # the ids are long, or the texts full of escapes
        review = pick(fit, min(SIZE, size // 2))
    return _template().render(report=report, quoted=len(rows), data=encoded)


def _listed_rules(rules: list[Figures]) -> np.ndarray:
    """Return the positions of the rules in the table: the broadest, if there are too many."""
    order = np.argsort([-rule["documents"] for rule in rules], kind="stable")
    return np.sort(order[:MAX_RULES])


def _figures(report: Figures, listed: np.ndarray) -> Figures:
    """Bound the figures, and name rules and classes by their position in the page's lists."""
    rules = [report["rules"][j] for j in listed]
    place = {rule["name"]: p for p, rule in enumerate(rules)}
    figures = report | {
        "rules": [
            rule
            | {
                "name": harmless(rule["name"], MAX_NAME),
                "labels": harmless(", ".join(rule["labels"]), MAX_NAME),
                "copy_of": rule["copy_of"] and harmless(rule["copy_of"], MAX_NAME),
            }
            for rule in rules
        ],
        "unlisted": len(report["rules"]) - len(rules),
        "conflicts": [
            [*(place[name] for name in pair["rules"]), pair["documents"]]
            for pair in report["conflicts"]
            if all(name in place for name in pair["rules"])
        ],
        "next_steps": [_target(step["see"], place) for step in report["next_steps"]],
    }
    if scores := report["scores"]:
        number = {found["name"]: c for c, found in enumerate(report["classes"])}
        cells = sorted(scores["confusion"], key=lambda cell: -cell["documents"])[:MAX_CELLS]
        figures["scores"] = scores | {
            "confusion": [[number[c["true"]], number[c["label"]], c["documents"]] for c in cells],
            "slices": scores["slices"][:MAX_SLICES],
        }
    return figures


def _target(see: Figures, place: dict[str, int]) -> Figures:
    if "rules" not in see:
        return see
    return {"rules": [place[name] for name in see["rules"] if name in place]}


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    def read(name: str) -> str:
        return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")

    def allow(code: str) -> str:
        return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"

    style, script = read("report.css"), "\n".join(read(f"{name}.js") for name in SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {allow(script)}; style-src {allow(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    helpers = {
        helper.__name__: helper for helper in (basis, count, gold_note, majority_note, percent)
    }
    parts = {"style": style, "script": script, "policy": policy}
    return environment.from_string(read("report.html"), helpers | parts)
