"""Checks shared by labeling, slicing and transformation functions."""

from collections import Counter
from collections.abc import Iterable

from freedive.errors import InputError, listing


def check_unique_names(names: Iterable[str]) -> None:
    """Refuse a name that several functions or rules share."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"Each needs a name of its own, and these are not unique: {listing(repeated)}."
        )


def check_decorator_name(decorator: object, name: object) -> None:
    """Refuse `@decorator` without its call, where the function arrives in place of a name."""
    if callable(name):
        raise InputError(
            f"The decorator is missing parentheses: write @{type(decorator).__name__}()."
        )
