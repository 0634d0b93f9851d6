"""Suggested rules with their figures and examples, and how they are written as TOML."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import polars as pl

from freedive.features.spelling import fold_case
from freedive.report.excerpts import snippet
from freedive.report.keywords import Drop, drops, matches, propose
from freedive.report.scored import SEED, Fit
from freedive.report.wording import acts, count, harmless, percent
from freedive.rules import KeywordRule

MAX_DROPS = 20  # that are printed


@dataclass(frozen=True)
class Suggestion:
    """A new keyword rule, and what it would do.

    Attributes
    ----------
    rule : KeywordRule
    documents, added : int
        The documents that it matches, and those of them that no present rule covers.
    coverage : float
        `added` as a share of the corpus.
    precision : float
        An estimate, from the present labels, of how often it is right.
    examples : tuple of str
        A match of each keyword in context, drawn at random from those that it adds.
    """

    rule: KeywordRule
    documents: int
    added: int
    coverage: float
    precision: float
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Suggestions:
    """What `suggest` returns. It prints as TOML, to paste at the end of the rules file.

    Attributes
    ----------
    add : list of Suggestion
        The most useful first.
    drop : list of Drop
        Each has a `rule`, a `keyword` and a `reason`.
    """

    add: list[Suggestion]
    drop: list[Drop]

    @property
    def rules(self) -> list[KeywordRule]:
        """The new rules, ready to join the others in `freedive.label`."""
        return [suggestion.rule for suggestion in self.add]

    def __str__(self) -> str:
        blocks = [_block(rank, suggestion) for rank, suggestion in enumerate(self.add, 1)]
        intro = "# Suggested rules, best first. Read the examples, and keep what you agree with."
        blocks.insert(0, intro if blocks else "# No keyword stands out. More gold labels may help.")
        if self.drop:
            lines = [
                f"#   {_shown(drop.keyword)} from rule {_shown(drop.rule)}: {drop.reason}."
                for drop in self.drop[:MAX_DROPS]
            ]
            lines += [f"#   and {len(self.drop) - MAX_DROPS:,} more."] * (
                len(self.drop) > MAX_DROPS
            )
            blocks.append("\n".join(["# Keywords to drop:", *lines]))
        return "\n\n".join(blocks) + "\n"

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        printer.text(str(self))  # type: ignore[attr-defined]

    @classmethod
    def of(cls, fit: Fit, top: int) -> Self:
        """Propose up to `top` rules, and measure them on the fit's sample."""
        rules, weights = fit.rules, fit.weights
        texts, covered = fit.sample.texts, fit.sample.votes.covered
        listed = [word for rule in rules.rules for word in getattr(rule, "keywords", ())]
        taken = fold_case(pl.Series(listed, dtype=pl.String))
        # The default class is for what no rule claims, so it needs no rule.
        classes = set(range(len(rules.classes))) - {rules.default_class()}
        proposals = list(islice(propose(fit, classes, taken.to_list()), top))
        if not proposals:
            return cls([], drops(fit))
        found = matches(texts, [word for proposal in proposals for word in proposal.keywords])
        luck = np.random.default_rng(SEED).random(len(texts)) + covered  # added ones come first
        names, start, add = set(rules.names), 0, []
        for proposal in proposals:
            label, stop = rules.classes[proposal.label], start + len(proposal.keywords)
            rule = KeywordRule(_name(label, proposal.keywords[0], names), label, proposal.keywords)
            own, start = found[:, start:stop], stop
            rows = np.unique(own.indices)
            documents, added = weights[rows].sum(), weights[rows] @ ~covered[rows]
            examples = tuple(
                snippet(texts[min(hits, key=luck.__getitem__)], replace(rule, keywords=[word]))
                for word, hits in zip(rule.keywords, own.T.tolil().rows, strict=True)
            )
            share = float(added / weights.sum())
            add.append(
                Suggestion(
                    rule, round(documents), round(added), share, proposal.precision, examples
                )
            )
        return cls(add, drops(fit))


def _name(label: str, keyword: str, used: set[str]) -> str:
    name = stem = re.sub(r"\W+", "_", f"{label[:40]} {keyword}").strip("_")
    number = 1
    while name in used:
        number += 1
        name = f"{stem}_{number}"
    used.add(name)
    return name


def _block(rank: int, suggestion: Suggestion) -> str:
    rule = suggestion.rule
    lines = [
        f"# {rank}. Adds {percent(suggestion.coverage)} coverage: {suggestion.added:,} uncovered "
        f"of {count(suggestion.documents, 'match', 'matches')}. "
        f"Estimated precision {suggestion.precision:.0%}.",
        *(
            f"#   {_shown(keyword)}: {''.join(c for c in example if not acts(c))}"
            for keyword, example in zip(rule.keywords, suggestion.examples, strict=True)
        ),
        "[[rule]]",
        f"name = {_string(rule.name)}",
        f"label = {_string(str(rule.label))}",
        f"keywords = [{', '.join(map(_string, rule.keywords))}]",
    ]
    return "\n".join(lines)


def _string(text: str) -> str:
    """Write a TOML string that is safe to print too."""
    escaped = (f"\\U{ord(c):08X}" if acts(c) else "\\" * (c in '"\\') + c for c in text)
    return f'"{"".join(escaped)}"'


def _shown(text: str) -> str:
    return f'"{harmless(text, 80)}"'
