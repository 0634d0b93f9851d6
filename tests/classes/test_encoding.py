"""Every interface agrees on which labels are one class."""

import numpy as np
import polars as pl
import pytest

import freedive
from freedive import InputError, ml
from freedive.analysis import metric_score
from freedive.labeling import LabelingFunction, LFApplier
from freedive.models import LabelModel
from freedive.utils import to_int_label_array
from freedive.votes import as_votes, from_long


def by_function(labels):
    return LabelingFunction("given", lambda x: labels[int(x["text"])])


def numbered(labels):
    return pl.DataFrame({"text": [str(row) for row in range(len(labels))]})


READERS = {
    "arrays": to_int_label_array,
    "votes": lambda labels: as_votes([[label] for label in labels]).counts().argmax(axis=1),
    "ml": lambda labels: ml.Labels(range(len(labels)), "y", labels).target.values,
    "applier": lambda labels: LFApplier([by_function(labels)]).apply(numbered(labels))[:, 0],
    "job": lambda labels: freedive.label(numbered(labels), by_function(labels))["label"],
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("labels", [["1", "2", "1.0"], ["Spam", "ham", " spam"]])
def test_spellings_of_one_class(reader, labels):
    first, other, third = READERS[reader](labels * 5)[:3]
    assert first == third != other


def test_listing_both_spellings_keeps_them_apart():
    assert as_votes([["a"], ["A"]], classes=["A", "a"]).counts().tolist() == [[0, 1], [1, 0]]
    assert metric_score(["a", "A"], ["A", "A"], classes=["A", "a"]) == 0.5


def test_classes_listed_as_numbers_are_names_also_for_a_saved_model(tmp_path):
    table = pl.DataFrame({"row": [0, 1, 2], "source": "Al", "label": [3, 1, 2]})
    votes = from_long(table, classes=[1, 2, 3])
    np.testing.assert_array_equal(votes.counts(), np.eye(3)[[2, 0, 1]])
    model = LabelModel(3)
    model.fit(votes)
    model.save(tmp_path / "model")
    assert LabelModel.load(tmp_path / "model").score(table, [3, 1, 2]) == {"accuracy": 1}
    with pytest.raises(InputError, match="0 is not a class"):
        as_votes([[0]], classes=[1, 2, 3])
