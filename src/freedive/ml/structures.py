"""The four structures of the workflow, under the name where QuantGov keeps them."""

from freedive.ml.candidates import CandidateModel
from freedive.ml.classifier import Estimator
from freedive.ml.labels import Labels
from freedive.ml.trainers import Trainers

__all__ = ["CandidateModel", "Estimator", "Labels", "Trainers"]
