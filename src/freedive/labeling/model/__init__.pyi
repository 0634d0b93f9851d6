from .baselines import MajorityClassVoter as MajorityClassVoter
from .baselines import MajorityLabelVoter as MajorityLabelVoter
from .baselines import RandomVoter as RandomVoter
from .label_model import LabelModel as LabelModel
