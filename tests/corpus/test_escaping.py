import csv
import io
import os

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from freedive.corpus import unescape, write_csv


def written(frame, **options):
    file = io.BytesIO()
    write_csv(frame, file, **options)
    return file.getvalue().decode()


@given(st.lists(st.text("'=+-@\t\r\n1a,\"", max_size=5), min_size=1))
def test_the_escape_is_reversible_and_leaves_no_formula(texts):
    rows = csv.reader(io.StringIO(written(pl.DataFrame({"a": texts}), header=False), newline=""))
    cells = [row[0] for row in rows]
    assert unescape(pl.Series(cells)).to_list() == texts
    assert all(cell[1:].isdigit() for cell in cells if cell.startswith("-"))
    assert not any(cell.startswith(tuple("=+@\t\r")) for cell in cells)


def test_only_formulas_are_altered():
    frame = pl.DataFrame({"=a": ["-1", "'tis", None], "n": [-1.5, 2, 3], "c": ["@x", "a=b", "-x"]})
    assert written(frame.cast({"c": pl.Categorical}), line_terminator="\r\n") == (
        "'=a,n,c\r\n-1,-1.5,'@x\r\n'tis,2.0,a=b\r\n,3.0,'-x\r\n"
    )


def test_a_closed_pipe_keeps_its_own_error():
    reader, writer = os.pipe()
    os.close(reader)
    with io.FileIO(writer, "w") as pipe, pytest.raises(BrokenPipeError):
        write_csv(pl.DataFrame({"a": [1]}), pipe)
