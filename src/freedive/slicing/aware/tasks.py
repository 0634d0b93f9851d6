"""Turn one task into the tasks and labels of slice-based learning."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from freedive.analysis import Scorer
from freedive.classes import ABSTAIN
from freedive.classification import DictDataLoader, Operation, Task
from freedive.errors import InputError
from freedive.slicing.aware.combiner import SliceCombinerModule

BASE = "base"  # the slice of all rows


def add_slice_labels(dataloader: DictDataLoader, base_task: Task, S: np.recarray) -> None:
    """Add two labels for each slice, and for the slice "base" of all rows, to a loader's data set.

    "<task>_slice:<name>_ind" says whether a row is in the slice, and "<task>_slice:<name>_pred"
    is the task's label there and -1 elsewhere.

    Parameters
    ----------
    dataloader : DictDataLoader
    base_task : Task
    S : record array of shape (rows,)
        A slicing applier's result. A row is in the slices whose field is positive.

    Examples
    --------
    >>> from freedive.classification import DictDataset
    >>> loader = DictDataLoader(DictDataset.from_tensors(torch.eye(2), torch.ones(2), "train"))
    >>> S = np.rec.fromarrays([[1, 0]], names="short")
    >>> add_slice_labels(loader, Task("task", nn.ModuleDict(), []), S)
    >>> loader.dataset.Y_dict["task_slice:short_ind"]
    tensor([1, 0])
    """
    dataset = dataloader.dataset
    if base_task.name not in dataset.Y_dict:
        raise InputError(f"Base task ({base_task.name}) labels missing from {dataset}.")
    labels = dataset.Y_dict[base_task.name]
    if S.dtype.names is None or len(S) != len(labels):
        raise InputError(
            f"S needs a named field for each slice, and the {len(labels):,} rows of "
            f"{dataset.name!r}. It has the shape {S.shape} and the fields {S.dtype.names}."
        )
    added = {}
    for name in _with_base(S.dtype.names):
        inside = torch.from_numpy(S[name] > 0 if name in S.dtype.names else np.full(len(S), True))
        own_labels = labels.clone()
        own_labels[~inside] = ABSTAIN
        added[f"{base_task.name}_slice:{name}_ind"] = inside.long()
        added[f"{base_task.name}_slice:{name}_pred"] = own_labels
    dataset.Y_dict = dataset.Y_dict | added  # other data sets may share the dictionary


def convert_to_slice_tasks(base_task: Task, slice_names: Sequence[str]) -> list[Task]:
    """Return a membership task and an expert task for each slice, then the task itself.

    The last operation of `base_task` must be a linear head. In the result it reads a mixture of
    the experts' features. `base_task` is not changed, and shares its modules with the result.

    Parameters
    ----------
    base_task : Task
    slice_names : sequence of str

    Returns
    -------
    list of Task

    Examples
    --------
    >>> pool = nn.ModuleDict({"head": nn.Linear(4, 2)})
    >>> task = Task("spam", pool, [Operation("head", [("_input_", "x")])])
    >>> [task.name for task in convert_to_slice_tasks(task, ["short"])]
    ['spam_slice:short_ind', 'spam_slice:base_ind', 'spam_slice:short_pred', ..., 'spam']
    """
    *body, last = base_task.op_sequence
    head: Any = base_task.module_pool[last.module_name]
    head = head.module if isinstance(head, nn.DataParallel) else head
    if not hasattr(head, "in_features"):
        raise InputError(f"The task {base_task.name!r} must end in nn.Linear, not in {head}.")
    width, n_classes = head.in_features, head.out_features
    prefixes = [f"{base_task.name}_slice:{name}" for name in _with_base(slice_names)]
    modules = {op.module_name: base_task.module_pool[op.module_name] for op in body}

    def operation(name: str, module: nn.Module, inputs: Sequence) -> Operation:
        modules[name] = module
        return Operation(name, inputs)

    def task(name: str, operations: list[Operation], predicts_labels: bool) -> Task:
        path = [*body, *operations]
        pool = nn.ModuleDict({op.module_name: modules[op.module_name] for op in path})
        if not predicts_labels:
            return Task(name, pool, path, Scorer(["f1"]))
        return Task(name, pool, path, base_task.scorer, base_task.loss_func, base_task.output_func)

    tasks = []
    for prefix in prefixes:
        membership = operation(f"{prefix}_ind_head", nn.Linear(width, 2), last.inputs)
        tasks.append(task(f"{prefix}_ind", [membership], predicts_labels=False))
    expert_head = nn.Linear(width, n_classes)
    for prefix in prefixes:
        features = operation(f"{prefix}_pred_transform", nn.Linear(width, width), last.inputs)
        logits = operation(f"{prefix}_pred_head", expert_head, [features.name])
        tasks.append(task(f"{prefix}_pred", [features, logits], predicts_labels=True))

    per_slice = [op for each in tasks for op in each.op_sequence[len(body) :]]
    combiner = SliceCombinerModule(prefix=f"{base_task.name}_slice:")
    mixture = operation(f"{base_task.name}_master_combiner", combiner, [])
    logits = operation(f"{base_task.name}_master_head", head, [mixture.name])
    return [*tasks, task(base_task.name, [*per_slice, mixture, logits], predicts_labels=True)]


def _with_base(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*names, BASE]))
