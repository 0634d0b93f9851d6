"""Looking at the rows of a slice."""

from typing import Any

import numpy as np

from freedive.slicing.apply.core import PandasSFApplier
from freedive.slicing.sf.core import SlicingFunction
from freedive.workers.frames import take_rows


def slice_dataframe(df: Any, slicing_function: SlicingFunction) -> Any:
    """Return the rows of a pandas or Polars frame that are in a slice.

    Parameters
    ----------
    df : pandas or Polars frame
    slicing_function : SlicingFunction, or a declarative rule

    Returns
    -------
    A frame of the same kind.

    Examples
    --------
    >>> import pandas as pd
    >>> slice_dataframe(pd.DataFrame({"n": [1, 5]}), SlicingFunction("big", lambda x: x.n > 3))
       n
    1  5
    """
    members = PandasSFApplier([slicing_function]).apply(df)[slicing_function.name]
    return take_rows(df, np.flatnonzero(members))
