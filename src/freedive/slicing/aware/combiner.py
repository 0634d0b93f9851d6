"""Attention over the slices' experts."""

from collections.abc import Mapping

import torch
from torch import nn

from freedive.errors import InputError


class SliceCombinerModule(nn.Module):
    """Average the experts' features, each weighted for the row at hand. For two classes.

    The weights are a softmax, over the slices, of the probability that the row is in the slice
    times the expert's probability of class 1, divided by `temperature`.

    Parameters
    ----------
    slice_ind_key, slice_pred_key, slice_pred_feat_key
        How the names of three outputs of each slice end: the logits of membership, the expert's
        logits, and the expert's features.
    prefix
        How those names begin, where a network has several tasks with slices.
    """

    def __init__(
        self,
        slice_ind_key: str = "_ind_head",
        slice_pred_key: str = "_pred_head",
        slice_pred_feat_key: str = "_pred_transform",
        temperature: float = 1.0,
        *,
        prefix: str = "",
    ) -> None:
        super().__init__()
        self.slice_ind_key = slice_ind_key
        self.slice_pred_key = slice_pred_key
        self.slice_pred_feat_key = slice_pred_feat_key
        self.temperature = temperature
        self.prefix = prefix

    def forward(self, output_dict: Mapping[str, torch.Tensor]) -> torch.Tensor:
        """Turn the operations' outputs into features of shape (rows, width)."""
        own = {name: out for name, out in output_dict.items() if name.startswith(self.prefix)}
        membership = _stack(own, self.slice_ind_key)
        logits = _stack(own, self.slice_pred_key)
        features = _stack(own, self.slice_pred_feat_key)
        if logits.shape[-1] > 2:
            raise NotImplementedError("SliceCombiner does not support more than 2 classes.")
        if logits.shape[-1] < 2:
            raise NotImplementedError("SliceCombiner requires output shape (rows, 2) of experts.")
        if not len(membership) == len(logits) == len(features):
            raise InputError("Each slice needs its membership logits, expert logits and features.")
        attention = membership.softmax(-1)[..., 1:] * logits.softmax(-1)[..., 1:]
        return ((attention / self.temperature).softmax(0) * features).sum(0)


def _stack(outputs: Mapping[str, torch.Tensor], suffix: str) -> torch.Tensor:
    """Sort by what precedes the suffix, so that every suffix gives the slices in one order."""
    slices = sorted(name.removesuffix(suffix) for name in outputs if name.endswith(suffix))
    return torch.stack([outputs[name + suffix] for name in slices])
