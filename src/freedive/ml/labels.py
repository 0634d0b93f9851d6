"""The labels of a corpus's documents."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from freedive import storage
from freedive.corpus.structures import as_tuple
from freedive.errors import InputError, listing
from freedive.ml.index import as_index, plain
from freedive.ml.targets import Target, read_target
from freedive.storage import StrPath


class _Fields(NamedTuple):
    index: tuple[Any, ...]  # type: ignore[assignment]
    label_names: tuple[str, ...]
    labels: Any


class Labels(_Fields):
    """What each document is, for training. A named tuple of `index`, `label_names` and `labels`.

    Parameters
    ----------
    index : sequence
        The key of each document, by which its label is joined to it.
    label_names : str or sequence of str
        One name for each label.
    labels : array-like of shape (documents,) or (documents, labels)
        Classes or probabilities. A row with None, NaN, "" or -1 is unlabelled. With one name,
        the shape (documents, classes) holds a label model's probabilities. A row of
        probabilities trains as its most probable class, weighted by that probability; a tie is
        unlabelled.
    classes : sequence, optional
        The classes, in the order of the probabilities' columns. List -1 to make it a class.
    positive : optional
        The class to look for, which makes any two classes a binary task.
    weights : array-like of shape (documents,), optional
        How much each document counts in training.

    Attributes
    ----------
    task : {"binary", "multiclass", "multilabel"}
        True and False, or 0 and 1, are binary in one column and multilabel in several.
    classes : tuple
    positive : the positive class, or None for a multiclass task

    Examples
    --------
    >>> Labels(["a", "b", "c"], ["is_world"], [True, False, None]).task
    'binary'
    >>> Labels(["a", "b"], ["topic"], [[0.9, 0.1], [0.2, 0.8]], classes=["food", "tax"]).task
    'multiclass'
    >>> Labels(["a", "b"], ["food", "tax"], [[1, 1], [0, 1]]).task
    'multilabel'
    """

    target: Target
    _options: dict[str, Any]

    def __new__(
        cls,
        index: Iterable[Any],
        label_names: str | Iterable[str],
        labels: Any,
        *,
        classes: Iterable[Any] | None = None,
        positive: Any = None,
        weights: Any = None,
    ) -> Self:
        names = tuple(map(str, as_tuple(label_names)))
        if not names or len(set(names)) < len(names):
            raise InputError(f"label_names must be one or more distinct names, not {names}.")
        values = _as_values(labels, names)
        self = super().__new__(cls, as_index(index), names, values)  # after a lazy `labels` ran
        classes = None if classes is None else as_index(classes)
        self.target = read_target(values, len(names), classes, positive)
        if len(values) != len(self.index):
            raise InputError(
                f"There are {len(values):,} labels for {len(self.index):,} index keys."
            )
        if weights is not None:
            weights = np.asarray(weights, dtype=float)
            if weights.shape != (len(values),) or not (np.isfinite(weights) & (weights >= 0)).all():
                raise InputError("weights must hold one number, 0 or more, for each document.")
            own = 1 if self.target.weights is None else self.target.weights
            self.target = self.target._replace(weights=weights[self.target.labelled] * own)
        self._options = {"classes": classes, "positive": positive, "weights": weights}
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return tuple(self), self._options

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**{**self._asdict(), **self._options, **changes})

    @property
    def task(self) -> str:
        return self.target.task

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.target.classes

    @property
    def positive(self) -> Any:
        return self.target.positive

    @classmethod
    def from_probabilities(
        cls,
        index: Iterable[Any],
        probabilities: Any,
        classes: Sequence[Any] | None = None,
        *,
        name: str = "label",
        positive: Any = None,
    ) -> Self:
        """Take a label model's probabilities, of shape (documents, classes).

        Examples
        --------
        >>> labels = Labels.from_probabilities("abc", [[0.9, 0.1], [0.3, 0.7], [0.5, 0.5]])
        >>> labels.target.labelled, labels.target.values, labels.target.weights
        (array([ True,  True, False]), array([0, 1]), array([0.9, 0.7]))
        """
        proba = np.asarray(probabilities, dtype=float)
        if classes is None and proba.ndim == 2:
            classes = range(max(proba.shape[1], 2))
        return cls(index, name, proba, classes=classes, positive=positive)

    @classmethod
    def from_csv(cls, path: StrPath, *, name: str = "label", positive: Any = None) -> Self:
        """Read the `labels.csv` or `labels.parquet` that `freedive label` wrote."""
        from freedive.ml.label_table import read_label_table

        return cls(**read_label_table(path, name), positive=positive)

    def save(self, path: StrPath) -> None:
        """Write the labels as plain data."""
        labels = self.labels
        if not isinstance(labels, np.ndarray) or labels.dtype == object:
            labels = _plain_values(labels)
        fields = {"index": plain(self.index), "label_names": self.label_names, "labels": labels}
        storage.save(path, "labels", fields | self._options)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read what `save` wrote."""
        return storage.load(path, "labels", lambda state: cls(**state))


def as_labels(labels: Labels | StrPath) -> Labels:
    """Return labels, given them, their saved file or a table from `freedive label`."""
    if isinstance(labels, Labels):
        return labels
    with Path(labels).open("rb") as file:
        saved = file.read(2) == b"PK"
    is_table = not saved and str(labels).lower().endswith((".csv", ".tsv", ".parquet"))
    return Labels.from_csv(labels) if is_table else Labels.load(labels)


def _as_values(labels: Any, names: tuple[str, ...]) -> Any:
    """Return labels as a list, a tuple or an array. A frame's columns follow their names."""
    columns = list(getattr(labels, "columns", ()))
    if set(names) <= set(columns) and len(names) == len(columns):
        labels = labels[list(names)]
    elif len(names) > 1 and set(names) & set(columns):
        raise InputError(f"label_names are {listing(names)}, but the columns {listing(columns)}.")
    if hasattr(labels, "to_numpy"):
        return labels.to_numpy()
    if hasattr(labels, "toarray"):
        return labels.toarray()
    if isinstance(labels, str | dict) or not isinstance(labels, Iterable):
        raise InputError(f"labels must be a sequence, not a {type(labels).__name__}.")
    return labels if isinstance(labels, np.ndarray | list | tuple) else tuple(labels)


def _plain_values(values: Any) -> Any:
    if isinstance(values, np.ndarray | list | tuple):
        items = [_plain_values(value) for value in values]
        return tuple(items) if isinstance(values, tuple) else items
    if values is None or isinstance(values, str | int | float | np.generic):
        return values
    return None if str(values) in ("<NA>", "NaT") else str(values)
