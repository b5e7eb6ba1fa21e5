"""Takes rows out of a user's batch and joins two batches, whatever containers hold the arrays."""

import copy
import sys
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, is_dataclass
from numbers import Number
from typing import Any

import jax
import numpy as np


def map_fields(change: Callable[..., Any], *batches: Any) -> Any:
    """Returns a batch like the first, with `change` applied to the batches' matching fields.

    A field is an array, a list of texts or numbers, or any other object that is no container.
    """

    def apply(first: Any, *rest: Any) -> Any:
        if not _has_names(first):
            return change(first, *rest)
        # A copy keeps the class and the order of the keys, which JAX would sort.
        result = copy.copy(first)
        own, *others = (
            one if isinstance(one, MutableMapping) else vars(one) for one in (result, *rest)
        )
        for name in list(own):
            own[name] = map_fields(change, own[name], *(other[name] for other in others))
        return result

    return jax.tree.map(apply, *batches, is_leaf=lambda one: _has_names(one) or _is_column(one))


def fields(batch: Any) -> list[Any]:
    found: list[Any] = []
    map_fields(found.append, batch)
    return found


@dataclass(frozen=True)
class Rows:
    """Says which axis of a batch's arrays counts its examples."""

    axis: int = 0
    """It is 1 for models that take time first. Their arrays with no time still use axis 0."""

    def count(self, batch: Any) -> int:
        shapes = (shape for shape in map(_shape, fields(batch)) if len(shape) > self.axis)
        return next(shapes, (0, 0))[self.axis]

    def taken(self, batch: Any, rows: slice) -> Any:
        count = self.count(batch)

        def take(field: Any) -> Any:
            axis = self._axis_of(field, count)
            return field if axis is None else field[:, rows] if axis else field[rows]

        return map_fields(take, batch)

    def has_shared_numbers(self, batch: Any) -> bool:
        """Tells whether the batch holds a number that belongs to no row, such as a count."""
        count = self.count(batch)
        numeric = (one for one in fields(batch) if isinstance(one, Number) or hasattr(one, "shape"))
        return any(self._axis_of(field, count) is None for field in numeric)

    def cropped(self, batch: Any, other: Any) -> Any:
        """Cuts the batch's rows down to the width of the other's, so that the two can be joined."""
        count = self.count(batch)

        def crop(field: Any, like: Any) -> Any:
            axis = self._axis_of(field, count)
            if axis is None or _is_column(field):
                return field
            return field[tuple(slice(None if i == axis else n) for i, n in enumerate(like.shape))]

        return map_fields(crop, batch, other)

    def joined(self, first: Any, second: Any) -> Any:
        """Returns one batch with the rows of both. It raises an error if they do not match."""
        count = self.count(first)

        def join(one: Any, other: Any) -> Any:
            if (axis := self._axis_of(one, count)) is None:
                if one is not other and not np.all(np.asarray(one == other)):
                    raise ValueError("the batches differ in a field that has no rows")
                return one
            if _is_column(one):
                return one + other
            torch = sys.modules.get("torch")
            library = torch if torch and isinstance(one, torch.Tensor) else np
            return library.concatenate([one, other], axis)

        return map_fields(join, first, second)

    def _axis_of(self, field: Any, count: int) -> int | None:
        shape = _shape(field)
        return next((i for i in (self.axis, 0) if shape[i : i + 1] == (count,)), None)


def _shape(field: Any) -> tuple[int, ...]:
    return (len(field),) if _is_column(field) else tuple(getattr(field, "shape", ()))


def _is_column(field: Any) -> bool:
    return type(field) in (list, tuple) and all(isinstance(one, str | Number) for one in field)


def _has_names(field: Any) -> bool:
    return isinstance(field, MutableMapping) or (is_dataclass(field) and hasattr(field, "__dict__"))
