"""Score a few texts one by one. A column of one text would cost fifty times its own work."""

from typing import Any, Self

import numpy as np
import polars as pl

from freedive.features.spelling import fold_text, tidy_text
from freedive.pipeline.chunks import MAX_READ
from freedive.rules import RuleSet

MAX_TEXTS = 50  # past so many, columns are faster


class QuickScorer:
    """A model's weights as plain arrays, whose last two axes are its `parts` and their options."""

    def __init__(self, rules: RuleSet, model: Any) -> None:
        from freedive.rules.matcher import KeywordMatcher  # it imports Numba

        listed = [
            (j, word)
            for j, rule in enumerate(rules.rules)
            for word in getattr(rule, "keywords", ())
        ]
        self._matcher = KeywordMatcher(word for _, word in listed)
        self._owners = np.array([j for j, _ in listed], np.int64)
        self._patterns = {
            j: tidy_text(r.regex) for j, r in enumerate(rules.rules) if hasattr(r, "regex")
        }
        self._searched = pl.Series(list(self._patterns.values()), dtype=pl.String)
        self._model, parts = model, model.parts
        self._space = parts[0].text.space
        self._weights = np.hstack([part.text.term_weights for part in parts])
        self._bias = np.array([part.sources.bias for part in parts])
        self._silent = np.array([part.sources.silent for part in parts])
        self._evidence = np.zeros((len(rules.rules), *self._bias.shape))
        self._speaks = np.zeros((len(rules.rules), len(parts), 1), bool)
        for p, part in enumerate(parts):
            self._evidence[part.sources.outcomes.source, p] = part.sources.evidence
            self._speaks[part.sources.outcomes.source, p] = True

    @classmethod
    def of(cls, rules: RuleSet, model: Any, text: str) -> Self | None:
        """Return None unless all that the model reads is the text, in today's file format."""
        read = model.parts[0].text
        is_old = read.space.version == 1 or any(getattr(r, "format1", False) for r in rules.rules)
        if (
            is_old
            or read.feature_weights is not None
            or len(rules.searching(text)) < len(rules.rules)
        ):
            return None
        return cls(rules, model)

    def predict_proba(self, texts: list[str]) -> np.ndarray:
        logits = np.array([self._logits(tidy_text(text)) for text in texts])
        odds = np.exp(logits - logits.max(axis=2, keepdims=True))
        return self._model.join(list((odds / odds.sum(axis=2, keepdims=True)).swapaxes(0, 1)))

    def _logits(self, text: str) -> np.ndarray:
        fired = set(self._owners[self._matcher.find_in(fold_text(text))].tolist())
        if self._patterns:
            found = pl.repeat(text, len(self._patterns), eager=True).str.contains(self._searched)  # type: ignore[arg-type]
            fired.update(j for j, hit in zip(self._patterns, found, strict=True) if hit)
        rules = list(fired)
        baseline = np.where(self._speaks[rules].any(axis=0), self._bias, self._silent)
        read = self._space.score_text(text[:MAX_READ], self._weights)
        return baseline + self._evidence[rules].sum(axis=0) + read.reshape(baseline.shape)
