"""Fit a classifier: run the rules, draw a sample, and learn from it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from freedive import features, progress
from freedive.corpus import find_column
from freedive.errors import InputError
from freedive.labeling.rules import RuleSet, load_rules
from freedive.models import ConsensusModel, MultilabelModel, Settings
from freedive.pipeline.cache import Cache
from freedive.pipeline.chunks import Chunks
from freedive.pipeline.classifier import Classifier
from freedive.pipeline.known import code_values, find_known
from freedive.pipeline.labelling import Documents, Labelling, Reading
from freedive.pipeline.output import label_schema
from freedive.pipeline.run import Run, output_files
from freedive.pipeline.sampling import Plan
from freedive.pipeline.sources import open_chunks
from freedive.pipeline.survey import Survey, check_answers, check_rules, take_survey
from freedive.report import Fit, Picked
from freedive.storage import StrPath, refuse_overwrite


def fit(
    corpus: Any,
    rules: Any,
    *,
    text: str | None = None,
    id: str | None = None,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | Sequence[str] | None = None,
    gold: Any = None,
    truth: Any = None,
    by: str | Sequence[str] | None = None,
    encoder: str | None = None,
    multilabel: bool = False,
    scheduler: str | None = None,
    cache: bool = True,
    random_state: int = 0,
    settings: Settings | None = None,
    output: StrPath | None = None,
) -> Run:
    """Learn from documents and rules, and return the labels, the classifier and the report.

    Parameters
    ----------
    corpus : path, list of paths, driver, or a pandas, Polars, Dask or Spark frame
    rules : path of a TOML or Python file, rule, labeling function, `RuleSet`, or a list of these
    text, id : str, optional
        The columns that hold the text and the id, where they are not evident.
    columns : sequence of str, optional
        The names of the columns of a file with no header.
    encoding : str, optional
        The files' encoding, where it is detected wrongly.
    sheet : str or sequence of str, optional
        The sheets of a workbook to read, where they are not evident.
    gold, truth : column name, path or frame, optional
        True labels for some documents. Gold labels are used in the fit, and truth only to score.
        A file or frame is joined on the id.
    by : str or sequence of str, optional
        Columns with at most 50 values, for each of which the report gives scores.
    encoder : str, optional
        A Hugging Face name or a folder: a sentence encoder to read the texts with too.
    multilabel : bool
        Decide each class on its own, so that a document may have several or none.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work on each chunk.
    cache : bool
        Keep text features between runs, in the user's cache folder or `FREEDIVE_CACHE`.
    random_state : int
        Seeds the sample of a large corpus.
    settings : freedive.models.Settings, optional
        The label model's constants, for experiments.
    output : path, optional
        Where the run will be saved, so that overwriting an input is refused before the work.

    Examples
    --------
    >>> from freedive import KeywordRule
    >>> import polars as pl
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> rules = [KeywordRule("win", "spam", ["win"]), KeywordRule("see", "ham", ["see"])]
    >>> fit(pl.DataFrame({"text": texts}), rules, cache=False).labels["label"].to_list()
    ['spam', 'spam', 'spam', 'ham', 'ham', 'ham']
    """
    rules = load_rules(rules)
    if not rules.rules:
        raise InputError(f"{rules.origin}: there are no rules. `freedive suggest` proposes some.")
    how = {"text": text, "id": id, "columns": columns, "encoding": encoding, "sheet": sheet}
    chunks = open_chunks(corpus, scheduler, **how)
    names = [by] if isinstance(by, str) else by or ()
    groups = tuple(find_column(name, chunks.layout.columns, "the corpus") for name in names)
    known = tuple(
        find_known(given, role, chunks.layout, encoding)
        for role, given in (("gold", gold), ("truth", truth))
    )
    inputs = [*chunks.files, *rules.files, *(labels.file for labels in known if labels.file)]
    if output is not None:
        refuse_overwrite(output_files(output), inputs)
    if encoder is not None:
        encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else str(encoder)
    fingerprint = features.encoder_fingerprint(encoder) if encoder else None

    survey, reading = read_corpus(chunks, rules, known, multilabel, Cache(cache), groups)
    rules = reading.rules
    check_rules(rules, reading.outcomes, multilabel)
    schema = label_schema(chunks.layout.id_columns, rules.classes)
    rows, weights, sample, embeddings = draw_sample(chunks, survey, reading, encoder, random_state)
    model, proba = fit_model(reading, sample, weights, embeddings, settings)
    classifier = Classifier(rules, model, chunks.layout.text, id, encoder, fingerprint)
    fitted = Fit(rules, model, sample.scored(classifier, proba), weights, chunks.notes)
    labelling = Labelling(reading, classifier, rows, proba)
    return Run(chunks, labelling, fitted, schema, inputs, survey.documents)


def read_corpus(
    chunks: Chunks,
    rules: RuleSet,
    known: Any,
    multilabel: bool,
    cache: Cache,
    by: tuple[str, ...] = (),
) -> tuple[Survey, Reading]:
    """Run the rules, and settle the classes and what the gold and truth values mean."""
    chunks.vote(rules, [*by, *(labels.column for labels in known if labels.column)])
    survey = take_survey(chunks, *known)
    known = known[0].located(survey.gold.matches), known[1].located(survey.truth.matches)
    if rules.rules and not survey.answers:
        raise InputError(
            f"{rules.origin}: no rule fired on any of the {survey.documents:,} documents. Check "
            f"the rules, and that {chunks.layout.text!r} is the text column (--text)."
        )
    check_answers(rules, survey.answers)
    rules = rules.with_classes(survey.answers)
    codes = tuple(
        code_values(seen.values, rules.classes, multilabel, partial(labels.place, chunks))
        for labels, seen in zip(known, (survey.gold, survey.truth), strict=True)
    )
    shape = (len(rules.classes),) if multilabel else ()
    return survey, Reading(rules, rules.outcomes(survey.answers), known, codes, shape, cache, by)


def draw_sample(
    chunks: Chunks, survey: Survey, reading: Reading, encoder: str | None, seed: int
) -> tuple[np.ndarray, np.ndarray, Documents, np.ndarray | None]:
    """Return the sample's positions in the corpus, its weights, itself, and its embeddings."""
    plan = Plan.of(survey, len(reading.rules.classes), seed)
    parts = list(chunks.each(partial(reading.draw, plan, encoder), "Reading the texts"))
    return (
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.weights for part in parts]),
        Documents.concatenate([part.documents for part in parts]),
        np.concatenate([part.embeddings for part in parts]) if encoder else None,
    )


def fit_model(
    reading: Reading,
    sample: Documents,
    weights: np.ndarray,
    embeddings: Any,
    settings: Settings | None,
) -> tuple[Any, np.ndarray]:
    """Return the model, and the sample's probabilities without its gold labels."""
    rules, multilabel = reading.rules, bool(reading.label_shape)
    with progress.step("Fitting the model"):
        vectors = reading.cache.vectors(sample.texts)
        model = (MultilabelModel if multilabel else ConsensusModel)(
            class_balance=rules.class_balance(),
            default_class=rules.default_class(),
            settings=settings,
        )
        proba = model.fit_predict_proba(
            sample.votes,
            vectors,
            embeddings,
            sample.gold if sample.is_gold.any() else None,
            gold_random=sample.picked == Picked.RANDOM,
            gold_hard=sample.picked == Picked.HARD,
            weights=weights,
        )
        proba[sample.is_gold] = model.gold_proba_
    return model, proba
