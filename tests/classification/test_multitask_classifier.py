import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

from freedive.classification import (
    DictDataLoader,
    DictDataset,
    MultitaskClassifier,
    Operation,
    Task,
)
from freedive.errors import InputError

X = {"x": torch.tensor([[1.0, 2.0], [3.0, -4.0], [-5.0, 6.0]])}
FIELD = [("_input_", "x")]


def loader_of(labels):
    return DictDataLoader(DictDataset("data", "test", X, labels), batch_size=2)


@pytest.fixture
def echo():
    """A model whose logits are its input, so that it predicts 1, 0, 1."""
    task = Task("echo", nn.ModuleDict({"same": nn.Identity()}), [Operation("same", FIELD)])
    return MultitaskClassifier([task])


def test_a_shared_module_runs_once(make_task):
    model, calls = MultitaskClassifier([make_task("a"), make_task("b")]), []
    model.module_pool["body"].register_forward_hook(lambda *_: calls.append(1))
    assert list(model(X, ["a", "b"])) == ["_input_", "body", "a_head", "b_head"]
    assert calls == [1]


def test_tasks_may_give_one_name_to_different_operations():
    tasks = [
        Task(name, nn.ModuleDict({name: module}), [Operation(name, FIELD, name="head")])
        for name, module in [("plain", nn.Identity()), ("squashed", nn.Tanh())]
    ]
    probs = MultitaskClassifier(tasks).predict(loader_of({}))["probs"]
    assert_close(probs, {"plain": X["x"].softmax(1), "squashed": X["x"].tanh().softmax(1)})


def test_a_task_may_use_a_module_twice():
    path = [Operation("tanh", FIELD), Operation("tanh", ["tanh"])]
    model = MultitaskClassifier([Task("twice", nn.ModuleDict({"tanh": nn.Tanh()}), path)])
    assert_close(model(X, ["twice"])["tanh"], X["x"].tanh().tanh())


@pytest.mark.parametrize("labels", [[0, -1, 1], [[1.0, 0], [-1, -1], [0, 1]]])
def test_unlabelled_rows_are_left_out(echo, labels):
    losses, counts = echo.calculate_loss(X, {"echo": torch.tensor(labels)})
    assert counts == {"echo": 2}
    assert_close(losses["echo"], F.cross_entropy(X["x"][::2], torch.tensor([0, 1])))
    assert echo.score([loader_of({"echo": torch.tensor(labels)})]) == {
        "echo/data/test/accuracy": 0.5
    }


def test_a_batch_without_labels_has_no_loss(echo):
    assert echo.calculate_loss(X, {"echo": torch.full((3,), -1)}) == ({}, {})


def test_labels_are_remapped(echo):
    loader = loader_of({name: torch.tensor([1, 0, 1]) for name in ("echo", "other", "unused")})
    results = echo.predict(loader, True, {"other": "echo", "echo": None})
    assert_close(results["preds"], {"other": torch.tensor([1.0, 0, 1])})
    frame = echo.score([loader], {"other": "echo"}, as_dataframe=True)
    assert frame[["label", "score"]].to_numpy().tolist() == [["echo", 1], ["other", 1]]


def test_mistakes_are_named(make_task, echo):
    with pytest.raises(InputError, match="duplicate task 'sign'"):
        MultitaskClassifier([make_task(), make_task()])
    with pytest.raises(InputError, match="Unrecognized task type"):
        MultitaskClassifier(["sign"])
    with pytest.raises(InputError, match=r"name=same.*KeyError\('x'\)"):
        echo({}, ["echo"])
    with pytest.raises(InputError, match="No task is named 'ekko'"):
        echo(X, ["ekko"])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_weights_load_with_or_without_dataparallel(make_task, tmp_path, dtype):
    saved = MultitaskClassifier([make_task()]).to(dtype)
    loaded = MultitaskClassifier([make_task()], dataparallel=False).to(dtype)
    saved.save(tmp_path / "new/model.pth")
    loaded.load(tmp_path / "new/model.pth")
    assert_close(list(loaded.parameters()), list(saved.parameters()), rtol=0, atol=0)


@pytest.mark.parametrize("other", [{"name": "other"}, {"width": 3}])
def test_weights_of_another_network_change_nothing(make_task, tmp_path, other):
    MultitaskClassifier([make_task(**other)]).save(tmp_path / "model.pth")
    model = MultitaskClassifier([make_task()])
    before = [parameter.clone() for parameter in model.parameters()]
    with pytest.raises(InputError, match="another network"):
        model.load(tmp_path / "model.pth")
    assert_close(list(model.parameters()), before)


def test_a_pickled_file_is_not_loaded(echo, tmp_path):
    torch.save(echo.state_dict(), tmp_path / "model.pth")
    with pytest.raises(InputError, match="not a freedive file"):
        echo.load(tmp_path / "model.pth")
