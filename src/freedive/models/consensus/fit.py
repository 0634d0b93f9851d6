"""Fit one linear model to the votes, the text, the balance and the gold labels, in that order."""

from dataclasses import replace

import numpy as np

from freedive.models.consensus.calibration import restraint
from freedive.models.consensus.catch_all import as_default, find_catch_all
from freedive.models.consensus.descriptions import Likeness, with_seeds
from freedive.models.consensus.evidence import Evidence
from freedive.models.consensus.learners import FeatureLearner
from freedive.models.consensus.logits import EVERY, SILENT, Logits
from freedive.models.consensus.problem import Problem, Solution
from freedive.models.consensus.rows import Rows
from freedive.models.consensus.scorer import TextScorer
from freedive.models.consensus.training import self_train
from freedive.models.settings import Settings
from freedive.models.sources import SourceModel, weigh_sources
from freedive.models.sources.sample import Sample, softmax
from freedive.votes import Votes


def solve(problem: Problem, rows: Rows, settings: Settings) -> Solution:
    """Fit the model. The arguments are trusted to be valid."""
    given = problem.take(rows.kept)
    catch_all = find_catch_all(given, settings.one_sided) if rows.learners else None
    kept = given if catch_all is None else as_default(given, catch_all)
    sample = Sample.draw(kept.votes, rows.counts)
    weighing = weigh_sources(sample, kept.default, settings)
    if rows.learners:
        counts = np.ones(len(kept.votes)) if rows.counts is None else rows.counts
    else:
        kept, counts = _compact(kept, sample, rows.counts)
        given = kept
    evidence = Evidence(kept, counts, weighing, rows.learners, settings)

    logits = evidence.votes_alone()
    if rows.learners:
        logits, taught = _read(evidence, rows)
    elif problem.balance is not None:
        logits = evidence.balanced(logits, problem.balance)
    logits = evidence.corrected(logits)
    total = logits.total
    proba = softmax(total.astype(float))
    shares = evidence.shares(proba) if problem.balance is None else problem.balance
    if rows.learners:
        factor = _cooling(taught, total)
        logits, proba = logits.scaled(factor, factor), softmax(factor * total.astype(float))

    text, intercept = TextScorer.of(rows.space, rows.learners, logits.slopes)
    bias = logits.evidence[EVERY] + intercept
    if catch_all is not None:
        logits.evidence[catch_all] = logits.evidence[SILENT]
    sources = SourceModel(
        kept.votes.outcomes,
        logits.evidence[:SILENT],
        bias,
        bias + logits.evidence[SILENT],
        shares,
        _precision(given.votes, evidence.with_gold(proba.copy()) * counts),
        weighing.copies,
    )
    held_out = np.ascontiguousarray(proba.T)[rows.places] if rows.learners else None
    return Solution(sources, text, held_out)


def _read(evidence: Evidence, rows: Rows) -> tuple[Logits, Evidence]:
    """Self-train. Return the logits, and the evidence that taught them.

    A described class that no rule votes for is started from the rows most like its description.
    Those count as votes while the text learns, and are no part of the result.
    """
    problem, settings, learner = evidence.problem, evidence.settings, rows.learners[-1]
    given, likeness = problem.descriptions, None
    named = given and any(text for c, text in enumerate(given.texts) if c != problem.default)
    if given and named and given.features is not None and isinstance(learner, FeatureLearner):
        likeness = Likeness(given, learner, problem.default)
    if likeness is None or not (bare := likeness.named & ~evidence.claims.any(axis=1)).any():
        return self_train(evidence, rows.space, likeness), evidence
    votes = with_seeds(problem.votes, *likeness.seeds(bare))
    seeded = replace(problem, votes=votes, default=likeness.default)
    weighing = weigh_sources(Sample.draw(votes, rows.counts), seeded.default, settings)
    taught = Evidence(seeded, evidence.counts, weighing, rows.learners, settings)
    logits = self_train(taught, rows.space, likeness)
    shares = taught.shares(softmax(logits.total))
    logits = replace(evidence.voted(shares), read=logits.read, slopes=logits.slopes)
    return evidence.balanced(logits, shares), taught


def _cooling(evidence: Evidence, logits: np.ndarray) -> float:
    """Return the factor on the final logits (temperature scaling). It changes no label.

    Self-training makes a model too sure. The factor is the smaller of two: one undoes `sharpening`,
    and one is the `restraint` of the rows with a vote. Random gold labels have calibrated the
    logits already, so the factor moves toward 1 by their `say`.
    """
    problem = evidence.problem
    unsharpened = evidence.settings.sharpening ** -(1 if problem.guesses_default else 2)
    coverage = float(problem.votes.covered @ evidence.weights)
    alone, claims = evidence.votes_alone().total, evidence.claims
    restrained = 1 - coverage * (1 - restraint(logits, alone, claims, evidence.weights))
    factor = min(unsharpened, restrained)
    return factor + (1 - factor) * evidence.say


def _compact(
    problem: Problem, sample: Sample, counts: np.ndarray | None
) -> tuple[Problem, np.ndarray]:
    """Keep the gold rows, and let the others' distinct votes stand for them."""
    if problem.gold is None or problem.chosen is None:
        return replace(problem, votes=sample.votes), sample.weights
    counts = np.ones(len(problem.votes)) if counts is None else counts
    given = problem.gold >= 0
    others = Sample.draw(problem.votes[~given], counts[~given])
    padding = (0, len(others.votes))
    compact = replace(
        problem,
        votes=Votes.concatenate([problem.votes[given], others.votes]),
        gold=np.pad(problem.gold[given], padding, constant_values=-1),
        chosen=np.pad(problem.chosen[given], padding),
    )
    return compact, np.r_[counts[given], others.weights]


def _precision(votes: Votes, masses: np.ndarray) -> np.ndarray:
    """Return the share of each source's votes that are right, given the rows' (classes, rows)."""
    outcomes, seen = votes.outcomes, votes.matrix.T @ masses.T
    right = outcomes.per_source(outcomes.classes.multiply(seen).sum(axis=1))
    totals = outcomes.per_source(seen.sum(axis=1))
    return np.divide(right, totals, np.full(len(totals), np.nan), where=totals > 0).clip(0, 1)
