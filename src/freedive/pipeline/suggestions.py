"""`suggest`: new keyword rules, and keywords to drop."""

from dataclasses import replace
from typing import Any

import numpy as np

from freedive.classes import Classes
from freedive.errors import InputError
from freedive.labeling.rules import RuleSet, load_rules
from freedive.models import Settings
from freedive.pipeline.cache import Cache
from freedive.pipeline.classifier import Classifier
from freedive.pipeline.fitting import draw_sample, fit, fit_model, read_corpus
from freedive.pipeline.known import Known, find_known, names_in
from freedive.pipeline.sources import open_chunks
from freedive.pipeline.survey import take_survey
from freedive.report import Fit, Suggestions


def suggest(corpus: Any, rules: Any = None, *, top: int = 10, **options: Any) -> Suggestions:
    """Propose keyword rules for the documents that need them most, and name keywords to drop.

    Parameters
    ----------
    corpus, rules : as for `fit`
        With no rules, or rules for one class only, keywords are found from `gold` labels.
    top : int
        The most rules to propose.
    **options
        Those of `fit`, such as `text` and `gold`.

    Examples
    --------
    >>> import polars as pl
    >>> texts = ["win a prize", "prize draw", "your prize", "see you", "see mum", "see above"]
    >>> frame = pl.DataFrame({"text": texts, "known": ["spam"] * 3 + ["ham"] * 3})
    >>> sorted((rule.label, rule.keywords) for rule in suggest(frame, gold="known").rules)
    [('ham', ('see',)), ('spam', ('prize',))]
    """
    if top < 1:
        raise InputError(f"top is {top}, and must be at least 1.")
    rules = load_rules([] if rules is None else rules)
    fitted = None
    if options.get("gold") is not None:
        fitted = _start_from_gold(corpus, rules, **options)
    elif not rules.rules:
        raise InputError(
            f"{rules.origin}: there are no rules to start from. Label a few documents of each "
            "class, and give them with --gold."
        )
    return Suggestions.of(fitted or fit(corpus, rules, **options).fitted, top)


def _start_from_gold(
    corpus: Any,
    rules: RuleSet,
    *,
    gold: Any,
    truth: Any = None,
    by: Any = None,
    encoder: str | None = None,
    multilabel: bool = False,
    scheduler: str | None = None,
    cache: bool = True,
    random_state: int = 0,
    settings: Settings | None = None,
    **reading_options: Any,
) -> Fit | None:
    """Fit with the gold labels' classes, or return None if the rules are enough for `fit`."""
    if len({rule.label for rule in rules.declarative.values()}) > 1:
        return None
    chunks = open_chunks(corpus, scheduler, **reading_options)
    known = find_known(gold, "gold", chunks.layout, reading_options.get("encoding")), Known("truth")
    chunks.vote(rules, [known[0].column] if known[0].column else [])
    survey = take_survey(chunks, *known)
    named = replace(rules, balance=None).with_classes(survey.answers)
    if (
        survey.answers
        and len({*named.outcomes(survey.answers).label, named.default_class()} - {None}) > 1
    ):
        return None
    if rules.classes is None:
        names = [name for value in survey.gold.values for name in names_in(value, multilabel) or ()]
        named = replace(named, classes=Classes.among([*named.classes, *names]))
    survey, reading = read_corpus(chunks, named, known, multilabel, Cache(cache))
    _, weights, sample, embeddings = draw_sample(chunks, survey, reading, encoder, random_state)
    if len(np.unique(sample.gold[sample.is_gold], axis=0)) < 2:
        raise InputError(f"{known[0].origin}: label a few documents of at least two classes.")
    model, proba = fit_model(reading, sample, weights, embeddings, settings)
    scored = sample.scored(Classifier(named, model, chunks.layout.text), proba)
    return Fit(named, model, scored, weights)
