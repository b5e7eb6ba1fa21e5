"""A loss and a point, seen as a function of one flat vector."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from math import prod
from typing import Any, Literal, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.tree_util import Partial

from landscape import compiled
from landscape.errors import InputError
from landscape.settings import Floats

PyTree = Any
Precision = Literal["float64", "float32"]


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
    def of(cls, loss_fn: Callable[[PyTree], Any], params: PyTree) -> Self:
        """Checks a user's loss. One that cannot be traced in float64 keeps float32."""
        if not callable(loss_fn):
            raise InputError(f"loss_fn must be a function of params, not {loss_fn!r:.40}")
        kinds = [np.asarray(leaf).dtype for leaf in jax.tree.leaves(params)]
        if not all(jnp.issubdtype(kind, jnp.floating) for kind in kinds):
            raise InputError("params must hold only floating-point arrays; close over the rest")
        if not kinds or not (point := flatten(params)).size:
            raise InputError("params holds no numbers")
        if not np.isfinite(point).all():
            raise InputError("params holds a number that is not finite")
        # A plain function is traced afresh, since what it closes over may have changed.
        fn = loss_fn if isinstance(loss_fn, Partial) else Partial(lambda tree: loss_fn(tree))
        objective = cls(FlatLoss(fn, Layout.of(params)), point)
        try:
            kind = objective._kind()
        except TypeError:
            objective = replace(objective, precision="float32")
            kind = objective._kind()
        return objective if kind == np.float64 else replace(objective, precision="float32")

    def _kind(self) -> Any:
        with jax.enable_x64(self.precision == "float64"):
            return jax.eval_shape(_value, self.loss, self.point.astype(self.precision)).dtype

    @property
    def size(self) -> int:
        return len(self.point)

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

    def gradient(self) -> Floats:
        """Refuses a point at which there is no curvature to speak of."""
        loss, gradient = self.run(_value_and_gradient)
        if not (np.isfinite(loss) and np.isfinite(gradient).all()):
            raise InputError("the loss or its gradient is not finite at these parameters")
        return gradient.astype(np.float64)

    def hessian_times(self, vectors: Floats) -> Floats:
        """H·v for each row v, without forming H."""
        products = self.run(_hessian_times, vectors)
        if not np.isfinite(products).all():
            raise InputError("the Hessian is not finite at these parameters")
        return products.astype(np.float64, copy=False)


def _value(loss: FlatLoss, point: Array) -> Array:
    value = loss(point)
    if not isinstance(value, Array | float) or jnp.shape(value):
        shape = f"an array of shape {value.shape}" if isinstance(value, Array) else type(value)
        raise InputError(f"loss_fn must return one number, not {shape}")
    return jnp.asarray(value)


def _value_and_gradient(loss: FlatLoss, point: Array) -> tuple[Array, Array]:
    return jax.value_and_grad(loss)(point)


def _hessian_times(loss: FlatLoss, point: Array, vectors: Array) -> Array:
    # One product at a time stays in the processor's cache, and needs no memory for the others.
    return jax.lax.map(jax.linearize(jax.grad(loss), point)[1], vectors)
