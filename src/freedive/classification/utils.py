"""Small helpers for batches of tensors, and for tables of scores."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch.nn.utils.rnn import pad_sequence

if TYPE_CHECKING:
    import pandas as pd


def list_to_tensor(item_list: Sequence[torch.Tensor]) -> torch.Tensor:
    """Stack tensors of one shape. Tensors of several shapes are flattened and padded with 0.

    >>> list_to_tensor([torch.tensor([1, 2]), torch.tensor([3])]).tolist()
    [[1, 2], [3, 0]]
    """
    if len({item.shape for item in item_list}) == 1:
        return torch.stack(list(item_list))
    return pad_sequence([item.reshape(-1) for item in item_list], batch_first=True)


def pad_batch(
    batch: Sequence[torch.Tensor], max_len: int = 0, pad_value: int = 0, left_padded: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return sequences padded to one length, and a mask that is 1 at the padding.

    A positive `max_len` cuts longer sequences, on the side where the others are padded.

    >>> padded, mask = pad_batch([torch.tensor([0, 2]), torch.tensor([3])])
    >>> padded.tolist(), mask.tolist()
    ([[0, 2], [3, 0]], [[0, 0], [0, 1]])
    """
    if max_len > 0:
        batch = [item[-max_len:] if left_padded else item[:max_len] for item in batch]
    side = "left" if left_padded else "right"
    padded = pad_sequence(list(batch), True, pad_value, side)
    return padded, pad_sequence([torch.zeros_like(item) for item in batch], True, 1, side)


def move_to_device(obj: Any, device: int = -1) -> Any:
    """Move the tensors in nested dicts, lists and tuples to a GPU. Without one, or at -1, don't."""
    if device < 0 or not torch.cuda.is_available():
        return obj
    if isinstance(obj, torch.Tensor):
        return obj.cuda(device)
    if isinstance(obj, dict):
        return {key: move_to_device(value, device) for key, value in obj.items()}
    if isinstance(obj, list | tuple):
        items = [move_to_device(item, device) for item in obj]
        return items if isinstance(obj, list) else getattr(obj, "_make", tuple)(items)
    return obj


def collect_flow_outputs_by_suffix(
    output_dict: Mapping[str, torch.Tensor], suffix: str
) -> list[torch.Tensor]:
    """Return the outputs of the operations whose names end in `suffix`, sorted by name."""
    return [output_dict[name] for name in sorted(output_dict) if name.endswith(suffix)]


def metrics_dict_to_dataframe(metrics_dict: Mapping[str, float]) -> "pd.DataFrame":
    """Turn scores named "label/dataset/split/metric" into a frame with a row for each."""
    return scores_frame({tuple(name.rsplit("/", 3)): score for name, score in metrics_dict.items()})


def scores_frame(scores: Mapping[tuple[str, ...], float]) -> "pd.DataFrame":
    """Turn scores keyed by (label, dataset, split, metric) into a frame."""
    import pandas as pd

    rows = [(*key, score) for key, score in scores.items()]
    return pd.DataFrame(rows, columns=["label", "dataset", "split", "metric", "score"])
