"""A corpus that stays open while its rules and gold labels change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from freedive import features, progress
from freedive.corpus import find_column
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, did_you_mean
from freedive.models import Settings
from freedive.models.schemes import Scheme
from freedive.pipeline.cache import Cache
from freedive.pipeline.classifier import TYPES, Classifier
from freedive.pipeline.inputs import DataFrame, Files, Names, Rules, TrueLabels, open_chunks
from freedive.pipeline.known import Meanings, find_known
from freedive.pipeline.labelling import Labelling, Reading, scored
from freedive.pipeline.output import Columns
from freedive.pipeline.run import Run
from freedive.pipeline.sampling import Plan
from freedive.pipeline.survey import Survey, check_classes, settle_classes, take_survey
from freedive.report import Fit, Picked, Voted
from freedive.rules import LabelingFunction, Rule, RuleSet, load_rules
from freedive.storage import StrPath


class Workspace:
    """A corpus with its rules and gold labels, for fitting again and again.

    It keeps the documents, each rule's hits and the text vectors. After a change, `fit` runs only
    the rules that changed, and gives what a fresh `freedive.fit` would.

    Parameters
    ----------
    corpus, rules
        As for `freedive.fit`, whose options it takes too. There may be no rules at first.

    Attributes
    ----------
    rules : RuleSet

    Examples
    --------
    >>> import polars as pl
    >>> from freedive import KeywordRule
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> space = Workspace(pl.DataFrame({"id": range(6), "text": texts}), cache=False)
    >>> space.set_rule(KeywordRule("win", "spam", ["win"]))
    >>> space.set_rule(KeywordRule("see", "ham", ["see"]))
    >>> space.fit().labels["label"].to_list()
    ['spam', 'spam', 'spam', 'ham', 'ham', 'ham']
    >>> space.set_label(2, "ham")
    >>> space.fit().labels["label", "source"].row(2)
    ('ham', 'gold')
    """

    def __init__(
        self,
        corpus: Files | DataFrame,
        rules: Rules = None,
        *,
        text: str | None = None,
        id: Names = None,
        columns: Names = None,
        encoding: str | None = None,
        sheet: Names = None,
        split: str | None = None,
        keep: Names = None,
        gold: TrueLabels = None,
        truth: TrueLabels = None,
        by: Names = None,
        encoder: StrPath | None = None,
        multilabel: bool = False,
        scheduler: str | None = None,
        cache: bool = True,
        random_state: int = 0,
        settings: Settings | None = None,
    ) -> None:
        self.rules = load_rules(rules)
        self._chunks, self._id, self._encoding = open_chunks(locals(), split), id, encoding
        self._columns = Columns.of(self._chunks, keep)
        self._layout = layout = self._chunks.layout
        self._by = tuple(find_column(n, layout.names, "the corpus") for n in as_tuple(by or ()))
        self._gold = find_known(gold, "gold", layout, encoding)
        self._truth = find_known(truth, "truth", layout, encoding)
        self._encoder = None
        if encoder is not None:
            self._encoder = str(Path(encoder).resolve() if Path(encoder).is_dir() else encoder)
        self._scheme, self._cache = Scheme.of(multilabel), Cache(cache)
        self._seed, self._settings = random_state, settings
        self._polled: tuple = ()  # the rules and the columns that the chunks have
        self._sample_rows = np.empty(0, np.int64)  # those that have the vectors and embeddings

    @property
    def files(self) -> list[Path]:
        """The files that are read."""
        labels = [known.file for known in (self._gold, self._truth) if known.file]
        return [*self._chunks.files, *self.rules.files, *labels]

    def set_rules(self, rules: Rules) -> None:
        """Replace all the rules, and their settings."""
        self.rules = load_rules(rules)

    def set_rule(self, rule: Rule | LabelingFunction) -> None:
        """Add a rule, or replace the one of its name."""
        named = dict(zip(self.rules.names, self.rules.rules, strict=True)) | {rule.name: rule}
        self.rules = replace(self.rules, rules=named.values())

    def drop_rule(self, name: str) -> None:
        """Take out the rule of this name."""
        if name not in self.rules.names:
            raise InputError(f"There is no rule {name!r}.{did_you_mean(name, self.rules.names)}")
        self.rules = replace(self.rules, rules=[r for r in self.rules.rules if r.name != name])

    def set_gold(self, gold: TrueLabels) -> None:
        """Replace all the gold labels, by a column's name, a file or a frame."""
        self._gold = find_known(gold, "gold", self._layout, self._encoding)

    def set_label(
        self, id: object, label: str | Sequence[str] | None, random: bool = False
    ) -> None:
        """Give one document a gold label.

        Parameters
        ----------
        id : the document's id in the labels, or a tuple for an id of several columns
        label : str, sequence of str, or None
            Its class, or its classes under `multilabel`. None takes its gold label away.
        random : bool
            Whether the document was drawn at random, so that it may count toward a score.
        """
        value = None if label is None else "|".join(map(str, as_tuple(label))) or "none"
        how = Picked.RANDOM if random else Picked.CHOSEN
        self._gold = self._gold.with_label(as_tuple(id), value, how)

    def fit(self) -> Run:
        """Learn from the present rules and gold labels. Earlier runs stay as they were.

        Returns
        -------
        Run
        """
        if not self.rules.rules and not self._gold:
            raise InputError(
                f"{self.rules.origin}: there are no rules. Write some, or label a few documents of "
                "each class and give them with --gold."
            )
        fingerprint = features.encoder_fingerprint(self._encoder) if self._encoder else None
        survey, reading = self._survey()
        rules, layout = reading.rules, self._layout
        schema = self._columns.schema(rules.classes)
        rows, weights, sample = self._draw(survey, reading)
        with progress.step("Fitting the model"):
            model, proba = self._learn(rules, sample, weights)
        types = {
            name: str(kind) for name, kind in self._chunks.poll.types.items() if str(kind) in TYPES
        }
        id = self._id if isinstance(self._id, str | None) else tuple(self._id)
        classifier = Classifier(
            rules, model, layout.text, id, self._encoder, fingerprint, layout.split, types
        )
        notes = (*self._chunks.notes, *survey.notes())
        fitted = Fit(rules, model, scored(sample, classifier, proba), weights, notes, layout.split)
        labelling = Labelling(reading, classifier, rows, proba, self._columns, schema)
        return Run(self._chunks, labelling, fitted, self.files, survey.documents)

    def _survey(self) -> tuple[Survey, Reading]:
        """Run the rules, and settle the classes and what the gold and truth values mean."""
        columns = [
            *self._by,
            *self._columns.needed,
            *(known.column for known in (self._gold, self._truth) if known.column),
        ]
        if self._polled != (self.rules, columns):
            self._chunks, self._polled = (
                self._chunks.voted(self.rules, columns),
                (self.rules, columns),
            )
        survey = take_survey(self._chunks, self._gold, self._truth)
        known = self._gold.located(survey.gold.matches), self._truth.located(survey.truth.matches)
        if self.rules.rules and not survey.answers:
            raise InputError(
                f"{self.rules.origin}: no rule fired on any of the {survey.documents:,} documents. "
                f"Check the rules, and that {self._layout.text!r} is the text column (--text)."
            )
        rules = settle_classes(self.rules, survey, self._scheme)
        meanings = tuple(
            Meanings.of(
                seen.values, rules.classes, self._scheme, partial(labels.place, self._chunks)
            )
            for labels, seen in zip(known, (survey.gold, survey.truth), strict=True)
        )
        outcomes = rules.outcomes(survey.answers)
        check_classes(rules, outcomes, meanings[0], self._scheme)
        return survey, Reading(rules, outcomes, known, meanings, self._cache, self._by)

    def _draw(self, survey: Survey, reading: Reading) -> tuple[np.ndarray, np.ndarray, Voted]:
        """Return the sample's positions in the corpus, its weights and itself."""
        plan = Plan.of(survey, len(reading.rules.classes), self._seed)
        has_all = plan.base >= 1 and len(self._sample_rows) == survey.documents
        encoder = None if has_all else self._encoder
        parts = list(self._chunks.each(partial(reading.draw, plan, encoder), "Reading the texts"))
        rows = np.concatenate([part.rows for part in parts])
        sample = Voted.concatenate([part.documents for part in parts])
        if not np.array_equal(rows, self._sample_rows):
            self._vectors = self._cache.vectors(sample.texts)
            self._embeddings = np.concatenate([p.embeddings for p in parts]) if encoder else None
            self._sample_rows = rows
        return rows, np.concatenate([part.weights for part in parts]), sample

    def _learn(self, rules: RuleSet, sample: Voted, weights: np.ndarray) -> tuple[Any, np.ndarray]:
        """Return the model, and the sample's probabilities without its gold labels."""
        model = self._scheme.model(
            class_balance=rules.class_balance(),
            default_class=rules.default_class(),
            settings=self._settings,
        )
        proba = model.fit_predict_proba(
            sample.votes,
            self._vectors,
            self._embeddings,
            sample.gold if sample.is_gold.any() else None,
            gold_random=sample.gold_random,
            gold_hard=sample.picked == Picked.HARD,
            weights=weights,
        )
        proba[sample.is_gold] = model.gold_proba_
        return model, proba
