"""Policies that draw transformations at random."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from freedive.augmentation.policy.core import Policy
from freedive.errors import InputError


class MeanFieldPolicy(Policy):
    """Draw each step of a sequence independently, from given probabilities.

    Parameters
    ----------
    sequence_length : int
        The number of steps in a sequence.
    p : sequence of shape (n_tfs,), optional
        The probability of each transformation; by default, equal.
    seed : int, optional
        Gives the policy a stream of its own. Without one it draws from `numpy.random`, which
        `numpy.random.seed` makes repeatable.
    n_tfs, n_per_original, keep_original
        See `Policy`.

    Examples
    --------
    >>> MeanFieldPolicy(2, sequence_length=3, p=[0, 1], seed=0).generate()
    [1, 1, 1]
    """

    def __init__(
        self,
        n_tfs: int,
        sequence_length: int = 1,
        p: Sequence[float] | None = None,
        n_per_original: int = 1,
        keep_original: bool = True,
        *,
        seed: int | None = None,
    ) -> None:
        super().__init__(n_tfs, n_per_original, keep_original)
        self.sequence_length = sequence_length
        self._stream = None if seed is None else np.random.RandomState(seed)
        self._bounds = None
        if p is not None:
            shares = np.asarray(p, float)
            if shares.shape != (n_tfs,) or (shares < 0).any() or not abs(shares.sum() - 1) < 1e-6:
                raise InputError(f"p must be {n_tfs} probabilities that sum to 1, not {p!r}.")
            self._bounds = shares.cumsum() / shares.cumsum()[-1]

    def generate(self) -> list[int]:
        """Draw one sequence."""
        return self._draw(self.sequence_length)

    def generate_for_examples(self, count: int) -> list[list[list[int]]]:
        """Draw the sequences of `count` records at once, as one at a time would give them."""
        cls = type(self)
        standard = MeanFieldPolicy.generate, Policy.generate_for_example
        if (cls.generate, cls.generate_for_example) != standard:
            return super().generate_for_examples(count)
        drawn = self._draw(count, self.n_per_original, self.sequence_length)
        return [[[], *sequences] for sequences in drawn] if self.keep_original else drawn

    def _draw(self, *shape: int) -> Any:
        stream: Any = self._stream or np.random
        if self._bounds is None:
            return stream.randint(0, self.n, shape).tolist()
        return self._bounds.searchsorted(stream.random_sample(shape), side="right").tolist()


class RandomPolicy(MeanFieldPolicy):
    """A `MeanFieldPolicy` under which all transformations are equally likely."""

    def __init__(
        self,
        n_tfs: int,
        sequence_length: int = 1,
        n_per_original: int = 1,
        keep_original: bool = True,
        *,
        seed: int | None = None,
    ) -> None:
        super().__init__(n_tfs, sequence_length, None, n_per_original, keep_original, seed=seed)
