"""A JAX loss whose data comes in batches."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from landscape.curvature import splitting
from landscape.curvature.batched_objective import BatchedObjective
from landscape.curvature.batches import BatchedLoss, Batches, Reduction
from landscape.curvature.filters import jax_axes
from landscape.curvature.jax_loss import FlatLoss, JaxObjective, checked_point, traced
from landscape.curvature.objective import Layout, Objective, Precision, PyTree
from landscape.curvature.rows import Rows
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.text.errors import InputError

BY_ROWS = "rows"


@dataclass(eq=False)
class BatchedJaxLoss(BatchedLoss):
    batch_loss: Callable[[PyTree, Any], Any]
    batches: Batches
    reduction: Reduction
    remarks: str | None = None
    """What the check that the loss splits has left to say, once it has been made."""

    def objective(self, params: PyTree, precision: Precision | None) -> Objective:
        """Returns the objective at `params`.

        A loss that cannot be traced in float64 keeps float32.
        """
        point, traces = checked_point(params), _Traces(self.batch_loss, Layout.of(params))
        precision = precision or "float64"
        with self.batches.reading() as batches:
            first = next(filter(_rows, batches), None)
        if first is None:
            raise InputError("batches holds no rows")
        try:
            traces.on(first, point, precision)
        except TypeError:
            precision = "float32"
        weighting = BY_ROWS if self.reduction == "mean" else splitting.SUM
        found = _JaxBatches(
            traces, point, precision, batches=self.batches, rows=Rows(), weighting=weighting
        )
        if self.remarks is None:
            splits = self.batches.single or found.found_weighting(self.reduction)
            self.remarks = "" if splits else splitting.UNCHECKED
        return replace(found, remarks=self.remarks)


@dataclass(frozen=True, eq=False)
class _Traces:
    """The user's loss, traced once for each shape of batch."""

    batch_loss: Callable[[PyTree, Any], Any]
    layout: Layout
    known: dict[Hashable, Callable[..., Any]] = field(default_factory=dict)

    def on(self, batch: PyTree, point: Floats, precision: Precision) -> JaxObjective:
        batch = jax.tree.map(lambda leaf: _in_precision(leaf, precision), batch)
        leaves, structure = jax.tree.flatten(batch)
        key = precision, structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves)
        if key not in self.known:
            example, loss = self.layout.unflatten(point.astype(precision)), self.batch_loss
            self.known[key] = traced(lambda data, at: loss(at, data), precision, batch, example)
        return JaxObjective(
            FlatLoss(Partial(self.known[key], batch), self.layout), point, precision
        )


@dataclass(frozen=True, eq=False)
class _JaxBatches(BatchedObjective):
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
        places = count()

        def measure(part: JaxObjective) -> Floats:
            with progress.part("", next(places), self.batches.count):
                return part.on_plane(directions, coordinates)

        return self._total(measure)

    def filter_axes(self) -> list[int | None]:
        return jax_axes(self.loss.layout)

    def comparable_loss(self, batch: Any) -> splitting.BatchLoss:
        rows = _rows(batch)
        loss = self.loss.on(batch, self.point, self.precision).value() if rows else 0
        return splitting.BatchLoss(loss, {BY_ROWS: rows})

    def _total(self, measure: Callable[[JaxObjective], Any]) -> Any:
        mean, total, rows = self.weighting == BY_ROWS, np.float64(0), 0
        point = self.point.astype(self.precision, copy=False)
        with self.batches.reading() as batches:
            for batch in batches:
                if own := _rows(batch):
                    part = np.asarray(measure(self.loss.on(batch, point, self.precision)), float)
                    with np.errstate(over="ignore", invalid="ignore"):
                        total += own * part if mean else part
                    rows += own
        if not rows:
            raise InputError("batches holds no rows")
        return total / rows if mean else total


def _rows(batch: PyTree) -> int:
    if not any(map(np.shape, jax.tree.leaves(batch))):
        raise InputError(
            f"each batch must hold arrays with a row for each example, not {batch!r:.40}"
        )
    return Rows().count(batch)


def _in_precision(leaf: Any, precision: Precision) -> Any:
    array = leaf if isinstance(leaf, jax.Array) else np.asarray(leaf)
    return np.asarray(array, precision) if jnp.issubdtype(array.dtype, jnp.floating) else array
