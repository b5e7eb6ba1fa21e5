"""A loss and a point, seen as a function of one flat NumPy vector."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any, Literal, NamedTuple, Protocol, Self

import jax
import numpy as np

from landscape.curvature import runs
from landscape.curvature.stability import NoLimitError, Stability
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.text.errors import InputError
from landscape.text.messages import tr

PyTree = Any
Precision = Literal["float64", "float32"]
PLANE_POINTS = 128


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


class HasLayout(Protocol):
    @property
    def layout(self) -> Layout: ...


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    """All that the curvature code asks of a loss, whichever library computes it."""

    loss: HasLayout
    point: Floats
    precision: Precision = "float64"

    @abstractmethod
    def value(self) -> float: ...

    @abstractmethod
    def value_and_gradient(self) -> tuple[float, Floats]: ...

    @abstractmethod
    def products(self, vectors: Floats) -> Floats:
        """Returns H·v for each row v, without checking that it is finite."""

    @abstractmethod
    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        """Returns the loss at point + coordinates @ directions, for up to `PLANE_POINTS` rows."""

    @abstractmethod
    def filter_axes(self) -> list[int | None]:
        """Returns the axis that counts each block's filters, or None if it is all one filter."""

    @property
    def size(self) -> int:
        return len(self.point)

    @property
    def note(self) -> str:
        """Returns a remark to go with any result, such as which statistics the loss uses."""
        return ""

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.precision).eps)

    @cached_property
    def sizes(self) -> Floats:
        """Returns for each parameter the root mean square of its array, but at least 0.1."""
        parts = (self.point[block.start : block.stop] for block in self.loss.layout.blocks)
        return np.concatenate(
            [np.full(len(p), max(np.sqrt(np.mean(p**2)), 0.1)) for p in parts if len(p)]
        )

    @property
    def trained(self) -> Floats:
        """Returns 1 for each parameter, but 0 for those that the model itself holds fixed."""
        return np.ones(self.size)

    def nudged(self, share: float) -> Self:
        """Moves each parameter by about this share of its size, in a fixed random direction."""
        moves = seeded(0).choice([-1, 1], self.size) * seeded(2).uniform(0.5, 1, self.size)
        return self.at(self.point + share * self.sizes * moves)

    def with_checked_derivatives(self) -> "Objective":
        """Returns the loss in a form whose gradient and Hessian-vector products can be trusted."""
        return self

    def at(self, point: Floats) -> Self:
        return replace(self, point=point)

    def at_tree(self, name: str, tree: PyTree, finite: bool = True) -> Self:
        """Returns the same loss at an item of the user's list `name`, shaped like params."""
        if Layout.of(tree) != self.loss.layout:
            raise InputError(f"{name} must be a list of pytrees shaped like params")
        return self.at(checked_finite(name, flatten(tree)) if finite else flatten(tree))

    def towards(self, other: Self, share: float) -> Self:
        return self.at(self.point + share * (other.point - self.point))

    def times_of(self, name: str, every: Mapping[str, Sequence[Any]]) -> tuple[str, list[Floats]]:
        """Checks every checkpoint of the runs, and returns what `runs.timed` does."""
        return runs.timed([self._clocks(name, checkpoints) for checkpoints in every.values()])

    def _clocks(self, name: str, checkpoints: Sequence[Any]) -> list[runs.Clock]:
        for checkpoint in checkpoints:
            self.at_tree(name, checkpoint, finite=False)
        return [{}] * len(checkpoints)

    def refuse_shared(self, checkpoints: Sequence[Any]) -> None:  # noqa: B027
        """JAX's arrays never change, so only PyTorch's checkpoints can have been overwritten."""

    def stability(self, checkpoint: object) -> Stability:
        raise NoLimitError(tr("only a PyTorch checkpoint holds its optimizer's state"))

    def gradient(self) -> Floats:
        """Refuses a point at which there is no curvature to speak of."""
        loss, gradient = self.value_and_gradient()
        if not (np.isfinite(loss) and np.isfinite(gradient).all()):
            raise InputError(tr("the loss or its gradient is not finite at these parameters"))
        return gradient.astype(np.float64)

    def corner(self) -> Floats:
        """Returns as large a first block of the Hessian as can be had faster than by products."""
        return np.zeros((0, 0))

    def hessian_times(self, vectors: Floats) -> Floats:
        """Returns H·v for each row v, without forming H. Refuses a result that is not finite."""
        products = self.products(vectors)
        if not np.isfinite(products).all():
            raise InputError(tr("the Hessian is not finite at these parameters"))
        return products.astype(np.float64, copy=False)


def checked_finite(name: str, point: Floats) -> Floats:
    if not np.isfinite(point).all():
        raise InputError(f"{name} holds a number that is not finite")
    return point
