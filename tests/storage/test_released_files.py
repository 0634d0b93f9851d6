"""Each kind of saved file opens as it did when it was released, and is refused when altered."""

import copy
import json
import random
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import freedive
from freedive import InputError, models, storage

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPECTED = {
    f"{file.parent.name}/{name}": proba
    for file in sorted(FIXTURES.parent.glob("*/expected.json"))
    for name, proba in json.loads(file.read_text()).items()
}
TEXTS = ["I was charged twice", "Où est mon parcel? 小包 😀", "no rule knows my username"]
VOTES = np.array([[0, 0, -1], [-1, 1, 1], [0, -1, 1]])


def use(name, path):
    """Load a file, and return the probabilities that it gives to three rows."""
    name = name.partition("/")[2]
    if name.startswith("classifier"):
        labels = freedive.predict(path, pl.DataFrame({"text": TEXTS}))
        return labels.select(pl.selectors.starts_with("p_")).to_numpy()
    model = getattr(models, name.removesuffix("-texts")).load(path)
    if name == "MultilabelModel":
        return model.predict_proba(VOTES, TEXTS)
    if name.endswith("-texts"):
        return model.predict_proba(VOTES, TEXTS, np.eye(3)[:, :2])
    return model.predict_proba(1 * (VOTES >= 0) if name in ("SnorkelModel", "Voter") else VOTES)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_gives_the_same_probabilities(name):
    found = use(name, FIXTURES.parent / f"{name}.freedive")
    np.testing.assert_allclose(found, EXPECTED[name], atol=1e-3 if "encoder" in name else 1e-5)


def test_a_released_model_marks_the_same_labels_as_sure():
    path = FIXTURES.parent / "format-2" / "classifier-sure.freedive"
    labels = freedive.predict(path, pl.DataFrame({"text": [TEXTS[0], "hello"]}))
    assert labels["sure"].to_list() == [True, False]


def test_a_released_network_and_its_trainer_open():
    from torch import nn

    from freedive.classification import MultitaskClassifier, Operation, Task, Trainer

    pool = nn.ModuleDict({"head": nn.Linear(2, 2)})
    model = MultitaskClassifier([Task("sign", pool, [Operation("head", [("_input_", "x")])])])
    model.load(FIXTURES / "network.freedive")
    assert pool["head"].weight.tolist() == [[1, 2], [3, 4]]
    trainer = Trainer()
    trainer.load(FIXTURES / "trainer.freedive", model)
    assert (trainer.config.n_epochs, trainer.config.lr) == (2, 0.25)
    assert [int(state["step"]) for state in trainer.optimizer.state.values()] == [4, 4]


@pytest.mark.parametrize(
    ("name", "part", "key", "value"),
    [
        ("RandomVoter", [], "random_state", ""),
        ("LabelModel", ["outcomes"], "class_names", np.arange(2)),
        ("LabelModel", ["outcomes"], "source_names", ("a", "b", 0)),
        ("ConsensusModel", ["sources"], "silent", np.ones(2, bool)),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(name, part, key, value, tmp_path):
    state = storage.load(FIXTURES / f"{name}.freedive", name, dict)
    reduce(getitem, part, state)[key] = value
    storage.save(tmp_path / "altered", name, state)
    with pytest.raises(InputError):
        getattr(models, name).load(tmp_path / "altered")


def places(value):
    """Yield each container in a manifest with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


ODD = [None, True, -1, 0, 3, 10**9, 1e300, {"float": "nan"}, "", "x", [], [[1]], {"dict": []}]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name in EXPECTED if "encoder" not in name])
def test_an_altered_manifest_is_refused_or_still_works(name, tmp_path):
    with zipfile.ZipFile(FIXTURES.parent / f"{name}.freedive") as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    whole, chance = json.loads(members.pop("freedive.json")), random.Random(0)
    others = ODD + [{"array": member} for member in members]
    for _ in range(150):
        manifest = copy.deepcopy(whole)
        container, key = chance.choice(list(places(manifest)))
        container[key] = chance.choice(others)
        with zipfile.ZipFile(tmp_path / "altered", "w") as archive:
            for member, content in {**members, "freedive.json": json.dumps(manifest)}.items():
                archive.writestr(member, content)
        try:
            proba = use(name, tmp_path / "altered")
        except InputError:
            continue
        assert ((proba >= 0) & (proba <= 1)).all(), (container, key)
