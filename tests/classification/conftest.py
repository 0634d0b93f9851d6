import pytest
import torch
from torch import nn

from freedive.classification import DictDataLoader, DictDataset, Operation, Task


@pytest.fixture(autouse=True)
def seeded():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


@pytest.fixture
def make_task():
    """Tasks of two layers, which share the first."""

    def make(name="sign", width=8):
        body = nn.Sequential(nn.Linear(2, width), nn.ReLU())
        pool = nn.ModuleDict({"body": body, f"{name}_head": nn.Linear(width, 2)})
        path = [Operation("body", [("_input_", "x")]), Operation(f"{name}_head", ["body"])]
        return Task(name, pool, path)

    return make


@pytest.fixture
def make_loader():
    """Points in the plane, labelled by the side of an axis: five batches, by default."""

    def make(split="train", task="sign", axis=0, rows=20, **options):
        points = torch.randn(rows, 2)
        data = DictDataset("plane", split, {"x": points}, {task: (points[:, axis] > 0).long()})
        return DictDataLoader(data, **{"batch_size": 4, **options})

    return make
