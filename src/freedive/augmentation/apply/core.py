"""Applying transformations under a policy."""

from collections.abc import Iterator, Sequence

from freedive.augmentation.policy.core import Policy
from freedive.augmentation.tf import BaseTransformationFunction
from freedive.errors import InputError
from freedive.progress import step
from freedive.rules.functions.batch import BATCH_SIZE
from freedive.rules.naming import check_unique_names
from freedive.types import DataPoint, DataPoints


class BaseTFApplier:
    """What both appliers share.

    A transformation that returns None is skipped, and a sequence in which all do gives no record.

    Parameters
    ----------
    tfs : list of transformation functions
        Each has a name of its own.
    policy : Policy
    """

    def __init__(self, tfs: Sequence[BaseTransformationFunction], policy: Policy) -> None:
        self._tfs, self._policy = list(tfs), policy
        self._tf_names = [tf.name for tf in self._tfs]
        check_unique_names(self._tf_names)
        if policy.n > len(self._tfs):
            raise InputError(f"The policy is for {policy.n} transformations, not {len(self._tfs)}.")

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}, Policy: {type(self._policy).__name__}, TFs: {self._tf_names}"
        )

    def _transform(self, records: Sequence[DataPoint], first_row: int) -> tuple[list, list[int]]:
        """Return the variants of records, and the row that each came from."""
        variants, rows, tfs = [], [], self._tfs
        plans = self._policy.generate_for_examples(len(records))
        for row, (record, sequences) in enumerate(zip(records, plans, strict=True), first_row):
            for sequence in sequences:
                variant, applied = record, len(sequence) == 0
                for position in sequence:
                    try:
                        result = tfs[position](variant)
                    except Exception as error:
                        error.add_note(f"In the function {tfs[position].name!r}, on row {row}.")
                        raise
                    if result is not None:
                        variant, applied = result, True
                if applied:
                    variants.append(variant)
                    rows.append(row)
        return variants, rows


def starts(total: int, batch_size: int) -> range:
    """Return the first row of each batch."""
    if batch_size < 1:
        raise InputError(f"batch_size must be at least 1, not {batch_size}.")
    return range(0, total, batch_size)


class TFApplier(BaseTFApplier):
    """Augment a list of records.

    Examples
    --------
    >>> from freedive.augmentation import ApplyOnePolicy, transformation_function
    >>> shout = transformation_function("shout")(str.upper)
    >>> TFApplier([shout], ApplyOnePolicy()).apply(["a", "b"])
    ['a', 'A', 'b', 'B']
    """

    def apply(self, data_points: DataPoints, progress_bar: bool = True) -> list[DataPoint]:
        """Return each record's variants, in the records' order."""
        records, variants = list(data_points), []
        with step("Transforming", len(records), progress_bar) as advance:
            for start in starts(len(records), BATCH_SIZE):
                batch = records[start : start + BATCH_SIZE]
                variants += self._transform(batch, start)[0]
                advance(len(batch))
        return variants

    def apply_generator(self, data_points: DataPoints, batch_size: int) -> Iterator[list]:
        """Yield the variants of `batch_size` records at a time."""
        for start in starts(len(data_points), batch_size):
            yield self._transform(data_points[start : start + batch_size], start)[0]
