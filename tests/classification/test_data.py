import subprocess
import sys

import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close
from torch.utils.data import DataLoader

from freedive.classification import DictDataLoader, DictDataset, cross_entropy_with_probs
from freedive.classification.data import collate_dicts
from freedive.classification.training.schedulers import SequentialScheduler, ShuffledScheduler
from freedive.classification.utils import metrics_dict_to_dataframe, pad_batch
from freedive.errors import InputError


@given(st.integers(1, 12), st.integers(1, 5), st.booleans(), st.booleans())
def test_batches_equal_those_of_a_plain_loader(rows, batch_size, shuffle, drop_last):
    fields = {
        "image": torch.randn(rows, 2, 2, 2),
        "tokens": [torch.ones(1 + row % 3) for row in range(rows)],
        "number": list(range(rows)),
    }
    data = DictDataset("data", "train", fields, {"task": torch.arange(rows)})
    options = {"batch_size": batch_size, "shuffle": shuffle, "drop_last": drop_last}
    torch.manual_seed(1)
    expected = list(DataLoader(data, collate_fn=collate_dicts, **options))
    torch.manual_seed(1)
    assert_close(list(DictDataLoader(data, **options)), expected)


def test_a_subclass_and_a_collate_function_are_obeyed():
    class Reversed(DictDataset):
        def __getitem__(self, index):
            return super().__getitem__(-1 - index)

    data = Reversed.from_tensors(torch.eye(2), torch.arange(2), "train")
    assert next(iter(DictDataLoader(data, batch_size=2)))[1]["task"].tolist() == [1, 0]
    assert list(DictDataLoader(data, collate_fn=len, batch_size=2)) == [2]


def test_a_shuffled_series_is_read_by_position():
    data = DictDataset("data", "test", {"text": pd.Series(["a", "b"], index=[1, 0])}, {})
    assert data[0] == ({"text": "a"}, {})
    assert list(DictDataLoader(data, batch_size=2)) == [({"text": ["a", "b"]}, {})]


def test_bad_data_is_refused():
    with pytest.raises(InputError, match="'x' has 3, 'y' has 2"):
        DictDataset("data", "train", {"x": [1, 2, 3]}, {"y": torch.zeros(2)})
    with pytest.raises(InputError, match=r"torch\.Tensor"):
        DictDataset("data", "train", {}, {"y": [0]})
    with pytest.raises(InputError, match="DictDataset"):
        DictDataLoader([1])


def test_the_mask_marks_padding_and_not_zeros():
    padded, mask = pad_batch([torch.tensor([1, 0, 3]), torch.tensor([4])], 2, left_padded=True)
    assert padded.tolist() == [[0, 3], [0, 4]]
    assert mask.tolist() == [[0, 0], [1, 0]]


def test_scores_as_a_frame():
    frame = metrics_dict_to_dataframe({"a/b/mail/valid/f1": 0.5})
    assert frame.to_numpy().tolist() == [["a/b", "mail", "valid", "f1", 0.5]]


def test_schedulers_give_every_batch_once(make_loader):
    loaders = [make_loader(), make_loader(rows=40)]

    def order(scheduler):
        return [loaders.index(loader) for _, loader in scheduler.get_batches(loaders)]

    assert order(SequentialScheduler()) == [0] * 5 + [1] * 10
    shuffled = order(ShuffledScheduler(seed=0))
    assert shuffled == order(ShuffledScheduler(seed=0)) != sorted(shuffled) == [0] * 5 + [1] * 10


@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
def test_the_loss_is_the_expected_cross_entropy(reduction):
    logits, target = torch.randn(5, 3), torch.rand(5, 3).softmax(1)
    weight = torch.tensor([1, 2, 3])
    rows = -(weight * target * logits.log_softmax(1)).sum(1)
    expected = rows if reduction == "none" else getattr(rows, reduction)()
    assert_close(cross_entropy_with_probs(logits, target.double(), weight, reduction), expected)


def test_the_loss_refuses_bad_arguments():
    with pytest.raises(InputError, match="shape"):
        cross_entropy_with_probs(torch.zeros(2, 2), torch.tensor([0, 1]))
    with pytest.raises(InputError, match="reduction"):
        cross_entropy_with_probs(torch.zeros(2, 2), torch.eye(2), reduction="max")


@pytest.mark.parametrize(
    ("missing", "extra", "statement"),
    [
        ("torch", "torch", "from freedive.classification import Trainer"),
        ("torch", "torch", "from freedive.slicing import SliceCombinerModule"),
        ("dask", "dask", "import freedive.labeling.apply.dask"),
        ("pyspark", "spark", "import freedive.map.spark"),
    ],
)
def test_a_missing_extra_gives_its_install_command(missing, extra, statement):
    program = f"import sys; sys.modules[{missing!r}] = None; {statement}"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"pip install '.[{extra}]'" in result.stderr.splitlines()[-1]
