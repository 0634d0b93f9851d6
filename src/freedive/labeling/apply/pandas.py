"""Applying rules to a pandas frame."""

from freedive.labeling.apply.core import FrameLFApplier


class PandasLFApplier(FrameLFApplier):
    """Apply rules and labeling functions to a pandas frame. See `BaseLFApplier` for the settings.

    Examples
    --------
    >>> import pandas as pd
    >>> from freedive.labeling import LabelingFunction
    >>> liked = LabelingFunction("liked", lambda x: 1 if x.stars > 3 else -1)
    >>> PandasLFApplier([liked]).apply(pd.DataFrame({"stars": [5, 2]})).tolist()
    [[1], [-1]]
    """
