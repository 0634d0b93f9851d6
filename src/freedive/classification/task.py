"""A task: some modules, a path through them, a loss and a scorer."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
import torch.nn.functional as F
from torch import nn

from freedive.analysis import Scorer

ACCURACY = Scorer(metrics=["accuracy"])


class Operation:
    """One call of a module.

    Parameters
    ----------
    module_name
        The module's key in the task's pool.
    inputs
        Its arguments. Each is an earlier operation's name, or a pair of a name and a key into
        that output. The batch's fields are under "_input_". A module with no inputs is given the
        dictionary of all outputs so far.
    name
        The name of the output; by default, the module's.

    Examples
    --------
    >>> Operation("body", [("_input_", "tokens")])
    Operation(name=body, module_name=body, inputs=[('_input_', 'tokens')])
    """

    def __init__(
        self, module_name: str, inputs: Sequence[str | tuple[str, str]], name: str | None = None
    ) -> None:
        self.name = name or module_name
        self.module_name = module_name
        self.inputs = inputs

    def __repr__(self) -> str:
        return f"Operation(name={self.name}, module_name={self.module_name}, inputs={self.inputs})"


class Task:
    """One thing for a `MultitaskClassifier` to predict.

    Parameters
    ----------
    name
        Also the key of its labels in a data set.
    module_pool
        Its modules. Tasks of one model share the modules that have the same key.
    op_sequence
        The operations, in order. The last one gives the logits.
    scorer
        The metrics to report.
    loss_func
        From logits and labels to a loss; by default, cross-entropy.
    output_func
        From logits to probabilities; by default, softmax.
    """

    def __init__(
        self,
        name: str,
        module_pool: nn.ModuleDict,
        op_sequence: Sequence[Operation],
        scorer: Scorer = ACCURACY,
        loss_func: Callable[..., torch.Tensor] | None = None,
        output_func: Callable[..., torch.Tensor] | None = None,
    ) -> None:
        self.name = name
        self.module_pool = module_pool
        self.op_sequence = op_sequence
        self.scorer = scorer
        self.loss_func = loss_func or F.cross_entropy
        self.output_func = output_func or partial(F.softmax, dim=1)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name})"
