"""What the votes and the text each add to a document's label."""

import numpy as np

from freedive.models.schemes import log
from freedive.report.scored import Fit, Scored

MAX_CELLS = 200_000  # of the rows that stand for the average text


def text_logits(fit: Fit, scored: Scored) -> np.ndarray:
    """Return what each text adds to each class's logit, less what the average text adds.

    A text's part is log P(class | votes, text) - log P(class | votes). The first term is the
    fit's own, so a text is judged by a model that did not learn from it.
    """
    rows = np.arange(0, len(fit.weights), 1 + fit.sample.proba.size // MAX_CELLS)
    own = scored.scheme.beyond_votes(fit.model, scored.votes, scored.uncalibrated)
    usual = scored.scheme.beyond_votes(
        fit.model, fit.sample.votes[rows], fit.sample.uncalibrated[rows]
    )
    return own - np.average(usual, axis=0, weights=fit.weights[rows])


def objections(fit: Fit) -> np.ndarray:
    """Say for each of the sample's votes whether the text speaks against it."""
    scored, votes = fit.sample, fit.sample.votes
    logits = scored.scheme.against_others(fit.model, text_logits(fit, scored))
    lean = logits[votes.rows, votes.outcomes.label[votes.indices]]
    return np.where(votes.outcomes.negated[votes.indices], lean, -lean) > 1e-6


def doubts(fit: Fit) -> np.ndarray:
    """Say for each of the sample's votes whether its row's label or its text is against it."""
    sample = fit.sample
    return ~sample.agrees(sample.predicted) | (objections(fit) & ~sample.is_told[sample.votes.rows])


def margins(fit: Fit, scored: Scored) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split the log odds of each row's label against its runner-up into their sources.

    Returns the runner-up, and the log odds that come from each vote, the text, and the prior.
    """
    rows, of, best = np.arange(len(scored.proba)), scored.votes.rows, scored.guessed
    second = np.where(best[:, None] == np.arange(scored.proba.shape[1]), -1, scored.proba).argmax(1)
    added, cells = fit.model.sources_.contributions(scored.votes), np.arange(len(of))
    by_votes = added[cells, best[of]] - added[cells, second[of]]
    by_text, total = (
        logits[rows, best] - logits[rows, second]
        for logits in (text_logits(fit, scored), log(scored.uncalibrated))
    )
    return second, by_votes, by_text, total - by_text - np.bincount(of, by_votes, len(rows))
