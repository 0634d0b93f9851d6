"""Data sets whose fields and labels are kept in dictionaries, and their loader."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import torch
from torch.utils.data import DataLoader, Dataset

from freedive.classification.utils import list_to_tensor
from freedive.errors import InputError

XDict = dict[str, Any]
YDict = dict[str, torch.Tensor]
Batch = tuple[XDict, YDict]

DEFAULT_INPUT_DATA_KEY = "input_data"
DEFAULT_DATASET_NAME = "SnorkelDataset"  # part of the names of scores, which programs look up
DEFAULT_TASK_NAME = "task"


class DictDataset(Dataset):
    """One split of a data set.

    Parameters
    ----------
    name, split
        Both appear in the names of scores. The trainer knows "train", "valid" and "test".
    X_dict
        Each field's values: a tensor or any sequence, with an item for each row.
    Y_dict
        Each task's labels, as a tensor. -1 marks a row without a label.

    Examples
    --------
    >>> data = DictDataset("mail", "train", {"x": torch.eye(2)}, {"spam": torch.tensor([0, 1])})
    >>> data[1]
    ({'x': tensor([0., 1.])}, {'spam': tensor(1)})
    """

    def __init__(self, name: str, split: str, X_dict: XDict, Y_dict: YDict) -> None:
        for task, labels in Y_dict.items():
            if not isinstance(labels, torch.Tensor):
                raise InputError(
                    f"Label {task} should be torch.Tensor, and is a {type(labels).__name__}."
                )
        sizes = [(key, len(values)) for key, values in (*X_dict.items(), *Y_dict.items())]
        if len({size for _, size in sizes}) > 1:
            counts = ", ".join(f"{key!r} has {size:,}" for key, size in sizes)
            raise InputError(f"The fields and labels of {name!r} need equal rows: {counts}.")
        self.name, self.split, self.X_dict, self.Y_dict = name, split, X_dict, Y_dict

    @classmethod
    def from_tensors(
        cls,
        X_tensor: torch.Tensor,
        Y_tensor: torch.Tensor,
        split: str,
        input_data_key: str = DEFAULT_INPUT_DATA_KEY,
        task_name: str = DEFAULT_TASK_NAME,
        dataset_name: str = DEFAULT_DATASET_NAME,
    ) -> Self:
        """Make a data set of one field and one task."""
        return cls(dataset_name, split, {input_data_key: X_tensor}, {task_name: Y_tensor})

    def __getitem__(self, index: int) -> Batch:
        X, Y = (
            {key: _by_position(values)[index] for key, values in part.items()}
            for part in (self.X_dict, self.Y_dict)
        )
        return X, Y

    def __len__(self) -> int:
        return len(next(iter((self.Y_dict or self.X_dict).values()), ()))

    def __repr__(self) -> str:
        keys = f"X_keys={list(self.X_dict)}, Y_keys={list(self.Y_dict)}"
        return f"{type(self).__name__}(name={self.name}, {keys})"

    def _take(self, rows: list[int]) -> Batch:
        """Return what collating these rows gives, with one indexing call for each tensor."""
        index = torch.tensor(rows)

        def take(values: Any) -> Any:
            if isinstance(values, torch.Tensor):
                return values.index_select(0, index.to(values.device))
            values = _by_position(values)
            return _collate([values[row] for row in rows])

        X, Y = ({key: take(part[key]) for key in part} for part in (self.X_dict, self.Y_dict))
        return X, Y


def collate_dicts(batch: Sequence[Batch]) -> Batch:
    """Join rows into a batch. Tensors are stacked or padded; other values become lists."""
    X, Y = (
        {key: _collate([row[key] for row in rows]) for key in rows[0]}
        for rows in zip(*batch, strict=True)
    )
    return X, Y


class DictDataLoader(DataLoader):
    """PyTorch's `DataLoader`, for a `DictDataset`. It takes the same keyword arguments.

    Examples
    --------
    >>> data = DictDataset.from_tensors(torch.eye(3), torch.tensor([0, 1, 1]), "train")
    >>> [labels["task"].tolist() for _, labels in DictDataLoader(data, batch_size=2)]
    [[0, 1], [1]]
    """

    dataset: DictDataset

    def __init__(
        self, dataset: DictDataset, collate_fn: Callable[..., Any] = collate_dicts, **kwargs: Any
    ) -> None:
        if not isinstance(dataset, DictDataset):
            raise InputError(f"dataset must be a DictDataset, not a {type(dataset).__name__}.")
        super().__init__(dataset, collate_fn=collate_fn, **kwargs)

    def __iter__(self) -> Iterator[Batch]:  # type: ignore[override]
        is_plain = (
            self.collate_fn is collate_dicts
            and type(self.dataset).__getitem__ is DictDataset.__getitem__
            and self.batch_sampler is not None
            and not self.num_workers
        )
        if not is_plain:
            return super().__iter__()
        # Load row numbers, so that no row is taken apart only to be put together again.
        return iter(
            DataLoader(
                range(len(self.dataset)),  # type: ignore[arg-type]
                batch_sampler=self.batch_sampler,
                collate_fn=self.dataset._take,
                generator=self.generator,
                pin_memory=self.pin_memory,
            )
        )


def _collate(items: list[Any]) -> Any:
    return list_to_tensor(items) if isinstance(items[0], torch.Tensor) else items


def _by_position(values: Any) -> Any:
    """A pandas column is indexed by label, which after a shuffle is another row's."""
    return getattr(values, "iloc", values)
