"""What the page can ask for. Each action takes the bench and the request's JSON, by name."""

from collections.abc import Callable
from typing import Any

from freedive.errors import InputError
from freedive.report import Suggestions
from freedive.report.themes import themes as find_themes
from freedive.report.wording import Figures
from freedive.workbench.bench import Bench
from freedive.workbench.rules_file import Entry, as_rule

SUGGESTED = 10
WAYS = "chosen", "hard", "random"  # of picking a document: a later one tells more of the others


def themes(bench: Bench) -> list[Figures]:
    return find_themes(bench.view.held.chunk.texts)


def search(bench: Bench, words: str) -> Figures:
    return bench.view.search(words)


def read(bench: Bench, key: str) -> Figures:
    return bench.view.whole(bench.view.row_of(key))


def preview(bench: Bench, entry: Entry, replaces: str | None) -> Figures:
    with bench.changing:
        gold = bench.gold.labels()
    return bench.view.preview(as_rule(entry), replaces, gold)


def suggest(bench: Bench) -> Figures:
    if (run := bench.view.run) is None:
        raise InputError("First label a few documents of each class, or write a rule for each.")
    found = Suggestions.of(run.fitted, SUGGESTED)
    add = [vars(x) | {"rule": vars(x.rule)} for x in found.add]
    return {"add": add, "drop": list(map(vars, found.drop[:SUGGESTED]))}


def next_document(bench: Bench, seen: list[str], random: bool = False) -> Figures | None:
    with bench.changing:
        view, gold = bench.view, bench.gold.labels()
    found = bench.reviewer.next(view.doubtful[: 0 if random else None], gold, set(seen))
    return found and view.whole(found[0]) | {"picked": found[1]}


def answer(bench: Bench, key: str, names: list[str] | None, picked: str) -> None:
    view = bench.view
    ids = view.held.chunk.ids.slice(view.row_of(key), 1)
    label = (
        None
        if names is None
        else "|".join(view.classes[view.classes.position(n, "The label")] for n in names)
    )
    with bench.changing:
        if (earlier := bench.gold.labels().get(key)) and earlier.picked in WAYS:
            picked = max(picked, earlier.picked, key=WAYS.index)
        drawn = bench.reviewer.drawn_before(key) if picked == "random" and not earlier else []
        bench.gold.set(ids, "none" if label == "" else label, WAYS[WAYS.index(picked)], drawn)
    bench.follow()


def _edit(change: Callable[..., None]) -> Callable[..., None]:
    """Make a change to the rules file an action: one at a time, and with a refit after it."""

    def action(bench: Bench, **arguments: Any) -> None:
        with bench.changing:
            change(bench, **arguments)
        bench.follow()

    return action


@_edit
def save_rule(bench: Bench, entry: Entry, was: Entry | None) -> None:
    bench.view.preview(as_rule(entry), None, {})  # it may name a column that is not there
    bench.rules.save_rule(entry, was)


@_edit
def drop_rule(bench: Bench, name: str) -> None:
    bench.rules.drop_rule(name, bench.view.classes)


@_edit
def drop_keyword(bench: Bench, name: str, keyword: str) -> None:
    bench.rules.drop_keyword(name, keyword)


@_edit
def save_class(bench: Bench, name: str, sentences: list[str]) -> None:
    classes = bench.view.classes
    bench.rules.save_class(
        name if (c := classes.find(name)) is None else classes[c], sentences, classes
    )


@_edit
def drop_class(bench: Bench, name: str) -> None:
    view = bench.view
    if used := sum(
        view.classes.find(name) in view.label(x.label) for x in bench.gold.labels().values()
    ):
        raise InputError(f"{name!r} is the gold label of {used:,} documents. Change those first.")
    bench.rules.drop_class(name, view.classes)


@_edit
def set_default(bench: Bench, name: str | None) -> None:
    bench.rules.set_default(name)


@_edit
def undo(bench: Bench) -> None:
    bench.rules.undo()


ACTIONS: dict[str, Callable[..., Any]] = {
    "themes": themes,
    "search": search,
    "read": read,
    "preview": preview,
    "suggest": suggest,
    "next": next_document,
    "answer": answer,
    "save-rule": save_rule,
    "drop-rule": drop_rule,
    "drop-keyword": drop_keyword,
    "save-class": save_class,
    "drop-class": drop_class,
    "set-default": set_default,
    "undo": undo,
    "teach": Bench.ask_teacher,
    "export": Bench.export,
}
