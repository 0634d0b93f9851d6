"""How figures and names are written for people."""

import math
import unicodedata
from typing import Any

Figures = dict[str, Any]


def percent(share: float | None) -> str:
    """Write a share, so that a little never reads as none, nor most as all.

    >>> percent(0.835), percent(0.0001), percent(0.9999), percent(None)
    ('83.5%', '<0.1%', '>99.9%', '-')
    """
    if share is None:
        return "-"
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Write a number of things.

    >>> count(1, "rule"), count(1200, "class", "classes")
    ('1 rule', '1,200 classes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def harmless(text: str, most: int = 40) -> str:
    r"""Shorten a text, and spell out the characters that would act on a terminal.

    >>> print(harmless("red\x1b[31m\n"))
    red\x1b[31m\n
    """
    if len(text) <= most and text.isprintable():
        return text
    shown = "".join(ascii(c)[1:-1] if acts(c) else c for c in text[: most + 1])
    return shown if len(shown) <= most else shown[: most - 3] + "..."


def basis(report: Figures) -> str:
    """Say which documents the scores are on."""
    scores = report["scores"]
    if scores["against"] == "gold":
        return (
            f"{count(scores['documents'], 'gold label')} drawn at random, cross-validated: each "
            "is scored as if the fit had not seen it"
        )
    said = f"{count(scores['documents'], 'document')} with a true label"
    if scores["cross_validated"]:
        said += f" (cross-validated on the {scores['cross_validated']:,} that are gold too)"
    return said


def gold_note(report: Figures) -> str:
    """Say how many gold labels there are, and why they give no score if they are no random draw."""
    labels = count(report["gold"], "gold label")
    if (reason := report["gold_not_random"]) is None:
        return f"{labels}, {report['random_gold']:,} drawn at random."
    return (
        f"{labels}, not taken as a random draw: {reason}. They teach the model, but give no score "
        "and do not move the class balance."
    )


def share_note(report: Figures) -> str:
    """Say what the class shares are of, and whether they can be trusted."""
    shares = report["shares"]
    of = f"Shares are of the total of {harmless(shares['weight'])}. " if shares["weight"] else ""
    if shares["corrected"]:
        return (
            f"{of}The estimates and their 95% intervals are corrected by the "
            f"{count(report['random_gold'], 'gold label')} drawn at random."
        )
    return (
        f"{of}These shares are the labels' own, with any bias of the rules. Random gold labels "
        "give intervals."
    )


def teacher_note(report: Figures) -> str:
    """Say what the teacher cost, and how it agrees with the rules and the gold labels."""
    teacher = report["teacher"]
    tokens = f", {count(teacher['tokens'], 'token')}" * bool(teacher["tokens"])
    said = [
        f"Teacher {harmless(teacher['name'], 120)}: {count(teacher['documents'], 'document')}, "
        f"{count(teacher['calls'], 'new call')}{tokens}."
    ]
    if teacher["abstained"]:
        said.append(f"It named no class for {teacher['abstained']:,}.")
    for name, title in (("rules", "the rules"), ("gold", "the gold labels")):
        if (found := teacher[name])["documents"]:
            said.append(
                f"It agrees with {title} on {percent(found['agreement'])} "
                f"of {found['documents']:,}."
            )
    if teacher["ignored"]:
        said.append("Its answers are not shown to be better than chance, so they were not used.")
    return " ".join(said)


def sure_note(report: Figures) -> str:
    """Say how many labels are sure, or what it would take."""
    sure = report["sure"]
    wanted = f"{100 * sure['precision']:g}%"
    if sure["threshold"] is not None:
        return (
            f"{count(sure['documents'], 'label')} ({percent(sure['share'])}) are sure: with 90% "
            f"confidence, at least {wanted} of them are right."
        )
    if sure["more_gold"] is None:
        return (
            f"No label is sure: even the surest seem less than {wanted} right. Improve the rules, "
            "or ask for less."
        )
    least = "about" if report["random_gold"] else "at least"
    return (
        f"No label is sure. To show {wanted} takes {least} {sure['more_gold']:,} more gold labels "
        "drawn at random."
    )


def majority_note(report: Figures) -> str:
    """Say how majority vote is scored where the votes decide nothing."""
    if report["default"] is not None:
        return "Majority vote earns its share of a tie, and says the default where no rule fires."
    if report["multilabel"]:
        return "Majority vote earns its share of a tie, and says no class where no rule fires."
    return "Majority vote earns its share of a tie, or of a document on which no rule fires."


def acts(character: str) -> bool:
    """Say whether a character is invisible, or could move or restyle the text around it."""
    # Joiners are formatting characters too, but words in Persian and Hindi need them.
    kind = unicodedata.category(character)
    return kind in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in "\u200c\u200d"


def ratio(part: float, whole: float) -> float | None:
    """Return a share for JSON, or None if it is of nothing."""
    return plain(part / whole) if whole else None


def plain(value: float) -> float | None:
    """Return a number for JSON, which has no NaN."""
    return round(float(value), 6) if math.isfinite(value) else None
