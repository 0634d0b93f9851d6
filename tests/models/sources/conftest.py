import numpy as np
import pytest


class Draw:
    """Draws a truth, and the votes of independent sources on it."""

    def __init__(self, rows, balance, seed=0):
        self.random = np.random.default_rng(seed)
        self.classes = len(balance)
        self.truth = self.random.choice(self.classes, rows, p=balance)

    def chance(self, probability):
        return self.random.random(len(self.truth)) < probability

    def noisy(self, labels, accuracy):
        others = (labels + self.random.integers(1, self.classes, len(labels))) % self.classes
        return np.where(self.chance(accuracy) | (labels < 0), labels, others)

    def workers(self, accuracies, coverage=1):
        return np.transpose(
            [np.where(self.chance(coverage), self.noisy(self.truth, a), -1) for a in accuracies]
        )

    def rules(self, labels, own, others):
        fired = [self.chance(np.where(self.truth == label, own, others)) for label in labels]
        return np.where(np.transpose(fired), labels, -1)

    def accuracy(self, scores, rows=slice(None)):
        """A tie earns its share."""
        top = scores >= scores.max(axis=1, keepdims=True) - 1e-9
        return (top[np.arange(len(top)), self.truth] / top.sum(axis=1))[rows].mean()

    def majority(self, L, rows=slice(None)):
        return self.accuracy((L[:, :, None] == np.arange(self.classes)).sum(axis=1), rows)


@pytest.fixture(scope="session")
def draw():
    return Draw


@pytest.fixture(scope="session", params=["rules", "dependent rules", "few workers", "crowd", "mix"])
def case(request):
    """Votes on three classes from each kind of source, and their truth."""
    data = Draw(1500, [0.5, 0.3, 0.2])
    rules = data.rules([0, 1, 2] * 3, 0.4, 0.05)
    crowd = data.workers(np.linspace(0.45, 0.9, 40), 0.1)
    long = data.chance(0.5)[:, None]
    return data, {
        "rules": rules,
        "dependent rules": np.where(long | (data.random.random(rules.shape) < 0.2), rules, -1),
        "few workers": data.workers([0.9, 0.8, 0.7, 0.6, 0.5], 0.7),
        "crowd": crowd,
        "mix": np.c_[crowd[:, ::3], rules[:, :3]],
    }[request.param]
