"""The value, gradient and Hessian-vector products of a JAX function of a pytree."""

import os
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.tree_util import Partial

from landscape.curvature.filters import jax_axes
from landscape.curvature.objective import (
    PLANE_POINTS,
    Layout,
    Objective,
    Precision,
    PyTree,
    checked_finite,
    flatten,
)
from landscape.runtime import compiled, progress
from landscape.runtime.arrays import Floats
from landscape.runtime.closures import detached
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr


@jax.tree_util.register_pytree_node_class
class PureLoss(Partial):
    """A loss that closes over nothing but its traced arguments, so its compiled code is reused."""

    def __new__(cls, func: Callable[..., Array], *args: Any) -> Self:
        return super().__new__(cls, func, *args)  # type: ignore[no-untyped-call]

    def at(self, layout: Layout, point: Floats) -> "JaxObjective":
        return JaxObjective(FlatLoss(self, layout), point)

    def tree_flatten(self) -> tuple[Any, Any]:
        return self.args, self.func

    @classmethod
    def tree_unflatten(cls, func: Any, args: Any) -> Self:
        return cls(func, *args)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class FlatLoss:
    fn: Partial
    layout: Layout = field(metadata={"static": True})

    def __call__(self, flat: Array) -> Array:
        return self.in_precision_of(flat).fn(self.layout.unflatten(flat))

    def in_precision_of(self, flat: Array) -> "FlatLoss":
        """Casts the loss's float64 data down, where the parameters are float32."""
        return jax.tree.map(
            lambda a: a.astype(flat.dtype) if getattr(a, "dtype", "") == "float64" else a, self
        )


@dataclass(frozen=True, eq=False)
class JaxObjective(Objective):
    loss: FlatLoss

    @classmethod
    def of(
        cls, loss_fn: Callable[[PyTree], Any], params: PyTree, precision: Precision
    ) -> "JaxObjective":
        """Checks a user's loss. One that cannot be traced in float64 keeps float32."""
        point, layout = checked_point(params), Layout.of(params)
        if isinstance(loss_fn, PureLoss):
            return replace(loss_fn.at(layout, point), precision=precision)
        try:
            fn = traced(loss_fn, precision, layout.unflatten(point.astype(precision)))
        except TypeError:
            precision = "float32"
            fn = traced(loss_fn, precision, layout.unflatten(point.astype(precision)))
        return cls(FlatLoss(Partial(fn), layout), point, precision)

    @property
    def note(self) -> str:
        return joined(*(getattr(argument, "note", "") for argument in self.loss.fn.args))

    def run(self, kernel: Callable[..., Any], *arrays: Floats, **static: Hashable) -> Any:
        """Calls `kernel(loss, point, *arrays)`, and returns the results as NumPy arrays."""
        arguments = (array.astype(self.precision, copy=False) for array in (self.point, *arrays))
        return compiled.fetch(self._on_device(kernel, self.loss, *arguments, **static))

    def value(self) -> float:
        return float(self.run(_value))

    def value_and_gradient(self) -> tuple[float, Floats]:
        loss, gradient = self.run(_value_and_gradient)
        return float(loss), gradient

    def products(self, vectors: Floats) -> Floats:
        given = vectors.astype(self.precision, copy=False)
        return np.asarray(self._on_device(_each, self._linearized, given))

    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        """Takes more points at a time for as long as that leaves several reports a second."""
        parts, first, count = [], 0, 2
        while first < len(coordinates):
            progress.report(tr("Evaluating the slice"), first / len(coordinates))
            began, some = time.perf_counter(), coordinates[first : first + count]
            parts.append(self.run_on_plane(_on_plane, directions, some, np.array(len(some))))
            first, count = first + count, count * (4 if time.perf_counter() - began < 0.1 else 1)
        return np.concatenate(parts)

    def run_on_plane(
        self, kernel: Callable[..., Any], directions: Floats, coordinates: Floats, *more: Floats
    ) -> Floats:
        """Runs a kernel on points of a plane, padded to a fixed number so that it compiles once."""
        padded = np.pad(coordinates, ((0, -len(coordinates) % PLANE_POINTS), (0, 0)))
        return self.run(kernel, directions, padded, *more)[: len(coordinates)]

    def filter_axes(self) -> list[int | None]:
        return jax_axes(self.loss.layout)

    @cached_property
    def _linearized(self) -> Partial:
        """Computes what all products at this point share, and keeps it on the device."""
        return self._on_device(_linearize, self.loss, self.point.astype(self.precision))

    def _on_device(self, kernel: Callable[..., Any], *arguments: Any, **static: Hashable) -> Any:
        with _computing_in(self.precision):
            return compiled.run(kernel, *arguments, x64=self.precision == "float64", **static)


def checked_point(params: PyTree) -> Floats:
    if isinstance(params, str | os.PathLike):
        raise InputError(f"{params} is a file, and only a loss from from_torch reads files")
    kinds = [np.asarray(leaf).dtype for leaf in jax.tree.leaves(params)]
    if not all(jnp.issubdtype(kind, jnp.floating) for kind in kinds):
        raise InputError("params must hold only floating-point arrays; close over the rest")
    if not kinds or not (point := flatten(params)).size:
        raise InputError("params holds no numbers")
    return checked_finite("params", point)


def traced(
    loss_fn: Callable[..., Any], precision: Precision, *example: PyTree
) -> Callable[..., Array]:
    """Traces a user's loss for arguments like `example`. Raises TypeError if it is less precise."""

    def scalar(*arguments: PyTree) -> Array:
        value = loss_fn(*arguments)
        if not isinstance(value, Array | float) or jnp.shape(value):
            kind = f"an array of shape {value.shape}" if isinstance(value, Array) else type(value)
            raise InputError(f"loss_fn must return one number, not {kind}")
        return jnp.asarray(value)

    # A new function for each call, since what the user's closes over may have changed.
    with _computing_in(precision):
        fn = detached(scalar, *example)
        if precision == "float64" and jax.eval_shape(fn, *example).dtype != np.float64:
            raise TypeError("the loss casts itself down")
    return fn


@contextmanager
def _computing_in(precision: Precision) -> Iterator[None]:
    # A GPU would round float32 products to TF32, and that error shows as negative eigenvalues.
    with jax.enable_x64(precision == "float64"), jax.default_matmul_precision("highest"):
        yield


def _value(loss: FlatLoss, point: Array) -> Array:
    return loss(point)


def _value_and_gradient(loss: FlatLoss, point: Array) -> tuple[Array, Array]:
    return jax.value_and_grad(loss)(point)


def _on_plane(loss: FlatLoss, centre: Array, directions: Array, places: Array, count: Array) -> Any:
    def at(i: Array, found: Array) -> Array:
        value = loss(centre + places[i, 0] * directions[0] + places[i, 1] * directions[1])
        return found.at[i].set(value.astype(found.dtype))

    return jax.lax.fori_loop(0, count.astype(int), at, jnp.zeros_like(places[:, 0]))


def _linearize(loss: FlatLoss, point: Array) -> Any:
    return jax.linearize(jax.grad(loss), point)[1]


def _each(times: Partial, vectors: Array) -> Array:
    # One product at a time stays in the processor's cache, and needs no memory for the others.
    return jax.lax.map(times, vectors)
