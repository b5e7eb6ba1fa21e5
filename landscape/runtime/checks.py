"""Checks a caller's argument, and names it if it is refused."""

import contextlib
from collections.abc import Collection
from numbers import Integral

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.text.errors import InputError
from landscape.text.messages import tr


def numbers(name: str, value: object, shape: tuple[int, ...], expected: str) -> Floats:
    """Returns `value` as finite float64 numbers of this shape."""
    with contextlib.suppress(ValueError):
        array = np.asarray(value)
        if array.dtype.kind in "iuf" and array.shape == shape and np.isfinite(array).all():
            return array.astype(np.float64)
    raise InputError(
        tr(
            "{name} must be {expected}, not {value!r:.60}",
            name=name,
            expected=expected,
            value=value,
        )
    )


def pair(name: str, value: object) -> Floats:
    return numbers(name, value, (2,), "two finite numbers")


def checked_integer(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            tr(
                "{name} must be a whole number from {low} to {high:,}, not {value!r:.40}",
                name=name,
                low=low,
                high=high,
                value=value,
            )
        )
    return int(value)


def checked_choice(what: str, name: object, options: Collection[str]) -> str:
    """Returns `name`, if it is one of the options."""
    if not isinstance(name, str) or name not in options:
        raise InputError(
            tr(
                "there is no {what} {name!r:.40}; choose from {options}",
                what=what,
                name=name,
                options=", ".join(options),
            )
        )
    return name
