"""Make a label's confidence the chance that it is right: Platt scaling (1999) of the top option.

Arrays of choices have shape (decisions, options), as `Scheme.choices` gives them.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

# The prior's standard deviations, around no change. So ten labels move the curve only a little.
SLOPE_DOUBT, SHIFT_DOUBT = 0.35, 1.0
GRID = np.linspace(-3, 3, 25)  # in those deviations
MAX_DECISIONS = 5_000
# Rules cannot show the mistakes that they share, so probabilities above the knee are squeezed under
# a ceiling. With so many random gold labels, that has risen half of the way to 1.
KNEE, CEILING, HALF_WAY = 0.7, 0.9, 20


@dataclass(frozen=True)
class Calibration:
    """A rising curve on the top probability, from chance to 1, so that it changes no label.

    With x that probability's place between the two, logit(new x) = slope logit(x) + shift. The
    result stays under `ceiling`, unless the top option is `free`: a "no" claims nothing.
    """

    slope: Any
    shift: Any
    ceiling: float = 1.0
    free: int = -1

    @classmethod
    def fit(cls, choices: np.ndarray, truth: np.ndarray, labels: int, free: int = -1) -> Self:
        """Return the curve's posterior mean, given the held-out choices of so many gold labels."""
        rows = slice(None, None, 1 + len(choices) // MAX_DECISIONS)
        right = (choices.argmax(axis=1) == truth)[rows]
        ceiling = 1 - (1 - CEILING) * HALF_WAY / (HALF_WAY + labels)
        point = np.zeros(2)
        for width in (1, 1 / 4):  # a coarse grid, and then a fine one around its mean
            tried = point + width * np.stack(np.meshgrid(GRID, GRID), axis=-1).reshape(-1, 2)
            slope, shift = np.exp(SLOPE_DOUBT * tried[:, :1]), SHIFT_DOUBT * tried[:, 1:]
            chance = cls(slope, shift, ceiling, free)._curve(choices[rows])
            fit = np.log(np.where(right, chance, 1 - chance) + 1e-9).sum(axis=1)
            fit -= (tried**2).sum(axis=1) / 2
            point = np.average(tried, axis=0, weights=np.exp(fit - fit.max()))
        return cls(
            float(np.exp(SLOPE_DOUBT * point[0])), float(SHIFT_DOUBT * point[1]), ceiling, free
        )

    def check(self) -> None:
        """Raise a `ValueError` if this is no such curve, as in a file that was altered."""
        is_plain = all(type(x) in (int, float) for x in vars(self).values())
        if not (is_plain and 0 < self.slope < 10 and KNEE < self.ceiling <= 1):
            raise ValueError("the calibration is no rising curve")

    def apply(self, choices: np.ndarray) -> np.ndarray:
        """Move the top option along the curve. The others share the rest, and stay below it."""
        k, cells = choices.shape[1], (np.arange(len(choices)), choices.argmax(axis=1))
        top = self._curve(choices)[:, None]
        rest, even = choices.astype(float) + 1e-300, 1 / (k - 1)
        rest[cells] = 0
        rest /= rest.sum(axis=1, keepdims=True)
        room, lead = top / (1 - top + 1e-12) - even, rest.max(axis=1, keepdims=True) - even
        rest = (1 - top) * (even + (rest - even) * np.minimum(0.99 * room / (lead + 1e-12), 1))
        rest[cells] = top[:, 0]
        return rest

    def _curve(self, choices: np.ndarray) -> np.ndarray:
        k, best = choices.shape[1], choices.argmax(axis=1)
        top = choices[np.arange(len(best)), best].astype(float)
        place = ((top * k - 1) / (k - 1)).clip(1e-6, 1 - 1e-6)
        top = (
            1 + (k - 1) / (1 + np.exp(-self.slope * np.log(place / (1 - place)) - self.shift))
        ) / k
        squeeze = (best != self.free) * (1 - self.ceiling) / (1 - KNEE)
        return top - squeeze * np.maximum(top - KNEE, 0)
