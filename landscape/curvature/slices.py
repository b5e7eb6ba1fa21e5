"""The loss on a plane through a model's parameters, and how far a path is from that plane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from landscape.curvature import directions as aim
from landscape.curvature.objective import Layout, Objective, Precision, PyTree, flatten
from landscape.runtime import progress
from landscape.runtime.settings import Floats, Setting, whole
from landscape.text.errors import InputError
from landscape.text.messages import tr

SPAN = Setting("span", 1, (1e-9, 1e6), slider=(0.01, 10), step=None)
POINTS = 128


@dataclass(frozen=True, eq=False)
class Projection:
    """A path's nearest points on a plane, with what the projection loses."""

    coordinates: Floats
    loss: Floats
    """Of the path itself."""
    plane_loss: Floats
    """Of its nearest points on the plane."""
    distance: Floats


@dataclass(frozen=True, eq=False)
class Slice:
    """`loss[i, j]` is at centre + x[j]·directions[0] + y[i]·directions[1], or NaN if not finite."""

    x: Floats
    y: Floats
    loss: Floats
    centre_loss: float
    directions: Floats
    precision: Precision
    paths: tuple[Projection, ...] = ()
    note: str = ""

    @property
    def masked(self) -> int:
        return int(np.isnan(self.loss).sum())


def loss_slice(
    loss_fn: Callable[[PyTree], Any],
    params: PyTree,
    resolution: int = 51,
    seed: int = 0,
    *,
    span: float = SPAN.default,
    directions: Sequence[PyTree] | None = None,
    path: Sequence[PyTree] = (),
    precision: Precision = "float64",
) -> Slice:
    """The loss around `params`, from −span to span along two directions.

    They are random and filter-normalized unless given. `path` is projected onto the plane.
    """
    objective = Objective.of(loss_fn, params, precision)
    side, span = whole("resolution", resolution, 2, 1001), SPAN.check("span", span)
    if objective.size < 2:
        raise InputError("a plane needs two parameters, and params holds one number")
    if directions is None:
        both = aim.filter_normalized(objective, seed)
    elif len(both := _alike("directions", directions, objective)) != 2:
        raise InputError(f"directions must be two pytrees, not {len(both)}")
    elif aim.alignment(both) > 1 - 1e-14:
        raise InputError("directions must span a plane, but these are parallel or one is zero")
    # Not linspace, whose middle value can miss zero by a rounding error.
    axis = span * (2 * np.arange(side) - (side - 1)) / (side - 1)
    paths = [_alike("path", path, objective)] if len(path) else []
    return cut(objective, both, axis, axis, paths)


def _alike(name: str, trees: Sequence[PyTree], objective: Objective) -> Floats:
    if any(Layout.of(tree) != objective.loss.layout for tree in trees):
        raise InputError(f"{name} must be a list of pytrees shaped like params")
    if not np.isfinite(rows := np.array([flatten(tree) for tree in trees])).all():
        raise InputError(f"{name} holds a number that is not finite")
    return rows


def cut(
    objective: Objective, directions: Floats, x: Floats, y: Floats, paths: Sequence[Floats] = ()
) -> Slice:
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    loss = losses(objective, directions, grid).reshape(len(y), len(x))
    shadows = tuple(_shadow(objective, directions, path) for path in paths)
    centre = objective.value()
    return Slice(x, y, loss, centre, directions, objective.precision, shadows, objective.note)


def losses(objective: Objective, directions: Floats, coordinates: Floats) -> Floats:
    """The loss at points of the plane, with NaN for what is not finite."""
    padded = np.pad(coordinates, ((0, -len(coordinates) % POINTS), (0, 0)))
    parts = [
        objective.on_plane(directions, padded[first : first + POINTS])
        for first in progress.counted(tr("Evaluating the slice"), range(0, len(padded), POINTS))
    ]
    values = np.concatenate(parts, dtype=np.float64)[: len(coordinates)]
    return np.where(np.isfinite(values), values, np.nan)


def project(centre: Floats, directions: Floats, path: Floats) -> Floats:
    """By least squares, since the directions need be neither unit nor orthogonal."""
    return (path - centre) @ np.linalg.pinv(directions)


def _shadow(objective: Objective, directions: Floats, path: Floats) -> Projection:
    coordinates = project(objective.point, directions, path)
    distance = np.linalg.norm(path - objective.point - coordinates @ directions, axis=1)
    true = np.array([objective.at(point).value() for point in path])
    return Projection(coordinates, true, losses(objective, directions, coordinates), distance)
