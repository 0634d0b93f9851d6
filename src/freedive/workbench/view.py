"""The documents as the last good fit sees them, or as they are if there has been none."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from freedive.classes import Classes
from freedive.models.schemes import Scheme
from freedive.pipeline import Run
from freedive.pipeline.held import HeldChunks
from freedive.report import documents
from freedive.report.excerpts import excerpts
from freedive.report.page import EXCERPT, listed_rules, page_data
from freedive.report.scored import same
from freedive.report.wording import Figures, count, percent
from freedive.rules import Rule, find_hits

MAX_FOUND, MAX_EXAMPLES = 100, 8  # documents that a search and a preview quote
MAX_QUOTED = 400  # documents that the page's filters choose from
MAX_WHOLE = 1_000_000  # characters


@dataclass(frozen=True, eq=False)
class View:
    """A row is a position among the `held` documents, whose `keys` are their `id_cells`."""

    held: HeldChunks
    keys: pl.Series
    scheme: Scheme
    classes: Classes
    run: Run | None
    doubtful: np.ndarray  # the rows that the model most needs a label for, in order

    def data(self) -> str | None:
        """Return the report's data as JSON, if there is a fit."""
        return page_data(self.run.report, self.run.fitted, 0, MAX_QUOTED) if self.run else None

    def label(self, written: str) -> list[int]:
        """Return the classes that a gold label names."""
        names = (
            [written] if self.classes.find(written) is not None else self.scheme.names_in(written)
        )
        return [c for name in names if (c := self.classes.find(name)) is not None]

    def row_of(self, key: str) -> int:
        if (row := self.keys.index_of(key)) is None:
            raise KeyError(key)
        return row

    def whole(self, row: int) -> Figures:
        """Return a document to read, with nothing that gives its class away."""
        text = self.held.chunk.frame[self.held.layout.text][row]
        text = text[:MAX_WHOLE] + " …" * (len(text) > MAX_WHOLE)
        found = {"key": self.keys[row], "id": self.keys[row], "text": text, "parts": [text]}
        if self.run and (place := self._places[row]) >= 0:
            return found | {"likely": np.argsort(-self.run.fitted.sample.proba[place])[:5].tolist()}
        return found

    def search(self, words: str) -> Figures:
        """Count the documents whose text or id has some words, and quote the first of them."""
        chunk, pattern = self.held.chunk, "(?i)" + r"\s+".join(map(pl.escape_regex, words.split()))
        found = (chunk.texts.str.contains(pattern) | self.keys.str.contains(pattern)).to_numpy()
        if self.run is None:
            quoted = self._plain(np.flatnonzero(found)[:MAX_FOUND], {})
        else:
            rows = np.flatnonzero(found[self.run.sample_rows])[:MAX_FOUND]
            listed, sizes = listed_rules(self.run.report["rules"]), np.full(len(rows), 2 * EXCERPT)
            quoted = documents.describe(self.run.fitted, self._kinds, rows, sizes, listed)
        return {"count": self._scaled(found.sum()), "documents": quoted}

    def preview(self, rule: Rule, replaces: str | None, gold: Mapping[str, Any]) -> Figures:
        """Say what a rule would match, add to the other rules, and get right of the gold labels."""
        fired = np.zeros(len(self.keys), bool)
        fired[find_hits([rule], self.held.documents).rows] = True
        rows, covered = np.flatnonzero(fired), self._covered(replaces)
        keys, c = self.keys.gather(rows), self.classes.find(rule.label)
        right = [
            (c in self.label(gold[key].label)) != rule.negated
            for key in keys.filter(keys.is_in(list(gold) or [""]))
        ]
        luck = np.random.default_rng(0).random(len(rows)) + (covered[rows] == 1)  # added ones first
        marked = (
            {0: rule} if hasattr(rule, "searches") and rule.searches(self.held.layout.text) else {}
        )
        known = covered >= 0
        return {
            "matches": self._scaled(len(rows)),
            "added": self._scaled((fired & (covered == 0)).sum() * len(known) / known.sum()),
            "gold": len(right),
            "right": sum(right),
            "documents": self._plain(rows[np.argsort(luck)[:MAX_EXAMPLES]], marked),
        }

    def change_from(self, before: "View") -> str:
        """Say what differs from an earlier fit."""
        if self.run is None or before.run is None:
            return ""
        old, new = before.run, self.run
        _, *places = np.intersect1d(old.sample_rows, new.sample_rows, True, return_indices=True)
        ours, theirs = (
            old.fitted.sample.predicted[places[0]],
            new.fitted.sample.predicted[places[1]],
        )
        said = []
        if before.classes == self.classes:
            changed = self._scaled((~same(ours, theirs)).mean() * len(self.keys))
            said.append(f"{count(changed, 'label')} changed.")
        figures = {"Coverage": (old.report["coverage"], new.report["coverage"])}
        if old.report["scores"] and new.report["scores"]:
            figures["Accuracy"] = old.report["scores"]["accuracy"], new.report["scores"]["accuracy"]
        said += [
            f"{name} {percent(a)} → {percent(b)}." for name, (a, b) in figures.items() if a != b
        ]
        return " ".join(said)

    @cached_property
    def _kinds(self) -> dict[str, np.ndarray]:
        return documents.kinds(self.run.fitted) if self.run else {}

    @cached_property
    def _places(self) -> np.ndarray:
        """Each row's position in the fit's sample, or -1."""
        places = np.full(len(self.keys), -1)
        if self.run:
            places[self.run.sample_rows] = np.arange(len(self.run.sample_rows))
        return places

    def _covered(self, without: str | None) -> np.ndarray:
        """Return 1 where another rule fires, 0 where none does, and -1 outside the fit's sample."""
        if self.run is None:
            return np.zeros(len(self.keys), np.int8)
        votes, covered = self.run.fitted.sample.votes, np.where(self._places < 0, -1, 0)
        others = np.array([name != without for name in self.run.fitted.rules.names], bool)
        covered[self.run.sample_rows[votes.rows[others[votes.outcomes.source[votes.indices]]]]] = 1
        return covered

    def _plain(self, rows: np.ndarray, marked: Mapping[int, Any]) -> dict[str, list]:
        ids, sizes = self.held.chunk.ids[rows], np.full(len(rows), EXCERPT // (2 if marked else 1))
        return {
            "id": [" / ".join(id) for id in ids.iter_rows()],
            "key": self.keys.gather(rows).to_list(),
            "parts": excerpts(self.held.chunk.texts.gather(rows), marked, sizes),
        }

    def _scaled(self, held: float) -> int:
        """Turn a count of held documents into one of the corpus's."""
        return round(held * self.held.total / len(self.keys))
