"""Starter candidates: a random forest and a logistic regression, both on TF-IDF."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from freedive.ml.candidates import CandidateModel
from freedive.ml.steps import PerLabelClassifier, TellingTerms


def _forest() -> CandidateModel:
    steps = [
        ("tfidf", TfidfTransformer(sublinear_tf=True)),
        ("terms", TellingTerms()),
        ("rf", RandomForestClassifier()),
    ]
    grid = {"rf__n_estimators": [5, 10, 25, 50, 100]}
    return CandidateModel("Random Forests", Pipeline(steps), grid)


def _logit(per_label: bool) -> CandidateModel:
    logit = LogisticRegression(solver="newton-cg")
    steps = [
        ("tfidf", TfidfTransformer(sublinear_tf=True)),
        ("logit", PerLabelClassifier(logit) if per_label else logit),
    ]
    grid = {"logit__estimator__C" if per_label else "logit__C": [0.01, 0.1, 1.0, 10.0, 100.0]}
    return CandidateModel("Logistic Regression", Pipeline(steps), grid)


classification = [_forest(), _logit(per_label=False)]
multilabel_classification = [_forest(), _logit(per_label=True)]
