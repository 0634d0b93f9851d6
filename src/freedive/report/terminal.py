"""The short summary that ends `freedive label`."""

from rich.cells import cell_len

from freedive.report.wording import (
    Figures,
    basis,
    count,
    gold_note,
    harmless,
    majority_note,
    percent,
    ratio,
    share_note,
    sure_note,
    teacher_note,
)

MAX_CLASSES, MAX_RULES, MAX_DEAD, MAX_NOTES = 12, 25, 8, 20


def as_text(report: Figures) -> str:
    """Return a screenful about the documents, the classes, the rules and any scores."""
    parts = _documents(report), _classes(report), _rules(report), _scores(report)
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _documents(report: Figures) -> list[str]:
    documents, conflicted = report["documents"], report["conflicted"]
    kind = (report["split"] or "documents").removesuffix("s")
    line = (
        f"{count(documents, kind)}. Coverage {percent(report['coverage'])}: "
        f"the rules fire on {report['covered']:,}, and conflict on {conflicted:,} "
        f"({percent(ratio(conflicted, documents))})."
    )
    notes = [harmless(note, 500) for note in report["notes"][:MAX_NOTES]]
    if more := len(report["notes"][MAX_NOTES:]):
        notes.append(f"and {more:,} more: see the notes in report.json")
    lines = [line if report["rules"] else f"{count(documents, kind)}, and no rules."]
    said = ("gold", gold_note), ("teacher", teacher_note), ("sure", sure_note)
    return [*notes, *lines, *(note(report) for name, note in said if report[name])]


def _classes(report: Figures) -> list[str]:
    shares = report["shares"]
    classes = [a | b for a, b in zip(report["classes"], shares["classes"], strict=True)]
    if len(classes) > MAX_CLASSES:
        classes = sorted(classes, key=lambda found: -found["documents"])
    rows = [[harmless(c["name"]), f"{c['documents']:,}", percent(c["share"])] for c in classes]
    head, none = ["Class", (report["split"] or "documents").title(), "Share"], report["unlabelled"]
    if shares["corrected"]:
        head.append("95% interval")
        for row, found in zip(rows, classes, strict=True):
            row.append(f"{percent(found['low'])} to {percent(found['high'])}")
    plain = len(head) == 3 and not shares["weight"]
    last = ["(no class)", f"{none:,}", percent(ratio(none, report["documents"])) * plain, ""]
    lines = _table([head, *rows[:MAX_CLASSES], *[last[: len(head)]] * bool(none)])
    if rest := len(classes[MAX_CLASSES:]):
        lines.append(f"and {count(rest, 'smaller class', 'smaller classes')}: see the report")
    return [*lines, share_note(report)]


def _rules(report: Figures) -> list[str]:
    rules, measured = report["rules"], report["scores"] is not None
    if not rules:
        return []
    if len(rules) > MAX_RULES:
        rules = sorted(rules, key=lambda rule: -rule["documents"])
    rows = [["Rule", "Votes for", "Coverage", "Conflicts", *["Precision"] * measured, ""]]
    for rule in rules[:MAX_RULES]:
        figures = [percent(rule["coverage"]), percent(rule["conflict"])]
        if measured:
            judged = rule["precision_documents"]
            figures.append(f"{percent(rule['precision'])} of {judged:,}" if judged else "-")
        labels = harmless(", ".join(rule["labels"]), 24)
        rows.append([harmless(rule["name"]), labels, *figures, _note(rule)])
    lines = _table(rows, left=(0, 1, len(rows[0]) - 1))
    if rest := rules[MAX_RULES:]:
        lines.append(f"and {count(len(rest), 'narrower rule')}: see the report")
    if dead := [harmless(rule["name"]) for rule in rest if rule["dead"]]:
        more = f" and {len(dead) - MAX_DEAD:,} more" * (len(dead) > MAX_DEAD)
        lines.append(f"Dead, never fired: {', '.join(dead[:MAX_DEAD])}{more}")
    return lines


def _note(rule: Figures) -> str:
    if rule["dead"]:
        return "dead: never fires"
    if rule["copy_of"] is not None:
        return f"near-copy of {harmless(rule['copy_of'])}"
    return "the text contradicts it" if rule["contradicted"] else ""


def _scores(report: Figures) -> list[str]:
    if (scores := report["scores"]) is None:
        return []
    name, covered = "Exact match" if report["multilabel"] else "Accuracy", scores["covered"]
    pairs = [
        (name, scores["accuracy"], scores["majority_accuracy"]),
        ("Macro F1", scores["macro_f1"], scores["majority_macro_f1"]),
    ]
    if 0 < covered["documents"] < scores["documents"]:
        where = f"{name} on the {covered['documents']:,} with a vote"
        pairs.append((where, covered["accuracy"], covered["majority_accuracy"]))
    rows = [[title, percent(ours), percent(theirs)] for title, ours, theirs in pairs]
    table = _table([["", "freedive", "Majority vote"], *rows])
    low, high = map(percent, scores["accuracy_interval"])
    first = f"Scores on {basis(report)}."
    return [first, *table, f"{name}, 95% interval: {low} to {high}.", majority_note(report)]


def _table(rows: list[list[str]], left: tuple[int, ...] = (0,)) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column in left else space + cell

    return ["  ".join(pad(*cell) for cell in enumerate(row)).rstrip() for row in rows]
