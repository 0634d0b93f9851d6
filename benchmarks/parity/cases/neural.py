"""classification, and the slice-aware model. Equal seeds must give equal networks."""

import json
import random
from pathlib import Path

import numpy as np
import torch
from probe import case, error_of
from torch import nn

FLOATS = {"tolerance": 1e-4}


def task(lib, name="a"):
    c = lib.classification
    pool = {"body": nn.Sequential(nn.Linear(2, 4), nn.Dropout(0.1)), name: nn.Linear(4, 2)}
    path = [c.Operation("body", [("_input_", "x")]), c.Operation(name, ["body"])]
    return c.Task(name, nn.ModuleDict(pool), path)


def loader(lib, split="train", name="a"):
    c, points = lib.classification, torch.randn(20, 2)
    labels = (points[:, 0] > 0).long()
    labels[0] = -1
    data = c.DictDataset("plane", split, {"x": points}, {name: labels})
    return c.DictDataLoader(data, batch_size=4, shuffle=split == "train")


def model_of(lib, *names):
    random.seed(0)
    torch.manual_seed(0)
    return lib.classification.MultitaskClassifier([task(lib, name) for name in names])


def fit(lib, **settings):
    model = model_of(lib, "a", "b")
    trainer = lib.classification.Trainer(n_epochs=2, progress_bar=False, **settings)
    trainer.fit(model, [loader(lib), loader(lib, name="b"), loader(lib, "valid")])
    return trainer, model


def trained(lib, **settings):
    trainer, model = fit(lib, **settings)
    return trainer.metrics, dict(model.state_dict())


@case(**FLOATS)
def predicting(lib):
    model, data = model_of(lib, "a"), loader(lib, "test")
    return [
        [repr(model), repr(data.dataset), repr(task(lib)), repr(task(lib).op_sequence)],
        model.calculate_loss(data.dataset.X_dict, data.dataset.Y_dict),
        model.predict(data, return_preds=True),
        model.score([data]),
        model.score([data], as_dataframe=True),
        error_of(model.forward, {}, ["a"]),
        error_of(model_of, lib, "a", "a"),
        error_of(model.add_task, task(lib)),
    ]


@case(**FLOATS)
def training(lib):
    warm = {"warmup_percentage": 0.2, "min_lr": 0.004}
    return [
        trained(lib),
        trained(lib, optimizer="sgd", lr_scheduler="linear", l2=0.1, grad_clip=0.2),
        trained(lib, optimizer="adamax", lr_scheduler="step", batch_scheduler="sequential"),
        trained(lib, lr_scheduler="exponential", lr_scheduler_config=warm),
        [error_of(fit, lib, **{key: "?"}) for key in ("optimizer", "lr_scheduler", "unknown")],
    ]


@case(**FLOATS)
def logs_and_checkpoints(lib):
    c = lib.classification
    trainer, model = fit(
        lib,
        logging=True,
        log_writer="json",
        log_writer_config=c.LogWriterConfig("logs", "run"),
        log_manager_config=c.LogManagerConfig("batches", 3),
        checkpointing=True,
        checkpointer_config=c.CheckpointerConfig("saved", 2, checkpoint_clear=False),
    )
    board = c.TensorBoardWriter(log_dir="logs", run_name="board")
    board.add_scalar("loss", 0.5, 1)
    board.cleanup()
    parts = trainer.log_writer, trainer.log_manager, trainer.checkpointer
    return [
        list(map(isinstance, parts, (c.LogWriter, c.LogManager, c.Checkpointer))),
        json.loads(Path("logs/run/log.json").read_text()),
        sorted(path.name for path in Path("saved").iterdir()),
        len(list(Path("logs/board").glob("events.*"))),
        trainer.checkpointer.best_metric_dict,
        dict(model.state_dict()),
    ]


@case(**FLOATS)
def loss(lib):
    torch.manual_seed(0)
    arguments = torch.randn(5, 3), torch.rand(5, 3).softmax(1), torch.rand(3)
    function = lib.classification.cross_entropy_with_probs
    return [function(*arguments, reduction) for reduction in ("none", "mean", "sum")]


@case(**FLOATS)
def slice_aware(lib):
    torch.manual_seed(0)
    model = lib.slicing.SliceAwareClassifier(nn.Linear(2, 4), 4, ["high"], "x", "a")
    data = loader(lib).dataset
    members = np.rec.fromarrays([(data.X_dict["x"][:, 1] > 0).long().numpy()], names="high")
    batches = model.make_slice_dataloader(data, members, batch_size=4)
    lib.classification.Trainer(n_epochs=2, progress_bar=False).fit(model, [batches])
    other = loader(lib)
    lib.slicing.add_slice_labels(other, task(lib), members)
    tasks = lib.slicing.convert_to_slice_tasks(task(lib), ["high"])
    return [
        model.predict(batches),
        model.score_slices([batches]),
        other.dataset.Y_dict,
        [(each.name, repr(each.op_sequence)) for each in tasks],
        lib.slicing.SliceCombinerModule(temperature=0.5)(model(data.X_dict, ["a"])),
    ]


@case(differs="`Trainer(seed=...)`")
def seed(lib):
    return str(trained(lib, seed=1)) == str(trained(lib, seed=2))


@case(differs="`Trainer.load`")
def resuming(lib):
    trainer, model = fit(lib)
    trainer.save(path := str(Path("trainer").resolve()))
    trainer.load(path, model)
    trainer.fit(model, [loader(lib)])
    return next(iter(trainer.optimizer.state.values()))["step"]


@case(differs="warm-up before a linear schedule", **FLOATS)
def linear_warmup(lib):
    return trained(lib, lr_scheduler="linear", lr_scheduler_config={"warmup_steps": 3})


@case(differs="`DictDataset` without labels")
def unlabelled(lib):
    return len(lib.classification.DictDataset("plane", "test", {"x": torch.eye(2)}, {}))


@case(differs="different numbers of rows")
def ragged(lib):
    fields, labels = {"x": torch.eye(3)}, {"a": torch.zeros(2)}
    return error_of(lib.classification.DictDataset, "plane", "test", fields, labels)


@case(differs="`pad_batch`")
def mask(lib):
    return lib.classification.utils.pad_batch([torch.tensor([0, 1]), torch.tensor([2])])


@case(differs="`convert_to_slice_tasks`")
def conversion(lib):
    base = task(lib)
    base.loss_func = nn.NLLLoss()
    final = lib.slicing.convert_to_slice_tasks(base, ["high"])[-1]
    return list(base.module_pool), final.loss_func is base.loss_func


@case(differs="labels that match no task")
def nothing_to_learn(lib):
    trainer = lib.classification.Trainer(progress_bar=False)
    return error_of(trainer.fit, model_of(lib, "a"), [loader(lib, name="b")])


@case(differs="`Checkpointer.clear`")
def clearing(lib):
    checkpointer = lib.classification.Checkpointer("epochs", 1, checkpoint_dir="earlier")
    Path("earlier/checkpoint_9.pth").touch()
    checkpointer.clear()
    return Path("earlier/checkpoint_9.pth").exists()


@case(differs="metric of a slice task")
def slice_metric(lib):
    metric = "a_slice:high_pred/plane/valid/f1:max"
    return error_of(lib.classification.Checkpointer, "epochs", 1, checkpoint_metric=metric)


@case(differs="probabilistic labels")
def soft_scores(lib):
    model, data = model_of(lib, "a"), loader(lib, "test")
    data.dataset.Y_dict["a"] = torch.rand(20, 2).softmax(1)
    return model.score([data])


@case(differs="one name for different operations")
def clashing_names(lib):
    model, data = model_of(lib), loader(lib, "test")
    for name in "ab":
        each = task(lib, name)
        each.op_sequence[-1].name = "head"
        model.add_task(each)
    data.dataset.Y_dict["b"] = data.dataset.Y_dict["a"]
    return torch.equal(*model.predict(data)["probs"].values())
