"""Applying rules to a Polars frame."""

from freedive.labeling.apply.core import FrameLFApplier


class PolarsLFApplier(FrameLFApplier):
    """Apply rules and labeling functions to a Polars frame. See `BaseLFApplier` for the settings.

    Examples
    --------
    >>> import polars as pl
    >>> from freedive.labeling import LabelingFunction
    >>> liked = LabelingFunction("liked", lambda x: 1 if x.stars > 3 else -1)
    >>> PolarsLFApplier([liked]).apply(pl.DataFrame({"stars": [5, 2]})).tolist()
    [[1], [-1]]
    """
