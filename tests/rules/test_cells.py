"""A document's votes depend on its own cells alone."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import freedive
from freedive import InputError, KeywordRule, RuleSet, WhereRule
from freedive.rules import Documents, LabelingFunction, find_hits


def fired(where, **columns):
    frame = pl.DataFrame(columns)
    return find_hits([WhereRule("rule", 1, where)], Documents(frame)).rows.tolist()


@pytest.mark.parametrize(
    ("where", "cells", "rows"),
    [
        ("x = '4010'", [4010, 5], [0]),
        ("x = '4010'", [4010.0, None], [0]),
        ("x IN ('4010', 'A')", ["4010", "04010"], [0]),
        ("x LIKE '40%' OR x > 5000", [4010, 6000, 1], [0, 1]),
        ("x < 4", ["3", "10", " 2 "], [0, 2]),
        ("x > 10", ["N/A", "11", "", None, "1e3"], [1, 4]),
        ("NOT x > 10", ["N/A", "9"], [1]),
        ("x BETWEEN 1 AND 3 AND x <> 2", ["1", "2", "20"], [0]),
        ("ABS(x - 1) * 2 > 3", ["-1", "1"], [0]),
        ("COALESCE(x, 0) = 0", [None, "0.0", "1"], [0, 1]),
        ("LENGTH(x) = 4", [4010, 5], [0]),
        ("SUBSTR(x, 1, 2) = '40'", [4010, 5], [0]),
        ("x = 9007199254740993", ["9007199254740992", "9007199254740993"], [1]),
        ("x", ["TRUE", "false", None], [0]),
        ("NOT x", [True, False], [1]),
        ("x = true", ["true", "no"], [0]),
        ("x IS NULL", ["a", None], [1]),
        ("TRY_CAST(x AS DOUBLE) > 1", ["1,234", "2"], [1]),
        ("x = 'a' OR x > 1", [None, None], []),
        ("x = 'a'", [float("nan")], []),
        ("x >= '2024-05-20'", ["25/01/2023", "05/25/2024", "3 June 2024", "01.06.2024"], [1, 2, 3]),
        ("EXTRACT(year FROM STRPTIME(x, '%d/%m/%Y')) = 2024", ["03/12/2024", "03/12/2023"], [0]),
        ("CASE WHEN x > 1 THEN 'a' ELSE 'b' END = 'a'", ["2", "0"], [0]),
    ],
)
def test_the_condition_says_how_a_cell_is_read(where, cells, rows):
    assert fired(where, x=cells) == rows


CELLS = st.sampled_from(["9", "10", "10.0", "a", "b", None])


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6))
def test_two_columns_compare_row_by_row(rows):
    a, b = zip(*rows, strict=True)
    alone = [row for row, (x, y) in enumerate(rows) if fired("a < b", a=[x], b=[y])]
    assert fired("a < b", a=a, b=b) == alone
    assert fired("a < b", a=["9", "a"], b=["10", "b"]) == [0, 1]


@pytest.mark.parametrize(
    ("where", "cell"), [("x > 10", "1,234"), ("x >= '2024-05-20'", "03/12/2024"), ("x", "maybe")]
)
def test_a_cell_that_cannot_be_read_is_refused_by_row(write, where, cell):
    path = write("a.csv", f'text,x\na,\nb,"{cell}"\n')
    with pytest.raises(InputError, match=rf"a\.csv, row 3: Rule 'rule': 'x' holds '{cell}'"):
        freedive.label(path, RuleSet([WhereRule("rule", "yes", where)], default="no"))


def test_rules_see_cells_as_typed(write):
    rules = [KeywordRule("ten", "a", ["2.10"], "section"), WhereRule("low", "b", "id < 2")]
    labels = freedive.label(write("a.csv", "id,text,section\n1,x,2.30\n2,y,2.10\n"), rules)
    assert labels["rules"].to_list() == ["low", "ten"]


def test_functions_get_the_types_of_the_fit_in_every_batch(write, tmp_path):
    code = LabelingFunction("code", lambda x: "a" if x.code == "4010" else None)
    many = LabelingFunction("many", lambda x: "b" if (x.n or 0) > 1 else None)
    freedive.label(
        write("a.csv", "text,code,n\nx,4010,1\ny,A7,2\n"), [code, many], tmp_path / "out"
    )
    batch = write("b.csv", "text,code,n\nx,4010,N/A\ny,5,2.5\n")
    labels = freedive.predict(tmp_path / "out", batch, rules=[code, many])
    assert labels["rules"].to_list() == ["code", "many"]
