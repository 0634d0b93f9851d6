import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from freedive.rules.functions.batch import batches

FRAME = pd.DataFrame({"n": [1, 2], "text": ["a", "b"], "gap": [np.nan, 0.5]}, index=[7, 9])


def rows(frame=FRAME):
    return next(batches(frame)).copies()


@pytest.mark.parametrize(
    "use",
    [
        "int(x.name), x.size, len(x), list(x), 'n' in x, 'other' in x",
        "x.get('other', 3), x.to_dict(), dict(x), {**x}, list(x.items()), list(x.keys())",
        "x.iloc[-1], x.iat[0], x.loc['text'], x.at['n'], x.iloc[1:], x.loc[['n']], x[['n', 'gap']]",
        "x.isna().any(), pd.isna(x), x.dropna(), x.astype(str).str.cat(), x.values, x.index",
        "x == 'a', x[x.notna()], x * 2, 2 * x, x + x, np.asarray(x), str(x), f'{x}'",
        "isinstance(x, pd.Series), hasattr(x, 'other'), x.equals(x), x.map(str)",
        "pd.DataFrame([x]), pd.Series(x), pd.concat([x, x]), x.to_frame().T",
        "copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x)), x.copy()",
        "x.fillna(0, inplace=True) is None, x.gap, x.pop('n'), x",
        "x.loc.__setitem__('n', 5), x.n, x.update({'n': 6}), x.n, x.__setitem__(['n'], [7]), x",
    ],
)
def test_a_row_answers_as_a_series_does(use):
    names = {"pd": pd, "np": np, "copy": copy, "pickle": pickle}
    for position, row in enumerate(rows()):
        series = FRAME.astype(object).iloc[position].copy()
        assert repr(eval(use, names, {"x": row})) == repr(eval(use, names, {"x": series}))


def test_the_series_of_one_row_is_not_changed_by_the_next():
    first, second = (row.iloc[:2] for row in rows())
    assert (first.tolist(), second.tolist()) == ([1, "a"], [2, "b"])


def test_columns_keep_their_types():
    when = pd.Timestamp("2020-01-02")
    frame = pd.DataFrame({"id": [2**60 + 1], "x": [0.5], "when": [when], 3: [True]})
    frame["count"], frame["kind"] = pd.array([4], "Int64"), pd.Categorical([5])
    (row,) = rows(frame)
    assert repr([row.id, row.x, row.when, row[3], row.count, row.kind]) == repr(
        [2**60 + 1, 0.5, when, True, 4, 5]
    )


def test_a_missing_field_is_named():
    with pytest.raises(AttributeError, match="Did you mean 'text'"):
        rows()[0].txet  # noqa: B018
    with pytest.raises(KeyError):
        rows()[0]["txet"]
