import pickle
import threading
from collections import namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from freedive.errors import InputError
from freedive.map import LambdaMapper, Mapper, lambda_mapper
from freedive.rules.functions.records import isolated


@dataclass
class Comment:
    uid: int
    text: str


class Split(Mapper):
    def run(self, text):
        return {"words": text.split()} if text else None


def read(record, field):
    return record[field] if isinstance(record, dict) else getattr(record, field)


KINDS = [SimpleNamespace, dict, Comment, lambda **fields: pd.Series(fields)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("memoize", [False, True])
def test_a_mapper_returns_a_changed_copy_of_the_same_kind(kind, memoize):
    split = pickle.loads(pickle.dumps(Split("split", memoize=memoize)))
    record = kind(uid=1, text="a b")
    read(split(record), "words").append("not remembered")
    result = split(record)
    assert (type(result), read(result, "words")) == (type(record), ["a", "b"])
    assert "words" not in (record if isinstance(record, dict | pd.Series) else vars(record))
    assert split(kind(uid=1, text="")) is None


@pytest.mark.parametrize("kind", KINDS)
def test_records_that_share_a_key_keep_their_own_fields(kind):
    split = Split("split", memoize=True, memoize_key=lambda x: read(x, "uid"))
    split(kind(uid=1, text="first"))
    second = split(kind(uid=1, text="second"))
    assert (read(second, "text"), read(second, "words")) == ("second", ["first"])


@pytest.mark.parametrize(
    "cell",
    [lambda n: [n], lambda n: np.full(3, n), lambda n: [np.full(3, n)], lambda n: pd.Series([n])],
)
def test_records_that_share_a_key_keep_their_own_mutable_fields(cell):
    same = LambdaMapper("same", lambda x: x, memoize=True, memoize_key=lambda x: 0)
    same({"cell": cell(1)})
    assert np.max(same({"cell": cell(2)})["cell"]) == 2


def test_tuples_that_share_a_key_keep_their_own_fields():
    Pair = namedtuple("Pair", "uid text")
    same = LambdaMapper("same", lambda x: x, memoize=True, memoize_key=lambda x: x.uid)
    assert [same(Pair(1, text)).text for text in "ab"] == ["a", "b"]


def test_the_default_key_tells_similar_values_apart():
    show = LambdaMapper("show", lambda x: repr(x["value"]), memoize=True)
    values = [1, 1.0, True, [1], (1,), [1.0], np.zeros(4), np.zeros((2, 2)), np.zeros(4, int)]
    assert [show({"value": value}) for value in values] == list(map(repr, values))


def test_a_memo_skips_earlier_mappers_until_it_is_reset():
    calls = []
    split = Split("split", pre=[lambda x: calls.append(1) or x], memoize=True)
    split({"text": "a"}), split({"text": "a"})
    assert len(calls) == 1
    split.reset_cache()
    split({"text": "a"})
    assert len(calls) == 2


def test_a_series_keeps_its_name_and_a_field_set_as_an_attribute():
    @lambda_mapper(memoize=True)
    def add(x):
        x.total = x.a + x.b
        return x

    for name in ("first", "second"):
        expected = pd.Series({"a": 1, "b": 2, "total": 3}, name=name)
        pd.testing.assert_series_equal(add(pd.Series({"a": 1, "b": 2}, name=name)), expected)


def test_copies_survive_cycles_and_share_what_cannot_be_copied():
    record = {"lock": threading.Lock(), "inner": SimpleNamespace(words=[["a"]])}
    twin = isolated(record)
    twin["inner"].words[0].clear()
    assert record["inner"].words == [["a"]] and twin["lock"] is record["lock"]
    cycle = []
    cycle.append(cycle)
    twin = isolated(cycle)
    assert twin[0] is twin is not cycle


def test_mistakes_are_named():
    with pytest.raises(InputError, match="parentheses"):
        lambda_mapper(len)
    with pytest.raises(InputError, match="kwargs"):
        Mapper("no run")
    with pytest.raises(InputError, match="memoize_key"):
        LambdaMapper("size", len, memoize=True)({"table": pd.DataFrame()})
