"""The estimator under LabelModel and SnorkelModel, against PyTorch's gradients and optimisers."""

import subprocess
import sys

import numpy as np
import pytest

from freedive.errors import InputError
from freedive.models import LabelModel, SnorkelModel
from freedive.models.moments import pairs
from freedive.models.moments.descend import SGD, Adam, descend
from freedive.models.moments.device import Device
from freedive.models.moments.loss import Evaluation, MomentLoss
from freedive.models.moments.posterior import BalanceLoss
from freedive.votes import as_votes

torch = pytest.importorskip("torch")
RANDOM = np.random.default_rng(0)
BALANCE = np.array([0.5, 0.3, 0.2])
DEVICES = [
    torch.device("cpu"),
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


@pytest.fixture(params=["formed", "factored"])
def layout(request, monkeypatch):
    """Lower the size from which O stays factored."""
    if request.param == "factored":
        monkeypatch.setattr(pairs, "SMALL", 50)


@pytest.mark.parametrize("shape", [(12, 20), (40, 12)])
def test_the_loss_and_its_gradient_match_the_formula(layout, shape):
    L = RANDOM.integers(-1, 3, shape)
    L[:, 0] = L[:, 0].clip(None, 0)
    votes = as_votes(L)
    found = pairs.Pairs(votes, Device())
    weights = RANDOM.uniform(0.5, 2, len(votes.outcomes))
    mu = RANDOM.uniform(0.2, 0.5, (len(votes.outcomes), 3))
    value, gradient, _ = BalanceLoss(MomentLoss(found, BALANCE, weights), 3)(mu)

    X, p, w = map(torch.tensor, (votes.indicator.toarray(), BALANCE, weights))
    m = torch.tensor(mu, requires_grad=True)
    apart = torch.tensor(votes.outcomes.source[:, None] != votes.outcomes.source)
    errors = (m * p @ m.T - X.T @ X / len(X)) * w * w[:, None]
    proba = torch.softmax(X @ m.log() + (1 - X) @ (1 - m).log() + p.log(), dim=1)
    parts = errors[apart], (m @ p - X.mean(0)) * w, 3**0.5 * (proba.mean(0) - p)
    expected = sum((part**2).sum() for part in parts)
    expected.backward()
    assert value == pytest.approx(expected.item())
    assert np.allclose(gradient, m.grad)


@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (SGD(0.9), torch.optim.SGD, {"momentum": 0.9}),
        (Adam(np), torch.optim.Adam, {}),
        (
            Adam(np, (0.8, 0.5), variant="amsgrad"),
            torch.optim.Adam,
            {"amsgrad": True, "betas": (0.8, 0.5)},
        ),
        (Adam(np, variant="adamax"), torch.optim.Adamax, {}),
    ],
)
def test_the_update_rules_are_pytorchs(ours, theirs, options):
    start = np.array([1.0, -2.0, 0.3])
    point = torch.tensor(start, requires_grad=True)
    optimizer = theirs([point], lr=0.02, **options)
    for _ in range(30):
        point.grad = point.detach() ** 3
        optimizer.step()

    def loss(x):
        return Evaluation((x**4).sum() / 4, x**3, np.ones(3))

    found, _ = descend(loss, start, lambda x: x, ours, np.full(30, 0.02), False)
    assert np.allclose(found, point.detach())


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("options", [{}, {"n_epochs": 9, "l2": 1}, {"optimizer": "adamax"}])
def test_label_model_is_the_same_on_pytorch(layout, device, options):
    L = np.random.default_rng(1).integers(-1, 3, (60, 12))
    plain, moved = LabelModel(3), LabelModel(3, device=device)
    for model in (plain, moved):
        model.fit(L, **options)
    assert np.allclose(moved.predict_proba(L), plain.predict_proba(L), atol=1e-3)


@pytest.mark.parametrize("device", DEVICES)
def test_snorkel_model_is_the_same_on_pytorch(layout, device):
    L = np.random.default_rng(1).integers(2, size=(60, 12))
    plain, moved = SnorkelModel([0, 1] * 6), SnorkelModel([0, 1] * 6)
    assert moved.to(device) is moved
    for model in (plain, moved):
        model.fit(L, k=0.1)
    assert type(moved.mu) is type(moved.predict_proba(L)) is np.ndarray
    assert np.allclose(moved.predict_proba(L), plain.predict_proba(L))
    assert moved.loss_history == pytest.approx(plain.loss_history)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_explained():
    for move in (SnorkelModel([0, 1]).to, lambda device: LabelModel(device=device)):
        with pytest.raises(InputError, match="'cuda' is not available"):
            move("cuda")


def test_the_cpu_needs_no_pytorch():
    program = """
import sys
from freedive.labeling.model import LabelModel
from freedive.models import SnorkelModel
for model in LabelModel(), SnorkelModel([0, 1]).to("cpu"):
    model.fit([[0, 1], [1, 1]]), model.predict([[0, 1]])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
