import copy
import json
import random
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

from freedive.classification import (
    Checkpointer,
    LogManager,
    LogWriter,
    MultitaskClassifier,
    Trainer,
)
from freedive.errors import InputError


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(make_task):
    return MultitaskClassifier([make_task()])


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach()


@pytest.mark.parametrize("optimizer", ["adam", "adamax", "sgd"])
def test_two_tasks_are_learned(make_task, make_loader, optimizer):
    model = MultitaskClassifier([make_task("a"), make_task("b")])
    loaders = [
        make_loader(split, task, axis, rows=200, batch_size=20)
        for split in ("train", "valid")
        for axis, task in enumerate("ab")
    ]
    trainer = Trainer(n_epochs=5, lr=0.05, optimizer=optimizer, seed=0)
    trainer.fit(model, loaders)
    assert min(trainer.metrics[f"{task}/plane/valid/accuracy"] for task in "ab") > 0.9


def test_steps_equal_a_plain_loop(model, make_loader):
    twin, loader = copy.deepcopy(model), make_loader()
    Trainer(grad_clip=0.3, l2=0.1).fit(model, [loader])
    optimizer = torch.optim.Adam(twin.parameters(), lr=0.01, weight_decay=0.1)
    for batch in loader:
        optimizer.zero_grad()
        twin.calculate_loss(*batch)[0]["sign"].backward()
        torch.nn.utils.clip_grad_norm_(twin.parameters(), 0.3)
        optimizer.step()
    assert_close(weights(model), weights(twin))


def test_a_seed_repeats_a_fit_and_leaves_the_generators_alone(model, make_loader):
    loaders, results = [make_loader(shuffle=True), make_loader()], []
    before = random.getstate(), torch.get_rng_state().tolist()
    for seed in (1, 1, 2):
        Trainer(seed=seed).fit(twin := copy.deepcopy(model), loaders)
        results.append(weights(twin).tolist())
    assert results[0] == results[1] != results[2]
    assert (random.getstate(), torch.get_rng_state().tolist()) == before


@pytest.mark.parametrize(
    ("schedule", "settings", "rates"),
    [
        ("constant", {"warmup_percentage": 0.4}, [0, 0.5, 1, 1, 1]),
        ("constant", {"warmup_steps": 1, "warmup_unit": "epochs"}, [0, 0.2, 0.4, 0.6, 0.8]),
        ("linear", {}, [1, 0.8, 0.6, 0.4, 0.2]),
        ("linear", {"warmup_steps": 1, "min_lr": 0.3}, [0, 1, 0.75, 0.5, 0.3]),
        ("exponential", {"exponential_config": {"gamma": 0.5}}, [1, 0.5, 0.25, 0.125, 0.0625]),
        ("step", {"step_config": {"step_size": 2}}, [1, 1, 0.9, 0.9, 0.81]),
    ],
)
def test_learning_rates(model, make_loader, schedule, settings, rates):
    trainer, seen = Trainer(lr=1, lr_scheduler=schedule, lr_scheduler_config=settings), []
    model.module_pool["body"].register_forward_hook(
        lambda *_: seen.append(trainer.optimizer.param_groups[0]["lr"])
    )
    trainer.fit(model, [make_loader()])
    assert seen == pytest.approx(rates)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": "newton"}, "optimizer option 'newton'"),
        ({"lr_scheduler": "cosine"}, "lr scheduler option 'cosine'"),
        ({"batch_scheduler": "sorted"}, "batch scheduler option 'sorted'"),
        ({"logging": True, "log_writer": "csv"}, "writer option 'csv'"),
        ({"log_manager_config": {"counter_unit": "hours"}}, "counter_unit 'hours'"),
        ({"lr_scheduler_config": {"warmup_percentage": 10}}, "from 0 to 1"),
        ({"train_split": "fit"}, "splits must be one of"),
        ({"train_split": "valid", "valid_split": "train"}, "Cannot find any dataloaders"),
        ({"n_epoch": 3}, "Did you mean 'n_epochs'"),
    ],
)
def test_bad_settings_are_refused(model, make_loader, settings, message):
    with pytest.raises(InputError, match=message):
        Trainer(**settings).fit(model, [make_loader()])


def test_labels_of_no_task_are_refused(model, make_loader):
    with pytest.raises(InputError, match=r"'sine'.*'sign'"):
        Trainer().fit(model, [make_loader(task="sine")])


def test_each_epoch_is_logged_even_with_an_unlabelled_batch(model, make_loader):
    train = make_loader()
    train.dataset.Y_dict["sign"][-4:] = -1
    trainer = Trainer(n_epochs=2, logging=True)
    trainer.fit(model, [train, make_loader("valid")])
    log = json.loads(Path(trainer.log_writer.log_dir, "log.json").read_text())
    events = EventAccumulator(trainer.log_writer.log_dir).Reload()
    for name in ("model/all/train/loss", "sign/plane/valid/accuracy"):
        assert [step for step, _ in log[name]] == [e.step for e in events.Scalars(name)] == [20, 40]


def test_runs_that_start_together_get_their_own_logs():
    first, second = LogWriter(), LogWriter()
    assert first.log_dir != second.log_dir
    first.write_config(Trainer(lr=0.5).config)
    config = json.loads(Path(first.log_dir, "config.json").read_text())
    assert (config["lr"], config["model_config"]["device"]) == (0.5, 0)


def test_the_manager_counts():
    checkpointer = Checkpointer("points", 10, checkpoint_factor=2)
    manager = LogManager(4, checkpointer=checkpointer, counter_unit="points", evaluation_freq=10)
    due = []
    for size in (6, 6, 10, 3):
        manager.update(size)
        due.append((manager.trigger_evaluation(), manager.trigger_checkpointing()))
    assert due == [(False, False), (True, False), (True, True), (False, False)]
    assert (manager.unit_count, manager.unit_total, manager.epoch_total) == (3, 25, 1)


def test_training_ends_with_the_best_weights(model, make_loader):
    twin, loader = copy.deepcopy(model), make_loader()
    worst_loss = {"checkpoint_metric": "model/all/train/loss:max"}
    Trainer(n_epochs=3, checkpointing=True, checkpointer_config=worst_loss).fit(model, [loader])
    Trainer(n_epochs=1).fit(twin, [loader])
    assert_close(weights(model), weights(twin))


def test_checkpoints(model):
    metric = "task_slice:short_pred/mail/valid/f1"
    checkpointer = Checkpointer("epochs", 1, checkpoint_metric=f"{metric}:max", checkpoint_runway=1)
    Path("checkpoints/checkpoint_of_mine.pth").touch()
    for epoch, score in enumerate([0.9, float("nan"), 0.5, 0.7, 0.6]):
        checkpointer.checkpoint(epoch, model, {metric: score})
    assert checkpointer.best_metric_dict == {metric: 0.7}
    assert len(list(Path("checkpoints").iterdir())) == 6
    checkpointer.clear()
    assert sorted(path.name[:13] for path in Path("checkpoints").iterdir()) == [
        "best_model_ta",
        "checkpoint_of",
    ]


def test_a_metric_that_never_occurs_is_reported(model, make_loader):
    settings = {"checkpoint_metric": "sign/plane/valid/f1:max"}
    with pytest.warns(UserWarning, match="never had a value"):
        Trainer(checkpointing=True, checkpointer_config=settings).fit(model, [make_loader()])


@pytest.mark.parametrize(
    "settings",
    [
        {"checkpoint_factor": 0},
        {"checkpoint_runway": -1},
        {"checkpoint_metric": "a/b/c/d"},
        {"checkpoint_metric": "loss:min"},
        {"checkpoint_task_metrics": ["a/b/c/d:best"]},
    ],
)
def test_bad_checkpoint_settings_are_refused(settings):
    with pytest.raises(InputError):
        Checkpointer("epochs", 1, **settings)
    assert not Path("checkpoints").exists()


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_resuming_equals_training_on(make_task, model, make_loader, optimizer):
    twin, resumed, loader = copy.deepcopy(model), MultitaskClassifier([make_task()]), make_loader()
    Trainer(n_epochs=2, optimizer=optimizer).fit(twin, [loader])
    first, second = Trainer(optimizer=optimizer), Trainer()
    first.fit(model, [loader])
    first.save("trainer")
    model.save("model")
    resumed.load("model")
    second.load("trainer", resumed)
    assert second.config == first.config
    second.fit(resumed, [loader])
    assert_close(weights(resumed), weights(twin))


def test_another_network_gets_only_the_settings(make_task, model, make_loader):
    first, second = Trainer(lr=0.5), Trainer()
    first.fit(model, [make_loader()])
    first.save("trainer")
    with pytest.warns(UserWarning, match="another network"):
        second.load("trainer", MultitaskClassifier([make_task(width=3)]))
    assert second.config.lr == 0.5
    assert not hasattr(second, "optimizer")
