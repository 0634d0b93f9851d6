import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from freedive.classification import DictDataset, MultitaskClassifier, Trainer
from freedive.errors import InputError
from freedive.slicing import (
    SliceAwareClassifier,
    SliceCombinerModule,
    add_slice_labels,
    convert_to_slice_tasks,
)


def slices(**members):
    return np.rec.fromarrays(list(members.values()), names=list(members))


def test_slice_labels(make_task, make_loader):
    loader = make_loader(rows=3)
    labels = loader.dataset.Y_dict = {"sign": torch.tensor([1, 0, 1])}
    add_slice_labels(loader, make_task(), slices(odd=[1, 0, -1]))
    assert {name: values.tolist() for name, values in loader.dataset.Y_dict.items()} == {
        "sign": [1, 0, 1],
        "sign_slice:odd_ind": [1, 0, 0],
        "sign_slice:odd_pred": [1, -1, -1],
        "sign_slice:base_ind": [1, 1, 1],
        "sign_slice:base_pred": [1, 0, 1],
    }
    assert list(labels) == ["sign"]


def test_slices_must_fit_the_data(make_task, make_loader):
    with pytest.raises(InputError, match="the 20 rows"):
        add_slice_labels(make_loader(), make_task(), slices(odd=[1]))
    with pytest.raises(InputError, match="labels missing"):
        add_slice_labels(make_loader(), make_task("other"), slices(odd=[1]))


def test_converting_leaves_the_task_whole_and_keeps_its_loss(make_task):
    task = make_task()
    task.loss_func = nn.CrossEntropyLoss(label_smoothing=0.1)
    *_, expert, base_expert, final = convert_to_slice_tasks(task, ["odd"])
    assert list(task.module_pool) == ["body", "sign_head"]
    assert final.loss_func is expert.loss_func is task.loss_func
    assert final.module_pool["body"] is task.module_pool["body"]
    shared_head = expert.module_pool["sign_slice:odd_pred_head"]
    assert shared_head is base_expert.module_pool["sign_slice:base_pred_head"]


def test_two_tasks_do_not_mix_their_experts(make_task):
    tasks = [task for name in "ab" for task in convert_to_slice_tasks(make_task(name), ["odd"])]
    model, fields = MultitaskClassifier(tasks), {"x": torch.randn(4, 2)}
    assert_close(model(fields, ["a", "b"])["b_master_head"], model(fields, ["b"])["b_master_head"])


def test_the_combiner_pairs_each_slice_with_its_own_features():
    yes, no = torch.tensor([[-9.0, 9.0]]), torch.tensor([[9.0, -9.0]])
    outputs = {}
    # Whole names would sort "a_ind_head" before "a_long_...", but "a_pred_transform" after it.
    for name, membership, value in [("a", yes, 1.0), ("a_long", no, 5.0)]:
        outputs |= {f"{name}_ind_head": membership, f"{name}_pred_head": yes}
        outputs[f"{name}_pred_transform"] = torch.tensor([[value]])
    assert SliceCombinerModule(temperature=0.01)(outputs).item() == pytest.approx(1)
    assert SliceCombinerModule(temperature=1e6)(outputs).item() == pytest.approx(3, abs=1e-3)
    three_classes = {"a_pred_head": torch.ones(1, 3), "a_long_pred_head": torch.ones(1, 3)}
    with pytest.raises(NotImplementedError, match="more than 2 classes"):
        SliceCombinerModule()(outputs | three_classes)


@pytest.mark.parametrize("soft", [False, True])
def test_a_slice_with_the_opposite_rule_is_learned(soft):
    points = torch.randn(400, 2)
    inside = points[:, 1] > 0.7
    labels = ((points[:, 0] > 0) ^ inside).long()
    labels = torch.eye(2)[labels] * 0.8 + 0.1 if soft else labels
    body = nn.Sequential(nn.Linear(2, 16), nn.ReLU())
    model = SliceAwareClassifier(body, 16, ["predawn"], task_name="kind")
    data = DictDataset.from_tensors(points, labels, "train", task_name="kind", dataset_name="d")
    loader = model.make_slice_dataloader(data, slices(predawn=inside.numpy()), batch_size=50)
    Trainer(n_epochs=15, lr=0.03).fit(model, [loader])
    scores = model.score_slices([loader], as_dataframe=True).query("metric == 'accuracy'")
    assert scores["label"].tolist() == ["kind", "kind_slice:predawn_pred", "kind_slice:base_pred"]
    assert scores["score"].min() > 0.85
