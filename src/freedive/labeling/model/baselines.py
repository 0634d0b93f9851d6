"""The baselines, at Snorkel's path."""

from freedive.models.baselines import MajorityClassVoter, MajorityLabelVoter, RandomVoter

__all__ = ["MajorityClassVoter", "MajorityLabelVoter", "RandomVoter"]
