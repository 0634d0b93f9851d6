"""The moment-matching estimator behind `LabelModel` and `SnorkelModel` (Ratner et al. 2019)."""
