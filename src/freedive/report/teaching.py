"""What the teacher said. It is no truth, so agreeing with it is never called accuracy."""

import numpy as np
import polars as pl

from freedive.report.scored import Fit, Scored
from freedive.report.wording import Figures, ratio

MAX_REPLY = 200  # characters


def teacher_figures(fit: Fit) -> Figures | None:
    """Count the calls and the answers, and how often those agree with the rules and the gold."""
    if (asked := fit.asked) is None:
        return None
    rows = _answered(fit)
    answers, scheme = np.asarray(rows.answers), rows.scheme
    agreed = scheme.chance(scheme.majority(rows.votes, None), answers)[rows.votes.covered]
    as_gold = (answers == rows.gold).reshape(len(answers), rows.gold[:1].size or 1).all(axis=1)
    return {
        "name": asked.teacher,
        "documents": len(asked.rows),
        "calls": asked.calls,
        "tokens": asked.tokens,
        "abstained": len(asked.rows) - len(answers),
        "ignored": bool(len(answers)) and not fit.model.believed_,
        "followed": int(rows.is_taught.sum()),
        "rules": {"documents": len(agreed), "agreement": ratio(agreed.sum(), len(agreed))},
        "gold": {
            "documents": int(rows.is_gold.sum()),
            "agreement": ratio(as_gold.sum(), rows.is_gold.sum()),
        },
    }


def rule_agreement(fit: Fit) -> np.ndarray:
    """Return each rule's votes that the teacher agrees with, and all on answered documents."""
    if fit.asked is None:
        return np.zeros((2, len(fit.rules.rules)))
    rows = _answered(fit)
    return np.array([rows.per_rule(rows.agrees(np.asarray(rows.answers))), rows.per_rule(None)])


def answer_table(fit: Fit) -> pl.DataFrame:
    """Return each asked document's id, the `answer` (empty if it abstained) and the `reply`."""
    asked = fit.asked
    rows = fit.sample.take(asked.rows if asked else np.empty(0, np.int64))
    flags = rows.flags(rows.gold if rows.answers is None else rows.answers)
    names = np.array(fit.rules.classes, object)
    answers = [
        ("|".join(names[row]) or "none") if known else None
        for row, known in zip(flags, rows.is_answered, strict=True)
    ]
    replies = [reply[:MAX_REPLY] for reply in (asked.replies if asked else ())]
    return rows.ids.with_columns(
        answer=pl.Series(answers, dtype=pl.String), reply=pl.Series(replies, dtype=pl.String)
    )


def _answered(fit: Fit) -> Scored:
    assert fit.asked is not None
    return fit.sample.take(fit.asked.rows[fit.sample.is_answered[fit.asked.rows]])
