"""A corpus that stays open while its rules and gold labels change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from freedive import features, progress
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, TooLittleError, did_you_mean
from freedive.models import Settings
from freedive.models.schemes import Scheme
from freedive.pipeline import embedding
from freedive.pipeline.cache import Cache
from freedive.pipeline.classifier import TYPES, Classifier
from freedive.pipeline.embedding import SampleEmbeddings
from freedive.pipeline.held import HeldChunks
from freedive.pipeline.inputs import (
    AnyEncoder,
    DataFrame,
    Files,
    Names,
    Rules,
    TrueLabels,
    check_options,
    find_columns,
    open_chunks,
)
from freedive.pipeline.known import Meanings, find_known
from freedive.pipeline.labelling import Labelling, Reading, scored
from freedive.pipeline.learning import Learning, describe, drawn_units, guarantee
from freedive.pipeline.output import Columns
from freedive.pipeline.run import Run
from freedive.pipeline.sampling import Plan
from freedive.pipeline.shortcut import Shortcut
from freedive.pipeline.survey import Survey, check_classes, settle_classes, take_survey
from freedive.pipeline.teaching import teach
from freedive.report import Fit, Picked, Voted
from freedive.rules import LabelingFunction, Rule, RuleSet, load_rules
from freedive.teacher import Question, Teacher, Teaches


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
    teacher : Teacher or None
    budget : int
        `fit` asks the teacher until it has so many answers.
    vectors : TextVectors
        Of the last fit's sample.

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
        weight: str | None = None,
        precision: float | None = None,
        encoder: AnyEncoder = None,
        teacher: Teaches | None = None,
        teacher_url: str | None = None,
        budget: int = 300,
        multilabel: bool = False,
        scheduler: str | None = None,
        cache: bool = True,
        random_state: int = 0,
        settings: Settings | None = None,
    ) -> None:
        check_options(locals())
        self.rules = load_rules(rules)
        self._chunks, self._id, self._encoding = open_chunks(locals(), split), id, encoding
        self._columns = Columns.of(self._chunks, keep)
        self._layout = layout = self._chunks.layout
        self._by, self._weight = (
            find_columns(by, layout),
            weight and find_columns(weight, layout)[0],
        )
        self._gold = find_known(gold, "gold", layout, encoding)
        self._truth = find_known(truth, "truth", layout, encoding)
        self._encoder = None if encoder is None else features.Encoder.of(encoder)
        self.teacher = None if teacher is None else Teacher(teacher, teacher_url, cache)
        self.budget, self._precision = budget, precision
        self._scheme, self._cache = Scheme.of(multilabel), Cache(cache)
        self._seed, self._settings = random_state, settings
        self._polled: tuple = ()  # the rules and the columns that the chunks have
        self._sample_rows = np.empty(0, np.int64)  # those that have the vectors and embeddings
        self._embeddings: SampleEmbeddings | None = None

    @property
    def files(self) -> list[Path]:
        """The files that are read."""
        labels = [known.file for known in (self._gold, self._truth) if known.file]
        return [*self._chunks.files, *self.rules.files, *labels]

    def hold(self) -> HeldChunks:
        """Keep the corpus in memory, so that refits are quick. Of a large one, keep only a sample.

        Runs then have the labels of the documents that are held, as a Polars frame.
        """
        self._chunks = held = HeldChunks(self._chunks, (self._gold, self._truth), self._seed)
        self._polled, self._sample_rows = (), np.empty(0, np.int64)
        return held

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
        if not (
            self.rules.rules
            or self.rules.descriptions
            or self._gold
            or (self.teacher and self.rules.classes)
        ):
            raise TooLittleError(
                f"{self.rules.origin}: there are no rules. Write some, describe the classes under "
                "[descriptions], or label a few documents of each class and give them with --gold."
            )
        survey, reading = self._survey()
        rules, split, scheme = reading.rules, self._layout.split, self._scheme
        schema = self._columns.schema(rules.classes, self._precision is not None)
        encoder = self._encoder
        if rules.descriptions and not (encoder or rules.rules or self.teacher):
            encoder = self._default_encoder
        # With no rules, the words cannot say which documents need an embedding.
        most = embedding.MAX_EMBEDDED if encoder and not rules.rules else np.inf
        rows, weights, sample = self._draw(survey, reading, most)
        read = self.vectors, None, describe(rules, None, self._cache)
        learning, answers, asked = (
            Learning(rules, scheme, self._settings, sample, weights, *read),
            None,
            None,
        )
        learning = self._embedded(learning, encoder) if encoder else learning
        if self.teacher:
            question = Question(rules.classes, rules.described(), rules.default_class(), scheme)
            answers, asked = teach(
                self.teacher,
                question,
                self.budget,
                learning,
                lambda own: self._chunks.written(rows[own]),
            )
        with progress.step("Fitting the model"):
            model, proba = learning.fit(answers, split)

        classifier = self._classifier(learning, model, proba, survey.documents).with_encoder(
            encoder
        )
        raw, proba, shifts = proba, classifier.calibrated(proba), None
        if sample.gold_random.any() and not model.gold_not_random_:
            shifts, (few, stands_for, by_folds) = np.zeros_like(proba), model.folds_
            shifts[few] = stands_for[:, None] * (classifier.calibrated(by_folds) - proba[few])
        found = scored(
            sample, classifier, proba, answers, None if shifts is None else proba + shifts
        )
        found = replace(found, raw=raw)
        units = drawn_units(found, weights, split)
        classifier = replace(classifier, guarantee=guarantee(self._precision, found, units))
        notes = (*self._chunks.notes, *survey.notes(), *self._notes(rules, encoder))
        fitted = Fit(
            rules,
            model,
            found,
            weights,
            notes,
            split,
            asked,
            classifier.guarantee,
            self._weight,
            units,
        )
        labelling = Labelling(
            reading, classifier, rows, proba, answers, shifts, self._columns, schema
        )
        return Run(self._chunks, labelling, fitted, self.files, survey.documents)

    @cached_property
    def _default_encoder(self) -> "features.Encoder":
        return features.Encoder.of(features.DEFAULT_ENCODER)

    def _notes(self, rules: RuleSet, encoder: "features.Encoder | None") -> Iterator[str]:
        """Say what was assumed."""
        if rules.default != self.rules.default:
            yield f"The class {rules.default!r} has no rule, so it is the default."
        if encoder and encoder is not self._encoder:
            yield (
                f"The descriptions are read by {encoder.name}, which knows only English. "
                "--encoder names another."
            )
        if self._layout.split and self._weight:
            yield f"Each passage has its document's whole {self._weight!r} as its weight."

    def _classifier(
        self, learning: Learning, model: Any, proba: np.ndarray, documents: int
    ) -> Classifier:
        shortcut = None
        if (
            self._embeddings
            and learning.embeddings is not None
            and len(rows := self._embeddings.drawn) < documents
        ):
            read = learning.sample.votes[rows], learning.vectors[rows], learning.embeddings[rows]
            shortcut = Shortcut.fit(model, self._scheme, *read)
        types = self._chunks.poll.types.items()
        return Classifier(
            learning.rules,
            model,
            self._layout.text,
            self._id if isinstance(self._id, str | None) else tuple(self._id),
            split=self._layout.split,
            types={name: str(kind) for name, kind in types if str(kind) in TYPES},
            calibration=learning.calibration(model, proba),
            shortcut=shortcut,
        )

    def _survey(self) -> tuple[Survey, Reading]:
        """Run the rules, and settle the classes and what the gold and truth values mean."""
        columns = [
            *self._by,
            *filter(None, [self._weight]),
            *self._columns.needed,
            *(known.column for known in (self._gold, self._truth) if known.column),
        ]
        if self._polled != (self.rules, columns):
            self._chunks, self._polled = (
                self._chunks.voted(self.rules, columns),
                (self.rules, columns),
            )
        self._chunks.overlaps = not (self._encoder or self.rules.descriptions)
        survey = take_survey(self._chunks, self._gold, self._truth)
        known = self._gold.located(survey.gold.matches), self._truth.located(survey.truth.matches)
        if self.rules.rules and not survey.answers and not self.rules.descriptions:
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
        check_classes(rules, outcomes, meanings[0], self._scheme, self.teacher is not None)
        return survey, Reading(
            rules, outcomes, known, meanings, self._cache, self._by, self._weight
        )

    def _draw(
        self, survey: Survey, reading: Reading, most: float
    ) -> tuple[np.ndarray, np.ndarray, Voted]:
        """Return the sample's positions in the corpus, its weights and itself."""
        plan = Plan.of(survey, len(reading.rules.classes), self._seed, most)
        parts = list(self._chunks.each(partial(reading.draw, plan), "Reading the texts"))
        rows = np.concatenate([part.rows for part in parts])
        sample = Voted.concatenate([part.documents for part in parts])
        if not np.array_equal(rows, self._sample_rows):
            self.vectors = features.vectorize(sample.texts)
            self._sample_rows, self._embeddings = rows, None
        return rows, np.concatenate([part.weights for part in parts]), sample

    def _embedded(self, learning: Learning, encoder: "features.Encoder") -> Learning:
        if self._embeddings is None or self._embeddings.encoder is not encoder:
            self._embeddings = SampleEmbeddings(learning.sample.texts, encoder, self._cache)
        matrix, described = (
            self._embeddings.matrix(learning.margins),
            describe(learning.rules, encoder, self._cache),
        )
        return replace(learning, embeddings=matrix, descriptions=described)
