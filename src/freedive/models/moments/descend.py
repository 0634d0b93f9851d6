"""Ways down a loss: to convergence, or by the steps that a user asks for."""

from collections.abc import Callable
from typing import Any

import numpy as np

from freedive.models.moments.loss import Evaluation
from freedive.progress import step

TOLERANCE, MAX_STEPS = 1e-4, 2_000

Loss = Callable[[Any], Evaluation]
Confine = Callable[[Any], Any]
Update = Callable[[Evaluation, float], Any]


class SGD:
    """Gradient descent with momentum. It never takes a rate at which the loss would diverge."""

    def __init__(self, momentum: float) -> None:
        self.momentum, self.velocity = momentum, 0.0

    def __call__(self, found: Evaluation, rate: float) -> Any:
        self.velocity = self.momentum * self.velocity + found.gradient
        return (1 / found.curvature).clip(None, rate) * self.velocity


class Adam:
    """Adam and AdaMax (Kingma and Ba 2015), and AMSGrad (Reddi et al. 2018)."""

    def __init__(
        self,
        xp: Any,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        variant: str = "adam",
    ) -> None:
        self.xp, self.betas, self.eps, self.variant = xp, betas, eps, variant
        self.steps = 0

    def __call__(self, found: Evaluation, rate: float) -> Any:
        gradient, (first, second) = found.gradient, self.betas
        if not self.steps:
            self.mean = self.square = self.peak = self.xp.zeros_like(gradient)
        self.steps += 1
        self.mean = first * self.mean + (1 - first) * gradient
        if self.variant == "adamax":
            scale = self.peak = self.xp.maximum(second * self.peak, abs(gradient) + self.eps)
        else:
            square = self.square = second * self.square + (1 - second) * gradient**2
            if self.variant == "amsgrad":
                square = self.peak = self.xp.maximum(self.peak, square)
            scale = (square / (1 - second**self.steps)) ** 0.5 + self.eps
        return rate / (1 - first**self.steps) * self.mean / scale


def descend(
    loss: Loss, start: Any, confine: Confine, update: Update, rates: np.ndarray, show_progress: bool
) -> tuple[Any, list[float]]:
    """Take a step at each rate. Return where they end, and the loss before each."""
    point, losses = confine(start), []
    with step("Fitting", len(rates), show_progress) as advance:
        for rate in rates.tolist():
            found = loss(point)
            point = confine(point - update(found, rate))
            losses.append(float(found.value))
            advance(1)
    return point, losses


def converge(loss: Loss, start: Any, confine: Confine) -> Any:
    """Find the minimum by Nesterov's steps, with restarts (O'Donoghue and Candès 2015)."""
    point = ahead = confine(start)
    since_restart = 0
    for _ in range(MAX_STEPS if len(point) else 0):
        _, gradient, curvature = loss(ahead)
        moved = confine(ahead - gradient / curvature) - point
        point = point + moved
        if max(float(moved.max()), -float(moved.min())) < TOLERANCE:
            break
        since_restart = 0 if float(gradient.ravel() @ moved.ravel()) > 0 else since_restart + 1
        ahead = point + since_restart / (since_restart + 3) * moved
    return point
