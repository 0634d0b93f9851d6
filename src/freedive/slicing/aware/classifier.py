"""A ready-made slice-aware network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import nn

from freedive.analysis import Scorer
from freedive.classification import (
    DictDataLoader,
    DictDataset,
    MultitaskClassifier,
    Operation,
    Task,
)
from freedive.classification.data import DEFAULT_INPUT_DATA_KEY, DEFAULT_TASK_NAME
from freedive.slicing.aware.tasks import add_slice_labels, convert_to_slice_tasks

ACCURACY_AND_F1 = Scorer(metrics=["accuracy", "f1"])


class SliceAwareClassifier(MultitaskClassifier):
    """A two-class classifier that learns an expert for each slice, and when to listen to it.

    Parameters
    ----------
    base_architecture
        A network from the field `input_data_key` to features.
    head_dim
        The number of those features.
    slice_names
        The slices that get an expert.
    task_name
        The key of the labels in a data set.
    **multitask_kwargs
        Passed to `MultitaskClassifier`.

    Examples
    --------
    >>> import torch
    >>> model = SliceAwareClassifier(nn.Linear(2, 4), head_dim=4, slice_names=["short"])
    >>> data = DictDataset.from_tensors(torch.eye(2), torch.tensor([0, 1]), "train")
    >>> loader = model.make_slice_dataloader(data, np.rec.fromarrays([[1, 0]], names="short"))
    >>> loader.dataset.Y_dict["task_slice:short_pred"]
    tensor([ 0, -1])
    """

    def __init__(
        self,
        base_architecture: nn.Module,
        head_dim: int,
        slice_names: Sequence[str],
        input_data_key: str = DEFAULT_INPUT_DATA_KEY,
        task_name: str = DEFAULT_TASK_NAME,
        scorer: Scorer = ACCURACY_AND_F1,
        **multitask_kwargs: Any,
    ) -> None:
        pool = {"base_architecture": base_architecture, "prediction_head": nn.Linear(head_dim, 2)}
        path = [
            Operation("base_architecture", [("_input_", input_data_key)], name="input_op"),
            Operation("prediction_head", ["input_op"], name="head_op"),
        ]
        base_task = Task(task_name, nn.ModuleDict(pool), path, scorer)
        multitask_kwargs.setdefault("name", f"{task_name}_sliceaware_classifier")
        super().__init__(convert_to_slice_tasks(base_task, slice_names), **multitask_kwargs)
        self.base_task, self.slice_names = base_task, slice_names

    def make_slice_dataloader(
        self, dataset: DictDataset, S: np.recarray, **dataloader_kwargs: Any
    ) -> DictDataLoader:
        """Add the labels of the slices in `S` to `dataset`, and return a loader of it."""
        loader = DictDataLoader(dataset, **dataloader_kwargs)
        add_slice_labels(loader, self.base_task, S)
        return loader

    def score_slices(
        self, dataloaders: Sequence[DictDataLoader], as_dataframe: bool = False
    ) -> Any:
        """Score the final prediction, not the experts', on all rows and on each slice's rows.

        A slice of the loaders is scored even if the model has no expert for it.
        """
        task = self.base_task.name
        remap = {
            label: task if label.endswith("_pred") else None
            for loader in dataloaders
            for label in loader.dataset.Y_dict
            if label.startswith(f"{task}_slice:")
        }
        return self.score(dataloaders, remap, as_dataframe)
