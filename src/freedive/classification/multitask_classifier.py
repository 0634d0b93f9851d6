"""A network made of tasks that share modules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

from freedive import storage
from freedive.analysis import Scorer
from freedive.classes import ABSTAIN
from freedive.classification.data import DictDataLoader, XDict, YDict
from freedive.classification.plain import to_plain, to_tensors
from freedive.classification.task import Operation, Task
from freedive.classification.utils import move_to_device, scores_frame
from freedive.errors import InputError, listing
from freedive.models.moments.config import merge_config
from freedive.utils import probs_to_preds

KIND = "multi-task classifier"

Remap = Mapping[str, str | None]
NO_REMAP: Remap = {}


class ClassifierConfig(NamedTuple):
    """Where a classifier runs.

    Parameters
    ----------
    device
        A GPU's number, or -1 for the CPU. Without a GPU it runs on the CPU.
    dataparallel
        Whether to wrap each module in `DataParallel`, which uses every GPU.
    """

    device: int = 0
    dataparallel: bool = True


class MultitaskClassifier(nn.Module):
    """A classifier of one or more tasks. An operation that tasks share runs once a batch.

    Parameters
    ----------
    tasks
        Modules with the same key in several pools are one module: the first task's.
    **kwargs
        Fields of `ClassifierConfig`.

    Examples
    --------
    >>> pool = nn.ModuleDict({"head": nn.Linear(4, 2)})
    >>> model = MultitaskClassifier([Task("spam", pool, [Operation("head", [("_input_", "x")])])])
    >>> model({"x": torch.ones(3, 4)}, ["spam"])["head"].shape
    torch.Size([3, 2])
    """

    def __init__(self, tasks: Sequence[Task], name: str | None = None, **kwargs: Any) -> None:
        super().__init__()
        self.config = merge_config(ClassifierConfig(), kwargs)
        self.name = name or type(self).__name__
        self.module_pool = nn.ModuleDict()
        self.task_names: set[str] = set()
        self.op_sequences: dict[str, Sequence[Operation]] = {}
        self.loss_funcs: dict[str, Callable[..., torch.Tensor]] = {}
        self.output_funcs: dict[str, Callable[..., torch.Tensor]] = {}
        self.scorers: dict[str, Scorer] = {}
        self._meanings: dict[str, tuple] = {}
        self._names_clash = False
        self._gpu = self.config.device if torch.cuda.is_available() else -1
        for added, task in enumerate(tasks):
            self.add_task(task)
            if len(self.task_names) == added:
                raise InputError(f"Found duplicate task {task.name!r}. Give each its own name.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name})"

    def add_task(self, task: Task) -> None:
        """Add a task, or replace the one of its name. The model keeps the modules that it has."""
        if not isinstance(task, Task):
            raise InputError(f"Unrecognized task type {type(task).__name__}: give a Task.")
        # Where there is a GPU, DataParallel moves a module to it, even one meant for the CPU.
        wrap = self.config.dataparallel and not (self._gpu < 0 and torch.cuda.is_available())
        for key, module in task.module_pool.items():
            if key in self.module_pool:
                task.module_pool[key] = self.module_pool[key]
            else:
                self.module_pool[key] = _parallel(module, self._gpu) if wrap else module
        for operation in task.op_sequence:
            meaning = (operation.module_name, list(operation.inputs or ()))
            self._names_clash |= self._meanings.setdefault(operation.name, meaning) != meaning
        self.task_names.add(task.name)
        self.op_sequences[task.name] = task.op_sequence
        self.loss_funcs[task.name] = task.loss_func
        self.output_funcs[task.name] = task.output_func
        self.scorers[task.name] = task.scorer
        if self._gpu >= 0:
            self.cuda(self._gpu)

    def forward(self, X_dict: XDict, task_names: Iterable[str]) -> dict[str, Any]:
        """Run these tasks on a batch's fields. Return each operation's output, by its name."""
        outputs = {"_input_": move_to_device(X_dict, self._gpu)}
        for task in task_names:
            if task not in self.op_sequences:
                raise InputError(f"No task is named {task!r}, only {listing(self.op_sequences)}.")
            for operation in [op for op in self.op_sequences[task] if op.name not in outputs]:
                try:
                    arguments = [
                        outputs[key] if isinstance(key, str) else outputs[key[0]][key[1]]
                        for key in operation.inputs or ()
                    ]
                    module = self.module_pool[operation.module_name]
                    outputs[operation.name] = module(*arguments or [outputs])
                except Exception as error:
                    raise InputError(f"Unsuccessful operation {operation}: {error!r}.") from error
        return outputs

    def calculate_loss(
        self, X_dict: XDict, Y_dict: YDict
    ) -> tuple[dict[str, torch.Tensor], dict[str, int]]:
        """Return each task's loss and its number of labelled rows. A task with none is left out."""
        losses, counts = {}, {}
        for task, logits in self._logits(X_dict, self._tasks_of(Y_dict, NO_REMAP).values()).items():
            labels = move_to_device(Y_dict[task], self._gpu)
            known = labels != ABSTAIN
            if known.ndim > 1:
                known = known.flatten(1).any(dim=1)
            if count := int(known.count_nonzero()):
                if count < len(labels):
                    logits, labels = logits[known], labels[known]
                losses[task], counts[task] = self.loss_funcs[task](logits, labels), count
        return losses, counts

    @torch.no_grad()
    def predict(
        self, dataloader: DictDataLoader, return_preds: bool = False, remap_labels: Remap = NO_REMAP
    ) -> dict[str, dict[str, torch.Tensor]]:
        """Return "golds", "probs" and, if asked, "preds": each a dict of float tensors by label.

        Rows come in the loader's order. `remap_labels` names the task that predicts a label of
        another name, or None to skip it. A data set without labels is predicted for every task.
        The model is left in evaluation mode.
        """
        self.eval()
        labelled = dataloader.dataset.Y_dict
        tasks = self._tasks_of(labelled or self.op_sequences, remap_labels)
        golds, probs = defaultdict(list), defaultdict(list)
        for X, Y in dataloader:
            logits = self._logits(X, tasks.values())
            outputs = {task: self.output_funcs[task](logits[task]).cpu() for task in logits}
            for label, task in tasks.items():
                probs[label].append(outputs[task])
                if labelled:
                    golds[label].append(Y[label].cpu())
        results = {
            kind: {label: torch.cat(batches).float() for label, batches in parts.items()}
            for kind, parts in (("golds", golds), ("probs", probs))
        }
        if return_preds:
            results["preds"] = {
                label: torch.from_numpy(probs_to_preds(values.numpy())).float()
                for label, values in results["probs"].items()
            }
        return results

    def score(
        self,
        dataloaders: Sequence[DictDataLoader],
        remap_labels: Remap = NO_REMAP,
        as_dataframe: bool = False,
    ) -> Any:
        """Return scores named "label/dataset/split/metric", or a pandas frame of them.

        Probabilistic labels count as their most probable class. `remap_labels` is as in `predict`.
        """
        scores: dict[tuple[str, ...], float] = {}
        for loader in dataloaders:
            results = self.predict(loader, return_preds=True, remap_labels=remap_labels)
            for label, golds in results["golds"].items():
                preds, probs = results["preds"][label], results["probs"][label]
                if golds.shape == probs.shape:
                    best = golds.max(dim=1)
                    golds = best.indices.masked_fill(best.values == ABSTAIN, ABSTAIN)
                scorer = self.scorers[remap_labels.get(label) or label]
                for metric, score in scorer.score(golds, preds, probs).items():
                    scores[label, loader.dataset.name, loader.dataset.split, metric] = score
        if as_dataframe:
            return scores_frame(scores)
        return {"/".join(key): score for key, score in scores.items()}

    def save(self, model_path: storage.StrPath) -> None:
        """Write the weights as plain arrays."""
        weights = {self._saved_name(name): value for name, value in self.state_dict().items()}
        storage.save(model_path, KIND, to_plain(weights))

    def load(self, model_path: storage.StrPath) -> None:
        """Read the weights of a model of the same tasks. Another model's change nothing."""
        saved, own = storage.load(model_path, KIND, to_tensors), self.state_dict()
        names = {self._saved_name(name): name for name in own}
        misfits = sorted(names.keys() ^ saved.keys()) or [
            key for key, name in names.items() if not _fits(saved[key], own[name])
        ]
        if misfits:
            raise InputError(f"{model_path} is of another network: see {listing(misfits, 5)}.")
        self.load_state_dict({name: saved[key] for key, name in names.items()})

    def _logits(self, X_dict: XDict, tasks: Iterable[str]) -> dict[str, Any]:
        names = list(dict.fromkeys(tasks))
        logits = {}
        # Tasks that mean different operations by one name must not read each other's outputs.
        for group in [[name] for name in names] if self._names_clash else [names]:
            outputs = self.forward(X_dict, group)
            logits.update({task: outputs[self.op_sequences[task][-1].name] for task in group})
        return logits

    def _tasks_of(self, labels: Iterable[str], remap: Remap) -> dict[str, str]:
        """Pair labels with the tasks that predict them, leaving out those that none does."""
        tasks = {**{name: name for name in self.task_names}, **remap}
        return {label: task for label in labels if (task := tasks.get(label))}

    def _saved_name(self, name: str) -> str:
        """Leave out DataParallel's level, so that a file loads with and without it."""
        match name.split("."):
            case ["module_pool", key, "module", *rest]:
                if isinstance(self.module_pool[key], nn.DataParallel):
                    return ".".join(["module_pool", key, *rest])
        return name


def _parallel(module: nn.Module, gpu: int) -> nn.Module:
    if isinstance(module, nn.DataParallel):  # it was shared with an earlier model
        return module
    gpus = sorted(range(torch.cuda.device_count()), key=lambda number: number != gpu)
    return nn.DataParallel(module, gpus or None)


def _fits(saved: Any, own: Any) -> bool:
    if not isinstance(own, torch.Tensor) or nn.parameter.is_lazy(own):
        return True
    return isinstance(saved, torch.Tensor) and saved.shape == own.shape
