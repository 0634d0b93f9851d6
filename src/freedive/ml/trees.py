"""Decision trees as plain arrays.

scikit-learn follows a tree's node and feature numbers without checking them, which is why skops
trusts no tree. Checking them here lets a forest load by default.
"""

from typing import Any

import numpy as np

from freedive.errors import InputError
from freedive.storage import State

FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier")
TREES = ("DecisionTreeClassifier", "ExtraTreeClassifier")
# The fields of a node that splits on a number. The others are for scikit-learn 1.10's categories.
FIELDS = (
    *("left_child", "right_child", "feature", "threshold", "missing_go_to_left"),
    *("impurity", "n_node_samples", "weighted_n_node_samples"),
)
NO_CATEGORIES = dict.fromkeys(
    ("is_categorical_", "_categorical_encoder", "_categorical_counts", "_preprocessor")
)


def to_state(tree: Any) -> State:
    """Return the arrays of a fitted classifier's `tree_`."""
    state = tree.__getstate__()
    if "split_kind" in state["nodes"].dtype.names and state["nodes"]["split_kind"].max() > 0:
        raise InputError("A tree with categorical_features cannot be saved. Encode them first.")
    nodes = {field: state["nodes"][field].copy() for field in FIELDS}
    return {"nodes": nodes, "values": state["values"]}


def restore(model: Any, state: State | None) -> None:
    """Give a tree classifier its `tree_`, or check that a forest's trees take its own features."""
    name = type(model).__name__
    if name in (*TREES, *FORESTS):
        vars(model).update(NO_CATEGORIES)
    if state is not None:
        if name not in TREES:
            raise ValueError("a tree belongs to a tree classifier")
        model.tree_ = _build(model, state)
    elif name in FORESTS:
        for member in getattr(model, "estimators_", ()):
            if member.tree_.n_features != model.n_features_in_:
                raise ValueError("a tree does not match its forest")


def _build(model: Any, state: State) -> Any:
    from sklearn.tree._tree import NODE_DTYPE, Tree

    size = len(state["values"])
    nodes = np.zeros(size, NODE_DTYPE)
    for field in FIELDS:
        nodes[field] = state["nodes"][field]
    at = np.flatnonzero(nodes["left_child"] != -1)
    children = np.stack([nodes["left_child"][at], nodes["right_child"][at]])
    features = nodes["feature"][at]
    if not (
        size
        and len(np.unique(children)) == children.size
        and ((at < children) & (children < size)).all()
        and ((features >= 0) & (features < model.n_features_in_)).all()
        and np.shape(np.atleast_1d(model.n_classes_)) == (model.n_outputs_,)
    ):
        raise ValueError("a tree points outside itself")
    depths = [0] * size
    for parent, left, right in zip(at.tolist(), *children.tolist(), strict=True):
        depths[left] = depths[right] = depths[parent] + 1
    n_classes = np.atleast_1d(model.n_classes_).astype(np.intp)
    sizes = [model.n_features_in_, n_classes, model.n_outputs_]
    if "split_kind" in NODE_DTYPE.names:
        nodes["split_kind"][nodes["left_child"] == -1] = -1
        sizes.append(np.full(model.n_features_in_, -1, np.intp))
    tree = Tree(*sizes)
    tree.__setstate__(
        {"max_depth": max(depths), "node_count": size, "nodes": nodes, "values": state["values"]}
    )
    return tree
