"""Decision trees as plain arrays.

scikit-learn follows a tree's node and feature numbers without checking them, which is why skops
trusts no tree. Checking them here lets a forest load by default.
"""

from typing import Any

import numpy as np

from freedive.storage import State

FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier")
TREES = ("DecisionTreeClassifier", "ExtraTreeClassifier")


def to_state(tree: Any) -> State:
    """Return the arrays of a fitted classifier's `tree_`."""
    state = tree.__getstate__()
    nodes = {field: state["nodes"][field].copy() for field in state["nodes"].dtype.names}
    return {"nodes": nodes, "values": state["values"]}


def restore(model: Any, state: State | None) -> None:
    """Give a tree classifier its `tree_`, or check that a forest's trees take its own features."""
    name = type(model).__name__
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
    for field in set(NODE_DTYPE.names) & set(state["nodes"]):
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
    tree = Tree(
        model.n_features_in_, np.atleast_1d(model.n_classes_).astype(np.intp), model.n_outputs_
    )
    tree.__setstate__(
        {"max_depth": max(depths), "node_count": size, "nodes": nodes, "values": state["values"]}
    )
    return tree
