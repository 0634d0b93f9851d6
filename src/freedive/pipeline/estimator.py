"""The main job as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from freedive.classes import is_missing
from freedive.models import Settings
from freedive.pipeline.inputs import AnyEncoder, Rules
from freedive.pipeline.jobs import fit
from freedive.pipeline.serving import as_frame

GOLD, ROW = "freedive gold", "freedive row"  # columns that are added to the documents


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """A text classifier that is fitted from rules, for a `Pipeline` or `cross_val_score`.

    Parameters
    ----------
    rules, text, encoder, settings : as for `freedive.fit`
    use_y : bool
        Whether the labels given to `fit` are gold labels, with None or -1 where there is none. By
        default they only score, so that cross-validation measures what the rules can do.

    Attributes
    ----------
    classifier_ : Classifier
    classes_ : array
        Sorted, and spelt as in `y` if that was given.

    Examples
    --------
    >>> from freedive import KeywordRule
    >>> texts = ["win cash now", "win a prize", "cash prize", "see you soon", "see mum", "mum soon"]
    >>> rules = [KeywordRule("win", "spam", ["win"]), KeywordRule("see", "ham", ["see"])]
    >>> RuleClassifier(rules).fit(texts).predict(["a cash prize"]).tolist()
    ['spam']
    """

    def __init__(
        self,
        rules: Rules = None,
        *,
        text: str | None = None,
        encoder: AnyEncoder = None,
        use_y: bool = False,
        settings: Settings | None = None,
    ) -> None:
        self.rules, self.text, self.encoder = rules, text, encoder
        self.use_y, self.settings = use_y, settings

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from texts, records or a frame."""
        frame = as_frame(X, self.text or "text").with_row_index(ROW)
        given = [] if y is None else [None if is_missing(label) else label for label in y]
        if given:
            check_consistent_length(frame, given)
        if learns := self.use_y and bool(given):
            gold = [None if label is None else str(label) for label in given]
            frame = frame.with_columns(pl.Series(GOLD, gold, pl.String))
        options: dict[str, Any] = {
            "text": self.text,
            "encoder": self.encoder,
            "settings": self.settings,
        }
        run = fit(frame, self.rules, id=ROW, gold=GOLD if learns else None, cache=False, **options)
        self.classifier_, classes = run.model, run.model.rules.classes
        spelt = {classes.find(label): label for label in dict.fromkeys(given) if label is not None}
        is_numbered = any(not isinstance(label, str) for c, label in spelt.items() if c is not None)
        names = [
            spelt.get(c, int(x) if is_numbered and x.isdecimal() else x)
            for c, x in enumerate(classes)
        ]
        self._order = np.argsort(names)
        self.classes_ = np.array(names)[self._order]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return probabilities of shape (documents, classes), in the order of `classes_`."""
        check_is_fitted(self)
        return self.classifier_.predict_proba(X)[:, self._order]

    def predict(self, X: Any) -> np.ndarray:
        """Return each document's likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
