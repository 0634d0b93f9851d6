"""Checks of the arguments that label models share."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from freedive.classes import class_numbers
from freedive.errors import InputError, listing
from freedive.votes import Outcomes, Votes


def check_balance(
    balance: Any,
    cardinality: int,
    class_names: tuple[str, ...] | None = None,
    name: str = "class_balance",
    allow_zero: bool = False,
) -> np.ndarray:
    """Return a class balance as shares that sum to one.

    `balance` holds shares or counts, in class order or keyed by class (a dictionary or a pandas
    Series, as `value_counts` returns).

    >>> check_balance([7, 3], 2)
    array([0.7, 0.3])
    >>> check_balance({"spam": 1, "ham": 9}, 2, ("ham", "spam"))
    array([0.9, 0.1])
    """
    if hasattr(balance, "keys"):
        balance = _in_class_order(dict(balance), cardinality, class_names, name)
    try:
        shares = np.array(balance, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold one number per class, not {balance!r}.") from None
    if shares.shape != (cardinality,):
        found = f"{len(shares)} entries" if shares.ndim == 1 else f"shape {shares.shape}"
        raise InputError(
            f"{name} has {found}. It needs one number for each of {cardinality} classes."
        )
    usable = np.isfinite(shares) & ((shares > 0) | ((shares == 0) & allow_zero & shares.any()))
    if not usable.all():
        position = int(usable.argmin())
        which = class_names[position] if class_names else position
        raise InputError(
            f"Class balance prior is {shares[position]:g} for class {which!r}. "
            f"The shares in {name} must be positive numbers."
        )
    shares /= shares.max()
    return shares / shares.sum()


def _in_class_order(
    balance: Mapping[Any, Any], cardinality: int, class_names: tuple[str, ...] | None, name: str
) -> list[Any]:
    for keys in (class_names or (), range(cardinality)):
        if keys and set(keys) == set(balance):
            return [balance[key] for key in keys]
    raise InputError(
        f"{name} is keyed by {listing(balance)}, "
        f"and the classes are {listing(class_names or range(cardinality))}."
    )


def check_gold(
    gold: Any, outcomes: Outcomes, n_rows: int | None = None, name: str = "gold"
) -> np.ndarray:
    """Return true labels as class numbers of shape (rows,), with -1 where the label is unknown.

    `gold` is a list, array or column of class numbers or, if the votes name their classes, names.
    -1, None and NaN mean unknown.
    """
    labels = np.asarray(gold, dtype=object if isinstance(gold, list | tuple) else None)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"{name} has shape {labels.shape}. It needs one label per row.")
    if n_rows is not None and len(labels) != n_rows:
        raise InputError(f"{name} has {len(labels):,} labels, and the votes have {n_rows:,} rows.")
    return class_numbers(
        labels, outcomes.cardinality, outcomes.class_names, lambda row: f"{name}, row {row}"
    )


def check_precision(prec_init: Any, outcomes: Outcomes) -> np.ndarray:
    """Return one prior precision per source, given one for all, one each, or one per name."""
    if hasattr(prec_init, "keys") and set(map(str, prec_init.keys())) == set(
        outcomes.source_names or ()
    ):
        by_name = {str(name): value for name, value in prec_init.items()}
        prec_init = [by_name[name] for name in outcomes.source_names or ()]
    precision = np.asarray(prec_init)
    if precision.dtype.kind not in "iuf":
        raise TypeError(
            f"prec_init is of type {type(prec_init)} which is not supported. "
            "Give one number, or a list with one for each source."
        )
    if precision.shape not in ((), (outcomes.n_sources,)):
        raise InputError(
            f"prec_init must have shape {outcomes.n_sources}. It has shape {precision.shape}: "
            "give one number, or one for each source."
        )
    precision = np.broadcast_to(precision.astype(float), outcomes.n_sources)
    if not (right := (precision >= 0) & (precision <= 1)).all():
        first = int(right.argmin())
        raise InputError(
            f"{outcomes.describe(first)}: prec_init is a probability, not {precision[first]:g}."
        )
    return precision


def check_number(
    name: str, value: Any, low: float = 0, below: float = np.inf, whole: bool = False
) -> None:
    """Refuse a setting that is not a number from `low` up to, but not including, `below`."""
    if not isinstance(value, Integral if whole else Real) or not low <= float(value) < below:
        limit = "" if below == np.inf else f" and under {below:g}"
        kind = "whole number" if whole else "number"
        raise InputError(f"{name} must be a {kind}, at least {low:g}{limit}, not {value!r}.")


def check_rows(votes: Votes) -> Votes:
    """Refuse to fit on no rows."""
    if not len(votes):
        raise InputError("There are no rows to fit on.")
    return votes


def check_saved(values: Any, shape: tuple[int, ...], low: float, high: float) -> np.ndarray:
    """Return an array from a saved state. A `ValueError` means that the state was altered."""
    if (
        values.dtype.kind != "f"
        or values.shape != shape
        or not np.all((values >= low) & (values <= high))
    ):
        raise ValueError("an array has the wrong shape or impossible values")
    return values
