"""A JAX loss whose data comes in batches."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from landscape.curvature.batches import BatchedLoss, Batches, Reduction
from landscape.curvature.filters import jax_axes
from landscape.curvature.jax_loss import FlatLoss, JaxObjective, checked_point, traced
from landscape.curvature.objective import Layout, Objective, Precision, PyTree
from landscape.runtime.settings import Floats
from landscape.text.errors import InputError


@dataclass(frozen=True, eq=False)
class BatchedJaxLoss(BatchedLoss):
    batch_loss: Callable[[PyTree, Any], Any]
    batches: Batches
    reduction: Reduction

    def objective(self, params: PyTree, precision: Precision | None) -> Objective:
        """As with any JAX loss, one that cannot be traced in float64 keeps float32."""
        point, traces = checked_point(params), _Traces(self, Layout.of(params))
        precision = precision or "float64"
        with self.batches.reading() as batches:
            first = next(filter(_rows, batches), None)
        if first is None:
            raise InputError("batches holds no rows")
        try:
            traces.on(first, point, precision)
        except TypeError:
            precision = "float32"
        return _BatchedObjective(traces, point, precision)


@dataclass(frozen=True, eq=False)
class _Traces:
    """The user's loss, traced once for each shape of batch."""

    whole: BatchedJaxLoss
    layout: Layout
    known: dict[Hashable, Callable[..., Any]] = field(default_factory=dict)

    def on(self, batch: PyTree, point: Floats, precision: Precision) -> JaxObjective:
        batch = jax.tree.map(lambda leaf: _in_precision(leaf, precision), batch)
        leaves, structure = jax.tree.flatten(batch)
        key = precision, structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves)
        if key not in self.known:
            example, loss = self.layout.unflatten(point.astype(precision)), self.whole.batch_loss
            self.known[key] = traced(lambda data, at: loss(at, data), precision, batch, example)
        return JaxObjective(
            FlatLoss(Partial(self.known[key], batch), self.layout), point, precision
        )


@dataclass(frozen=True, eq=False)
class _BatchedObjective(Objective):
    loss: _Traces

    def value(self) -> float:
        return float(self._total(JaxObjective.value))

    def value_and_gradient(self) -> tuple[float, Floats]:
        both = self._total(lambda part: np.hstack(part.value_and_gradient()))
        return float(both[0]), both[1:]

    def products(self, vectors: Floats) -> Floats:
        return self._total(lambda part: part.products(vectors))

    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        directions = directions.astype(self.precision, copy=False)
        return self._total(lambda part: part.on_plane(directions, coordinates))

    def filter_axes(self) -> list[int | None]:
        return jax_axes(self.loss.layout)

    def _total(self, measure: Callable[[JaxObjective], Any]) -> Any:
        mean, total, rows = self.loss.whole.reduction == "mean", np.float64(0), 0
        point = self.point.astype(self.precision, copy=False)
        with self.loss.whole.batches.reading() as batches:
            for batch in batches:
                if own := _rows(batch):
                    part = np.asarray(measure(self.loss.on(batch, point, self.precision)), float)
                    with np.errstate(over="ignore", invalid="ignore"):
                        total += own * part if mean else part
                    rows += own
        return total / rows if mean else total


def _rows(batch: PyTree) -> int:
    for leaf in jax.tree.leaves(batch):
        if shape := np.shape(leaf):
            return shape[0]
    raise InputError(f"each batch must hold arrays with a row for each example, not {batch!r:.40}")


def _in_precision(leaf: Any, precision: Precision) -> Any:
    array = leaf if isinstance(leaf, jax.Array) else np.asarray(leaf)
    return np.asarray(array, precision) if jnp.issubdtype(array.dtype, jnp.floating) else array
