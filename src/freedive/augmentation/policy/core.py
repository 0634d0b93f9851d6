"""Policies that give every record the same transformations."""

from freedive.errors import InputError


class Policy:
    """Chooses the sequences of transformations for a record. Subclasses define `generate`.

    Parameters
    ----------
    n_tfs : int
        The number of transformations, kept as `n`.
    n_per_original : int
        The number of sequences for each record.
    keep_original : bool
        Whether the unchanged record comes first among its variants.
    """

    def __init__(self, n_tfs: int, n_per_original: int = 1, keep_original: bool = True) -> None:
        if min(n_tfs, n_per_original) < 0:
            raise InputError("n_tfs and n_per_original cannot be negative.")
        self.n = n_tfs
        self.n_per_original = n_per_original
        self.keep_original = keep_original

    def generate(self) -> list[int]:
        """Return one sequence, as positions in the list of transformations."""
        raise NotImplementedError

    def generate_for_example(self) -> list[list[int]]:
        """Return one record's sequences. The empty sequence stands for the original."""
        sequences = [self.generate() for _ in range(self.n_per_original)]
        return [[], *sequences] if self.keep_original else sequences

    def generate_for_examples(self, count: int) -> list[list[list[int]]]:
        """Return the sequences of `count` records."""
        return [self.generate_for_example() for _ in range(count)]


class ApplyAllPolicy(Policy):
    """Apply all the transformations, one after another.

    >>> ApplyAllPolicy(2).generate_for_example()
    [[], [0, 1]]
    """

    def generate(self) -> list[int]:
        """Return every position, in order."""
        return list(range(self.n))


class ApplyOnePolicy(ApplyAllPolicy):
    """Apply the first transformation alone."""

    def __init__(self, n_per_original: int = 1, keep_original: bool = True) -> None:
        super().__init__(1, n_per_original, keep_original)


class ApplyEachPolicy(Policy):
    """Make one variant with each transformation.

    >>> ApplyEachPolicy(2, keep_original=False).generate_for_example()
    [[0], [1]]
    """

    def __init__(self, n_tfs: int, keep_original: bool = True) -> None:
        super().__init__(n_tfs, n_tfs, keep_original)

    def generate_for_example(self) -> list[list[int]]:
        """Return a sequence of one for each transformation."""
        sequences = [[position] for position in range(self.n)]
        return [[], *sequences] if self.keep_original else sequences
