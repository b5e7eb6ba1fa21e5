"""A loss and a point, seen as a function of one flat vector."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any, Literal, NamedTuple, Self, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.tree_util import Partial

from landscape.runtime import compiled
from landscape.runtime.closures import detached
from landscape.runtime.settings import Floats, choose
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr

PyTree = Any
Precision = Literal["float64", "float32"]


@jax.tree_util.register_pytree_node_class
class PureLoss(Partial):
    """A loss that closes over nothing but its traced arguments, so its compiled code is reused."""

    def __new__(cls, func: Callable[..., Array], *args: Any) -> Self:
        return super().__new__(cls, func, *args)  # type: ignore[no-untyped-call]

    def at(self, layout: "Layout", point: Floats) -> "Objective":
        return Objective(FlatLoss(self, layout), point)

    def tree_flatten(self) -> tuple[Any, Any]:
        return self.args, self.func

    @classmethod
    def tree_unflatten(cls, func: Any, args: Any) -> Self:
        return cls(func, *args)


class Block(NamedTuple):
    """Where one array of the pytree lies in the flat vector."""

    name: str
    shape: tuple[int, ...]
    start: int
    stop: int


@dataclass(frozen=True)
class Layout:
    structure: Any
    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, params: PyTree) -> Self:
        leaves, structure = jax.tree.flatten_with_path(params)
        ends = pairwise(accumulate((prod(np.shape(leaf)) for _, leaf in leaves), initial=0))
        blocks = (
            Block(jax.tree_util.keystr(path, simple=True, separator="."), np.shape(leaf), *span)
            for (path, leaf), span in zip(leaves, ends, strict=True)
        )
        return cls(structure, tuple(blocks))

    def unflatten(self, flat: Any) -> PyTree:
        parts = [flat[block.start : block.stop].reshape(block.shape) for block in self.blocks]
        return jax.tree.unflatten(self.structure, parts)


def flatten(params: PyTree) -> Floats:
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(params)], dtype=np.float64)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class FlatLoss:
    fn: Partial
    layout: Layout = field(metadata={"static": True})

    def __call__(self, flat: Array) -> Array:
        return self.fn(self.layout.unflatten(flat))


@dataclass(frozen=True, eq=False)
class Objective:
    loss: FlatLoss
    point: Floats
    precision: Precision = "float64"

    @classmethod
    def of(
        cls, loss_fn: Callable[[PyTree], Any], params: PyTree, precision: Precision = "float64"
    ) -> "Objective":
        """Checks a user's loss. One that cannot be traced in float64 keeps float32."""
        choose("precision", precision, get_args(Precision))
        if not callable(loss_fn):
            raise InputError(f"loss_fn must be a function of params, not {loss_fn!r:.40}")
        kinds = [np.asarray(leaf).dtype for leaf in jax.tree.leaves(params)]
        if not all(jnp.issubdtype(kind, jnp.floating) for kind in kinds):
            raise InputError("params must hold only floating-point arrays; close over the rest")
        if not kinds or not (point := flatten(params)).size:
            raise InputError("params holds no numbers")
        if not np.isfinite(point).all():
            raise InputError("params holds a number that is not finite")
        if isinstance(loss_fn, PureLoss):
            return replace(loss_fn.at(Layout.of(params), point), precision=precision)
        try:
            return cls._traced(loss_fn, Layout.of(params), point, precision)
        except TypeError:
            return cls._traced(loss_fn, Layout.of(params), point, "float32")

    @classmethod
    def _traced(
        cls, loss_fn: Callable[[PyTree], Any], layout: Layout, point: Floats, precision: Precision
    ) -> Self:
        def scalar(params: PyTree) -> Array:
            value = loss_fn(params)
            if not isinstance(value, Array | float) or jnp.shape(value):
                kind = (
                    f"an array of shape {value.shape}" if isinstance(value, Array) else type(value)
                )
                raise InputError(f"loss_fn must return one number, not {kind}")
            return jnp.asarray(value)

        # A new function for each call, since what the user's closes over may have changed.
        with jax.enable_x64(precision == "float64"):
            example = layout.unflatten(point.astype(precision))
            fn = detached(scalar, example)
            if precision == "float64" and jax.eval_shape(fn, example).dtype != np.float64:
                raise TypeError("the loss casts itself down")
        return cls(FlatLoss(Partial(fn), layout), point, precision)

    @property
    def size(self) -> int:
        return len(self.point)

    @property
    def note(self) -> str:
        """What our own losses want said of any result, such as which statistics they use."""
        return joined(*(getattr(argument, "note", "") for argument in self.loss.fn.args))

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.precision).eps)

    def at(self, point: Floats) -> Self:
        return replace(self, point=point)

    def run(self, kernel: Callable[..., Any], *arrays: Floats, **static: Hashable) -> Any:
        """`kernel(loss, point, *arrays)`, as NumPy arrays."""
        arguments = (array.astype(self.precision, copy=False) for array in (self.point, *arrays))
        x64 = self.precision == "float64"
        return compiled.fetch(compiled.run(kernel, self.loss, *arguments, x64=x64, **static))

    def value(self) -> float:
        return float(self.run(_value))

    def slope(self) -> float:
        return float(np.linalg.norm(self.run(_value_and_gradient)[1]))

    def gradient(self) -> Floats:
        """Refuses a point at which there is no curvature to speak of."""
        loss, gradient = self.run(_value_and_gradient)
        if not (np.isfinite(loss) and np.isfinite(gradient).all()):
            raise InputError(tr("the loss or its gradient is not finite at these parameters"))
        return gradient.astype(np.float64)

    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        """The loss at point + coordinates @ directions."""
        return self.run(_on_plane, directions, coordinates)

    def corner(self) -> Floats:
        """As large a first block of the Hessian as can be had more quickly than by products."""
        return np.zeros((0, 0))

    @cached_property
    def _linearized(self) -> Partial:
        """All that products at this point share, kept on the device."""
        point, x64 = self.point.astype(self.precision), self.precision == "float64"
        return compiled.run(_linearize, self.loss, point, x64=x64)

    def hessian_times(self, vectors: Floats) -> Floats:
        """H·v for each row v, without forming H."""
        x64, given = self.precision == "float64", vectors.astype(self.precision, copy=False)
        products = np.asarray(compiled.run(_each, self._linearized, given, x64=x64))
        if not np.isfinite(products).all():
            raise InputError(tr("the Hessian is not finite at these parameters"))
        return products.astype(np.float64, copy=False)


def _value(loss: FlatLoss, point: Array) -> Array:
    return loss(point)


def _value_and_gradient(loss: FlatLoss, point: Array) -> tuple[Array, Array]:
    return jax.value_and_grad(loss)(point)


def _on_plane(loss: FlatLoss, centre: Array, directions: Array, coordinates: Array) -> Array:
    def at(place: Array) -> Array:
        return loss(centre + place[0] * directions[0] + place[1] * directions[1])

    return jax.lax.map(at, coordinates)


def _linearize(loss: FlatLoss, point: Array) -> Any:
    return jax.linearize(jax.grad(loss), point)[1]


def _each(times: Partial, vectors: Array) -> Array:
    # One product at a time stays in the processor's cache, and needs no memory for the others.
    return jax.lax.map(times, vectors)
