"""The page of `report.html`."""

import html

from freedive.report.scored import Fit
from freedive.report.scores import Figures
from freedive.report.terminal import as_text


def render(report: Figures, fit: Fit) -> str:
    """Return the report as one HTML page."""
    return f"<!doctype html><meta charset=utf-8><pre>{html.escape(as_text(report))}</pre>"
