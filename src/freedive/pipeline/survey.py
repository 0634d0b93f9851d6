"""The first pass: count what the rules and the known labels say, and check it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from freedive.classes import Classes, fold, is_blank
from freedive.errors import InputError, TooLittleError
from freedive.models.schemes import Scheme
from freedive.pipeline.chunks import MAX_READ, Chunk, Chunks
from freedive.pipeline.known import Known, Meanings
from freedive.rules import RuleSet
from freedive.rules.hits import Answer
from freedive.votes import Outcomes

SELDOM = 0.1  # of a function's answers, or of the documents
OTHER = "other", "others", "none", "none of the above", "misc", "miscellaneous"


@dataclass
class Seen:
    """Some documents' known labels: how many, where each value first is, the entries used."""

    count: int = 0
    values: dict[str, tuple[int, int | None]] = field(default_factory=dict)  # row and entry
    matches: list[np.ndarray] = field(default_factory=list)  # pairs of an entry and a row

    def add(self, later: "Seen") -> None:
        self.count += later.count
        self.values |= {v: first for v, first in later.values.items() if v not in self.values}
        self.matches += later.matches


@dataclass
class Survey:
    """Counts that add up across chunks."""

    documents: int = 0
    size: int = 0  # about the bytes of text that the model would read
    long: int = 0  # documents that it would not read to the end
    answers: Counter[Answer] = field(default_factory=Counter)
    gold: Seen = field(default_factory=Seen)
    truth: Seen = field(default_factory=Seen)
    whole_size: int = 0  # the bytes of all the text

    def notes(self) -> list[str]:
        """Suggest passages, if many documents are too long for the text model."""
        note = (
            f"{self.long:,} of the {self.documents:,} documents are longer than the {MAX_READ:,} "
            "characters that the text model reads. --split paragraphs labels their parts."
        )
        return [note] if self.long >= SELDOM * self.documents else []


def take_survey(chunks: Chunks, gold: Known, truth: Known) -> Survey:
    """Run the rules over the corpus."""
    total = Survey()
    for part in chunks.each(partial(_survey, gold, truth), "Running the rules"):
        total.documents += part.documents
        total.size += part.size
        total.whole_size += part.whole_size
        total.long += part.long
        total.answers += part.answers
        total.gold.add(part.gold)
        total.truth.add(part.truth)
    return total


def settle_classes(rules: RuleSet, survey: Survey, scheme: Scheme) -> RuleSet:
    """Fix the classes. Beside descriptions, one called "other" that has no rule is the default."""
    rules = _with_classes(rules, survey, scheme)
    if rules.default is not None or not rules.descriptions:
        return rules
    voted = rules.outcomes(survey.answers).label
    rest = [name for c, name in enumerate(rules.classes) if fold(name) in OTHER and c not in voted]
    return replace(rules, default=rest[0]) if rest else rules


def _with_classes(rules: RuleSet, survey: Survey, scheme: Scheme) -> RuleSet:
    """Unless the classes are listed or the rules name two, gold labels add theirs."""
    if rules.classes is not None:
        return rules
    _check_answers(rules, survey.answers)
    named = replace(rules, balance=None).with_classes(survey.answers).classes
    if len(named) > 1:
        return rules.with_classes(survey.answers)
    given = [name for x in survey.gold.values if not is_blank(x) for name in scheme.names_in(x)]
    return replace(rules, classes=Classes.among([*named, *given]), listed=False)


def _check_answers(rules: RuleSet, answers: Counter[Answer]) -> None:
    """Refuse a function's stray answers, such as "PIN." or "not sure", which would become classes.

    An answer is stray if it is a commoner class with other punctuation, or if the function seldom
    names a class that no keyword, pattern, condition or default names.
    """
    named = [*(rule.label for rule in rules.declarative.values()), *(rules.descriptions or ())]
    known = Classes.among(str(label) for label in [*named, rules.default] if label is not None)
    by_function: dict[int, dict[str, int]] = {j: {} for j in rules.functions}
    spelt = {_letters(name): name for name in known}
    for (j, label), count in answers.most_common():
        if j in by_function and isinstance(label, str):
            by_function[j][label] = count
            spelt.setdefault(_letters(label), label)
    for j, said in by_function.items():
        stray = {label: count for label, count in said.items() if known.find(label) is None}
        if not named or sum(stray.values()) >= SELDOM * sum(said.values()):
            stray = {x: n for x, n in stray.items() if fold(x) != fold(spelt[_letters(x)])}
        if stray:
            shown = ", ".join(f"{x!r:.60} ({n:,})" for x, n in list(stray.items())[:10])
            raise InputError(
                f"{rules.origin}: the function {rules.names[j]!r} now and then answers {shown}. "
                "Return a class's name or None there. If these are classes, list all in `classes`."
            )


def check_classes(
    rules: RuleSet, outcomes: Outcomes, gold: Meanings, scheme: Scheme, has_teacher: bool
) -> None:
    """Refuse rules, descriptions and gold labels that cannot tell classes apart."""
    scheme.check_names(rules.classes)
    claimed: set[Any] = {*outcomes.classes.indices.tolist(), rules.default_class()} - {None}
    claimed.update(np.nonzero(scheme.flags(gold.labels, len(rules.classes)))[1].tolist())
    claimed.update(c for c, said in enumerate(rules.described()) if said or has_teacher)
    if len(claimed) >= scheme.fewest_classes:
        return
    if not rules.rules:
        raise TooLittleError(
            "With no rules, describe at least two classes, or label a few of each."
        )
    raise TooLittleError(
        f"{rules.origin}: the rules name the single class "
        f"{rules.classes[min(claimed, default=0)]!r}. Add a rule for another class, or name "
        'the class of all other documents at the top, as in default = "other".'
    )


def _letters(name: str) -> str:
    return fold(name.strip(" .,:;!\"'*`"))


def _survey(gold: Known, truth: Known, chunk: Chunk) -> Survey:
    texts = chunk.frame[chunk.layout.text]
    size = texts.str.len_bytes().clip(0, MAX_READ).cast(pl.Int64).sum()
    long = (texts.filter(texts.str.len_bytes() > MAX_READ).str.len_chars() > MAX_READ).sum()
    known = _seen(gold, chunk), _seen(truth, chunk)
    counts = int(chunk.readable.sum()), int(size), int(long)
    whole = int(texts.str.len_bytes().cast(pl.Int64).sum())
    return Survey(*counts, chunk.ballots.counts(), *known, whole)


def _seen(known: Known, chunk: Chunk) -> Seen:
    if not known:
        return Seen()
    found = known.look_up(chunk).with_columns(row=chunk.rows).drop_nulls("value")
    first = found.unique("value", keep="first", maintain_order=True)
    values = {value: (row, entry) for value, row, entry in first["value", "row", "entry"].rows()}
    return Seen(
        found.height, values, [found["entry", "row"].drop_nulls().cast(pl.Int64).to_numpy()]
    )
