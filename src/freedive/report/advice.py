"""What to do next, in plain sentences, the most useful first."""

from collections.abc import Iterable, Iterator

from freedive.report.scores import interval
from freedive.report.wording import Figures, count, harmless, percent, ratio

MAX_STEPS = 6
LOW_COVERAGE = 0.8
NOTABLE = 0.01  # of the documents


def next_steps(report: Figures) -> list[Figures]:
    """Return steps, each with a `title`, a `text`, and in `see` what the page should show."""
    steps = [*_fix_rules(report), *_widen(report), *_tidy(report)][: MAX_STEPS - 1]
    return [*steps, _review(report)]


def _fix_rules(report: Figures) -> Iterator[Figures]:
    rules, scores = sorted(report["rules"], key=lambda r: -r["documents"]), report["scores"]
    wrong = [r for r in rules if r["precision_interval"] and r["precision_interval"][1] < 0.5]
    if wrong:
        rule, *rest = wrong
        others = f" So {'is' if len(rest) == 1 else 'are'} {_names(rest)}." if rest else ""
        yield _step(
            f"Fix or drop the rule {_names([rule])}.",
            f"It is right on {percent(rule['precision'])} of the "
            f"{count(rule['precision_documents'], 'document')} that can be checked, so it is "
            f"mostly wrong.{others}",
            rules=[rule["name"]],
        )
    if doubted := [r for r in rules if r["contradicted"] and r not in wrong[:1]]:
        yield _step(
            f"Check the {'rule' if len(doubted) == 1 else 'rules'} {_names(doubted)}.",
            "Most of the documents matched read like another class. The label may be wrong, or a "
            "keyword too broad.",
            rules=[doubted[0]["name"]],
        )
    disputed = [r for r in rules if r not in (*wrong, *doubted) and _is_disputed(r)]
    if disputed:
        yield _step(
            f"Check the {'rule' if len(disputed) == 1 else 'rules'} {_names(disputed)}.",
            "The teacher disagrees on most of the matches that it was asked about, which were the "
            "doubtful ones. `freedive suggest` names keywords to drop.",
            rules=[disputed[0]["name"]],
        )
    if scores and scores["majority_accuracy"] > scores["accuracy_interval"][1]:
        yield _step(
            "State how common the classes are.",
            f"Majority vote scores {percent(scores['majority_accuracy'])} here, and freedive only "
            f"{percent(scores['accuracy'])}. A `balance` in the rules file, or some gold labels, "
            "keeps the model from being misled by the text.",
            section="scores",
        )
    if report["conflicts"]:
        pair = report["conflicts"][0]
        if pair["documents"] >= NOTABLE * report["documents"]:
            yield _step(
                f"Settle the conflict between {_quoted(pair['rules'])}.",
                f"They disagree on {count(pair['documents'], 'document')}. Read a few, and "
                "narrow the rule that is wrong.",
                rules=pair["rules"],
            )


def _is_disputed(rule: Figures) -> bool:
    asked = rule["teacher_documents"]
    bounds = interval((rule["teacher_agreement"] or 0) * asked, asked)
    return bounds is not None and bounds[1] < 0.5


def _widen(report: Figures) -> Iterator[Figures]:
    voted = {label for rule in report["rules"] if not rule["dead"] for label in rule["labels"]}
    voted.update(report["described"])
    names = [found["name"] for found in report["classes"]]
    if bare := [name for name in names if name not in voted and name != report["default"]]:
        yield _step(
            f"Write a rule for {_quoted(bare)}.",
            f"No rule that fires votes for {'this class' if len(bare) == 1 else 'these classes'}, "
            "and a class with neither a rule nor a gold label gets no documents.",
            kind="uncovered",
        )
    if report["coverage"] < LOW_COVERAGE:
        left = report["documents"] - report["covered"]
        yield _step(
            "Cover more documents.",
            f"No rule fires on {count(left, 'document')} "
            f"({percent(ratio(left, report['documents']))}), so only the text decides there. "
            "`freedive suggest` proposes keywords.",
            kind="uncovered",
        )


def _tidy(report: Figures) -> Iterator[Figures]:
    if dead := [rule for rule in report["rules"] if rule["dead"]]:
        yield _step(
            f"Fix or drop {_names(dead)}.",
            f"{'This rule never fires' if len(dead) == 1 else 'These rules never fire'}. Check "
            "the spelling: a keyword matches whole words only. Before you drop a class's only "
            "rule, list all the classes in `classes`.",
            section="rules",
        )
    if copies := [rule for rule in report["rules"] if rule["copy_of"] is not None]:
        yield _step(
            f"Merge {_names(copies[:1])} into {_quoted([copies[0]['copy_of']])}.",
            "They fire on nearly the same documents, so they count as one.",
            rules=[copies[0]["name"]],
        )


def _review(report: Figures) -> Figures:
    if report["gold"] >= report["documents"]:
        text = "Every document has a gold label. The model doubts these, if any."
        return _step("Check the gold labels.", text, kind="mislabelled")
    title = "Label some more documents." if report["gold"] else "Label some documents."
    text = "Your answers correct the model where it is weakest."
    if report["scores"] is None:
        text = f"No label has been checked at random yet, so the accuracy is not known. {text}"
    return _step(title, text, section="review")


def _step(title: str, text: str, **see: object) -> Figures:
    return {"title": title, "text": text, "see": see}


def _names(rules: Iterable[Figures]) -> str:
    return _quoted([rule["name"] for rule in rules])


def _quoted(names: list[str], most: int = 3) -> str:
    shown = [f"“{harmless(name, 60)}”" for name in names[:most]]
    shown += [f"{len(names) - most:,} more"] * (len(names) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
