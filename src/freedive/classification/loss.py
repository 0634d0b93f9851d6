"""The loss for probabilistic labels."""

import torch
import torch.nn.functional as F

from freedive.errors import InputError, listing

REDUCTIONS = ("none", "mean", "sum")


def cross_entropy_with_probs(
    input: torch.Tensor,
    target: torch.Tensor,
    weight: torch.Tensor | None = None,
    reduction: str = "mean",
) -> torch.Tensor:
    """Return the cross-entropy of logits against class probabilities, such as a label model's.

    Parameters
    ----------
    input, target : tensors of shape (rows, classes)
        The logits and the probabilities.
    weight : tensor of shape (classes,), optional
        A factor for each class's share of the loss.
    reduction : {"mean", "sum", "none"}
        "mean" divides by the number of rows; "none" gives a loss for each.

    Returns
    -------
    Tensor of shape (), or (rows,) without a reduction

    Examples
    --------
    >>> cross_entropy_with_probs(torch.zeros(1, 2), torch.tensor([[0.3, 0.7]]))
    tensor(0.6931)
    """
    if reduction not in REDUCTIONS:
        raise InputError(f"'reduction' must be one of {listing(REDUCTIONS)}, not {reduction!r}.")
    if target.shape != input.shape:
        raise InputError(
            f"target needs a probability for each logit, in the shape {tuple(input.shape)}, "
            f"and has the shape {tuple(target.shape)}."
        )
    weight = None if weight is None else weight.to(input)
    return F.cross_entropy(input, target.to(input), weight, reduction=reduction)
