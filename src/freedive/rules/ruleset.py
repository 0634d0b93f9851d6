"""Declarative rules and labeling functions together, with the classes that they vote on."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from freedive.classes import Classes, number_in
from freedive.errors import InputError, listing
from freedive.rules.ballots import Ballots
from freedive.rules.base import Rule, TextRule
from freedive.rules.documents import Documents
from freedive.rules.functions.calling import FunctionError
from freedive.rules.hits import Answer, Hits
from freedive.rules.runner import KINDS, find_hits, is_declarative
from freedive.storage import State
from freedive.votes import Outcomes, Votes

MAX_RULES, MAX_CLASSES = 20_000, 2_000
NUMBER = re.compile(r"\d+|false|true", re.IGNORECASE)  # a class's name that a boolean may stand for


@dataclass(frozen=True)
class MissingFunction:
    """Stands for a labeling function in a loaded model, since a file holds no code."""

    name: str


@dataclass(frozen=True, eq=False)
class RuleSet:
    """What a rules file holds.

    Parameters
    ----------
    rules : sequence of declarative rules and labeling functions
    classes : sequence of str, optional
        By default the labels that the rules use, sorted. A number is a position in this list.
    default : str, optional
        The class of a document that no other class claims.
    balance : dict, optional
        How common each class is, roughly.
    descriptions : dict, optional
        What each class means: a sentence, or a list of sentences and examples.
    """

    rules: Any
    classes: Any = None
    default: int | str | None = None
    balance: Mapping[Any, float] | None = None
    descriptions: Mapping[str, Any] | None = None
    # Where the classes were found and not listed, the number 3 is the class named "3".
    listed: bool = field(default=True, repr=False, kw_only=True)
    files: tuple[Any, ...] = field(default=(), repr=False, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", tuple(self.rules))
        if len(self.rules) > MAX_RULES:
            raise InputError(
                f"There are {len(self.rules):,} rules, past the limit of {MAX_RULES:,}."
            )
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(f"Each rule needs its own name, and these repeat: {listing(twice)}.")
        if not isinstance(self.default, str | int | None) or self.default in ("", -1):
            raise InputError(f"default must be a class, not {self.default!r}.")
        if self.balance is not None and not (
            isinstance(self.balance, Mapping)
            and all(isinstance(v, Real) and 0 < float(v) < math.inf for v in self.balance.values())
        ):
            raise InputError(
                "balance must give each class a number above zero, as in { ham = 9, spam = 1 }, "
                f"not {self.balance!r}."
            )
        object.__setattr__(self, "descriptions", _check_descriptions(self.descriptions))
        if self.classes is not None:
            object.__setattr__(self, "classes", Classes.declared(self.classes))
            if (count := len(self.classes)) > MAX_CLASSES:
                raise InputError(f"There are {count:,} classes, past the limit of {MAX_CLASSES:,}.")
            self.outcomes(())
            self.default_class()
            self.class_balance()
            self.described()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(rule.name for rule in self.rules)

    @property
    def origin(self) -> str:
        """Where the rules came from, for messages."""
        return str(self.files[0]) if self.files else "rules"

    @cached_property
    def declarative(self) -> dict[int, Rule]:
        """The declarative rules, by position."""
        return {j: rule for j, rule in enumerate(self.rules) if is_declarative(rule)}

    @cached_property
    def functions(self) -> dict[int, Any]:
        """The labeling functions and the subclasses of `Rule`, by position."""
        return {j: rule for j, rule in enumerate(self.rules) if not is_declarative(rule)}

    def searching(self, text: str) -> dict[int, Any]:
        """The rules that search the documents' own texts, and so have places there, by position."""
        rules = self.declarative.items()
        return {j: rule for j, rule in rules if isinstance(rule, TextRule) and rule.searches(text)}

    def columns(self, text: str, available: Iterable[str]) -> list[str]:
        """Return the columns that the declarative rules read. A function may read any."""
        available = list(available)
        needed = [
            name for rule in self.declarative.values() for name in rule._reads(text, available)
        ]
        return list(dict.fromkeys(needed))

    def cast(
        self, documents: Documents, earlier: "tuple[RuleSet, Ballots] | None" = None
    ) -> Ballots:
        """Run the rules, but for those whose answers are in an `earlier` cast on the documents."""
        parts, kept = [], {}
        if earlier is not None and earlier[0]._has_names == self._has_names:
            now = {rule.name: j for j, rule in enumerate(self.rules)}
            kept = {
                old: now[rule.name]
                for old, rule in enumerate(earlier[0].rules)
                if rule.name in now and self.rules[now[rule.name]] == rule
            }
            hits = earlier[1].hits
            parts.append(hits.keep([j in kept for j, _ in hits.answers]).moved(kept))
        new = sorted(set(range(len(self.rules))) - set(kept.values()))
        hits = find_hits([self.rules[j] for j in new], replace(documents, booleans=True))
        parts.append(self._without_booleans(hits.moved(new), documents.first_row))
        return Ballots.of(Hits.join(parts), len(documents))

    def with_classes(self, answers: Iterable[Answer]) -> Self:
        """Fix the classes, if they were not listed, as those that the rules and settings name."""
        if self.classes is not None:
            return self
        said = [(f"rule {self.rules[j].name!r}", label) for j, label in self._with_own(answers)]
        if self.default is not None:
            said.append(("the default", self.default))
        said += [("a description", name) for name in self.descriptions or ()]
        numbers = [(who, label) for who, label in said if not isinstance(label, str)]
        names = [(who, label) for who, label in said if number_in(label) is None]
        if numbers and names:
            raise InputError(
                f"Class numbers and names are mixed: {numbers[0][0]} says {numbers[0][1]} and "
                f"{names[0][0]} says {names[0][1]!r}. List the classes in order, as "
                "`classes = [...]`, so that each number has one meaning."
            )
        return replace(self, classes=Classes.among(str(label) for _, label in said), listed=False)

    def outcomes(self, answers: Iterable[Answer]) -> Outcomes:
        """Return the columns of the votes: every declarative rule's, and these answers'."""
        keys = sorted({self._outcome(answer) for answer in self._with_own(answers)})
        source, label = np.array(keys, np.int64).reshape(-1, 2).T
        negated = np.array([getattr(rule, "negated", False) for rule in self.rules], bool)[source]
        sizes = len(self.rules), len(self.classes)
        return Outcomes(source, label, negated, *sizes, self.names, tuple(self.classes))

    def votes(self, ballots: Ballots, outcomes: Outcomes | None = None) -> Votes:
        """Turn answers into votes, over the given outcomes or else their own."""
        if outcomes is None:
            outcomes = self.outcomes(ballots.answers)
        keys = zip(outcomes.source.tolist(), outcomes.label.tolist(), strict=True)
        column = {key: position for position, key in enumerate(keys)}
        columns = np.array([column[self._outcome(answer)] for answer in ballots.answers], np.int32)
        return Votes.from_pairs(
            ballots.rows, columns[ballots.codes], len(ballots.lengths), outcomes
        )

    def default_class(self) -> int | None:
        """Return the position of the default class."""
        return None if self.default is None else self._class(self.default, "default")

    def class_balance(self) -> np.ndarray | None:
        """Return the balance in class order, as it was written."""
        if self.balance is None:
            return None
        shares = {self._class(name, "balance"): share for name, share in self.balance.items()}
        if missing := [name for c, name in enumerate(self.classes) if c not in shares]:
            raise InputError(f"balance must name every class, and lacks {listing(missing)}.")
        return np.array([shares[c] for c in range(len(self.classes))], float)

    def described(self) -> list[tuple[str, ...]]:
        """Return each class's sentences, in class order."""
        found: list[tuple[str, ...]] = [()] * len(self.classes)
        for name, sentences in (self.descriptions or {}).items():
            found[self.classes.position(name, "descriptions")] += sentences
        return found

    def to_state(self) -> State:
        kinds = {kind: key for key, kind in KINDS.items()}
        rules = [
            {"kind": kinds[type(rule)], **asdict(rule)}
            if is_declarative(rule)
            else {"kind": "function", "name": rule.name}
            for rule in self.rules
        ]
        balance = None if self.balance is None else dict(self.balance)
        settings = {"default": self.default, "balance": balance, "listed": self.listed}
        return {
            "rules": rules,
            "classes": list(self.classes),
            "descriptions": self.descriptions,
            **settings,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        kinds = {**KINDS, "function": MissingFunction}
        for rule in state["rules"]:
            if rule["kind"] == "keywords":
                rule["format1"] = rule.get("format1", True) is True
        rules = [kinds[rule.pop("kind")](**rule) for rule in state["rules"]]
        settings = list(state["classes"]), state["default"], state["balance"]
        return cls(rules, *settings, state.get("descriptions"), listed=state["listed"])

    @cached_property
    def _has_names(self) -> bool:
        labels = [rule.label for rule in self.declarative.values()]
        return any(
            map(
                _is_name, [*(self.classes or ()), self.default, *labels, *(self.descriptions or ())]
            )
        )

    def _without_booleans(self, hits: Hits, first_row: int) -> Hits:
        """Beside class names, False abstains and True is refused. Otherwise they are 0 and 1."""
        labels = [label for _, label in hits.answers]
        if not any(isinstance(label, bool) for label in labels):
            return hits
        if not (self._has_names or any(map(_is_name, labels))):
            numbers = [(j, int(x) if isinstance(x, bool) else x) for j, x in hits.answers]
            return replace(hits, answers=numbers)
        if len((wrong := hits.keep([label is True for label in labels])).rows):
            problem = "returned True, which is no class. Return a class's name, or None to abstain."
            raise FunctionError(self.names[wrong.rules[0]], first_row + int(wrong.rows[0]), problem)
        return hits.keep([label is not False for label in labels])

    def _with_own(self, answers: Iterable[Answer]) -> list[Answer]:
        own = [(j, rule.label) for j, rule in self.declarative.items()]
        return own + sorted(set(answers) - set(own), key=lambda a: (a[0], str(a[1])))

    def _outcome(self, answer: Answer) -> tuple[int, int]:
        return answer[0], self._class(answer[1], f"Rule {self.rules[answer[0]].name!r}")

    def _class(self, label: int | str, where: str) -> int:
        if isinstance(label, str) or not self.listed:
            return self.classes.position(str(label), where)
        if not 0 <= label < len(self.classes):
            raise InputError(
                f"{where}: {label} is not a position among the classes {listing(self.classes)}."
            )
        return int(label)


def _check_descriptions(given: Any) -> dict[str, tuple[str, ...]] | None:
    if given is not None and not isinstance(given, Mapping):
        raise InputError('descriptions must be a table, as in [descriptions] spam = "Adverts."')
    found = {
        str(name): tuple(x) if isinstance(x, list | tuple) else (x,)
        for name, x in (given or {}).items()
    }
    for name, sentences in found.items():
        if not (
            name.strip() and sentences and all(isinstance(x, str) and x.strip() for x in sentences)
        ):
            raise InputError(f"The description of {name!r} must be a sentence, or a list of them.")
    return found or None


def _is_name(label: object) -> bool:
    return isinstance(label, str) and not NUMBER.fullmatch(label)
