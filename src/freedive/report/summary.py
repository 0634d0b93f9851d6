"""The figures of `report.json`."""

from freedive.classes import is_known
from freedive.report.advice import next_steps
from freedive.report.rules import conflict_figures, rule_figures
from freedive.report.scored import Fit
from freedive.report.scores import scores
from freedive.report.shares import MAX_GROUPS, share_figures
from freedive.report.sure import sure_figures, trade_off
from freedive.report.teaching import teacher_figures
from freedive.report.totals import BINS, Totals
from freedive.report.wording import Figures, ratio

MERGED = f"--by makes more than {MAX_GROUPS:,} groups, so the shares are of the whole corpus."


def summarize(totals: Totals, fit: Fit) -> Figures:
    """Return a run's figures as plain JSON data, which holds no document's text.

    Shares are from 0 to 1, and a figure that is not known is None. `scores` are against the truth
    if there is any, and else against the gold labels that were drawn at random.
    """
    votes, classes, sample = totals.votes, fit.rules.classes, fit.sample
    of_gold, of_truth = map(sample.distinct_share, (sample.gold_random, is_known(sample.truth)))
    gold = scores(totals.random_gold, classes, "gold", of_gold)
    truth = scores(totals.truth, classes, "truth", of_truth)
    marks, distinct = (totals.truth, of_truth) if truth else (totals.random_gold, of_gold)
    report = {
        "documents": votes.rows,
        "split": fit.split,
        "notes": [*fit.notes, *[MERGED] * totals.shares.too_many],
        "text_bytes": totals.size,
        "fitted_documents": len(fit.weights),
        "multilabel": sample.scheme.multilabel,
        "default": None if fit.sample.default is None else classes[fit.sample.default],
        "covered": votes.covered,
        "coverage": ratio(votes.covered, votes.rows),
        "overlapped": votes.overlapped,
        "conflicted": votes.conflicted,
        "unlabelled": totals.unlabelled,
        "gold": totals.gold,
        "random_gold": gold["documents"] if gold else 0,
        "gold_not_random": fit.model.gold_not_random_,
        "classes": [
            {"name": name, "documents": int(count), "share": ratio(count, votes.rows)}
            for name, count in zip(classes, totals.labels, strict=True)
        ],
        "described": [
            name for name, said in zip(classes, fit.rules.described(), strict=True) if said
        ],
        "shares": share_figures(totals.shares, fit),
        "teacher": teacher_figures(fit),
        "sure": sure_figures(totals.sure, votes.rows, fit),
        "trade_off": trade_off(fit),
        "confidence": [
            {"from": b / BINS, "covered": int(covered), "uncovered": int(uncovered)}
            for b, (covered, uncovered) in enumerate(totals.confidence)
        ],
        "rules": rule_figures(totals, marks, distinct, fit),
        "conflicts": conflict_figures(fit),
        "scores": truth or gold,
    }
    return report | {"next_steps": next_steps(report)}
