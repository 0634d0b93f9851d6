"""The page of `report.html`: one file, whose script draws it from the data inside it."""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from freedive.report import documents
from freedive.report.picking import SIZE, pick
from freedive.report.review import review_data
from freedive.report.scored import Fit
from freedive.report.wording import (
    Figures,
    basis,
    gold_note,
    harmless,
    majority_note,
    share_note,
    sure_note,
    teacher_note,
)
from freedive.rules.runner import KINDS, is_declarative

MAX_BYTES = 4_500_000  # of data
MAX_DOCUMENTS = 2_000  # or half as many, if they are long
MAX_RULES = 2_000
MAX_CELLS = 5_000  # of the confusion matrix
MAX_SLICES = 30
MAX_NAME, MAX_DEFINITION = 120, 600  # characters
EXCERPT, REVIEW_EXCERPT = 600, 12_000  # bytes
SCRIPTS = "dom", "charts", "overview", "shares", "rules", "scores", "documents", "review", "page"


def render(report: Figures, fit: Fit) -> str:
    """Return the report as one HTML page, which quotes a bounded sample of the documents."""
    return _page(
        data=page_data(report, fit), panels="", title="report", **_assets(["answers", "main"], [])
    )


def render_live(panels: str, scripts: Sequence[str], style: str) -> str:
    """Return the same page with more in it, for a server that will give it its data."""
    return _page(data="null", panels=panels, title="workbench", **_assets(scripts, [style]))


def page_data(report: Figures, fit: Fit, reviews: int = SIZE, most: int = MAX_DOCUMENTS) -> str:
    """Return all that the page's script draws, as JSON, with so many documents to review."""
    listed = listed_rules(report["rules"])
    masks, review = documents.kinds(fit), pick(fit, reviews) if reviews else None
    data: Figures = {"figures": _figures(report, fit, listed), "kinds": documents.KINDS}
    data["words"], size = _words(report), most
    size //= 1 if report["text_bytes"] < report["documents"] * EXCERPT / 2 else 2
    review_size = REVIEW_EXCERPT
    while True:
        first = review.rows if review else np.empty(0, np.int64)
        rows = documents.choose(report, fit, masks, first, size)
        sizes = np.where(np.isin(rows, first), review_size, EXCERPT)
        data["documents"] = documents.describe(fit, masks, rows, sizes, listed)
        data["review"] = review and review_data(report, fit.sample, review, rows)
        # With no "<" in it, nothing in the data can end its element.
        encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace(
            "<", r"\u003c"
        )
        if len(encoded.encode()) <= MAX_BYTES or size == 1:
            return encoded
        # The ids are long, or the texts full of escapes.
        size, review_size = max(size // 2, 1), max(review_size // 2, EXCERPT)
        review = review and pick(fit, min(reviews, size // 2))


def _words(report: Figures) -> dict[str, str]:
    """Return the sentences that the terminal's summary has too."""
    said = {"gold": gold_note, "teacher": teacher_note, "sure": sure_note, "shares": share_note}
    words = {name: note(report) for name, note in said.items() if report[name]}
    return words | (
        {"basis": basis(report), "majority": majority_note(report)} if report["scores"] else {}
    )


def _definition(rule: Any) -> str:
    """Say what a rule looks for."""
    for kind in KINDS:
        if is_declarative(rule) and (value := getattr(rule, kind, None)):
            column = f" in {rule.column}" if getattr(rule, "column", None) else ""
            shown = value if isinstance(value, str) else ", ".join(value[:MAX_DEFINITION])
            return harmless(f"{kind}{column}: {shown}", MAX_DEFINITION)
    return "a Python function"


def listed_rules(rules: list[Figures]) -> np.ndarray:
    """Return the positions of the rules in the table: the broadest, if there are too many."""
    order = np.argsort([-rule["documents"] for rule in rules], kind="stable")
    return np.sort(order[:MAX_RULES])


def _figures(report: Figures, fit: Fit, listed: np.ndarray) -> Figures:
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
                "definition": _definition(fit.rules.rules[j]),
            }
            for j, rule in zip(listed, rules, strict=True)
        ],
        "unlisted": len(report["rules"]) - len(rules),
        "conflicts": [
            [*(place[name] for name in pair["rules"]), pair["documents"]]
            for pair in report["conflicts"]
            if all(name in place for name in pair["rules"])
        ],
        "next_steps": [
            step | {"see": _target(step["see"], place)} for step in report["next_steps"]
        ],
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


def _assets(scripts: Sequence[str], styles: Sequence[str]) -> dict[str, str]:
    """Return the page's style and script, and a policy that allows nothing else.

    `scripts` are names of the report's own files, or code.
    """

    def allow(code: str) -> str:
        return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"

    style = "\n".join([_read("report.css"), *styles])
    script = "\n".join(_read(f"{x}.js") if x.isidentifier() else x for x in (*SCRIPTS, *scripts))
    policy = (
        f"default-src 'none'; script-src {allow(script)}; style-src {allow(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * bool(styles)
    )
    return {"style": style, "script": script, "policy": policy}


def _read(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")


def _page(**parts: str) -> str:
    """Fill the frame. No part is a user's text but the data, which cannot end its element."""
    return Template(_read("report.html")).substitute(parts)
