"""The loss on a plane through a model's parameters, and how far a path is from that plane."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from landscape.curvature import directions as aim
from landscape.curvature.filters import FilterAxis
from landscape.curvature.lanczos import extremes_of
from landscape.curvature.losses import objective_of
from landscape.curvature.objective import PLANE_POINTS, Objective, Precision, PyTree
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.progress_bar import progress_bar
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr
from landscape.text.numbers import number, percent, signed

SPAN = Setting("span", 1, (1e-9, 1e6), slider=(0.01, 10), step=None)
PLANES = ("random", "pca", "hessian")
MARGIN = 1.2
"""A PCA plane reaches this many times as far as its path does."""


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
    """The loss on a grid in a plane of parameters, with NaN where it is not finite.

    `loss[i, j]` is at centre + x[j]·directions[0] + y[i]·directions[1].
    """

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
    span: float | None = None,
    directions: Sequence[PyTree] | Literal["random", "pca", "hessian"] | None = None,
    path: Iterable[PyTree] = (),
    filter_axis: FilterAxis = None,
    precision: Precision | None = None,
) -> Slice:
    """Computes the loss around `params`, from −span to span along two directions.

    They are random and filter-normalized by default. "pca" takes the plane nearest to `path`, and
    "hessian" the eigenvectors of the highest and lowest eigenvalue. `path` is projected onto the
    plane. The span is 1 unless given, but that of "pca" holds the path.
    """
    side = checked_integer("resolution", resolution, 2, 1001)
    span = None if span is None else SPAN.check("span", span)
    directions = "random" if directions is None else directions
    named = (
        checked_choice("directions", directions, PLANES) if isinstance(directions, str) else None
    )
    if filter_axis is not None and named != "random":
        raise InputError("filter_axis applies only to random directions")
    with progress_bar():
        objective = objective_of(loss_fn, params, precision)
        if objective.size < 2:
            raise InputError("a plane needs two parameters, and params holds one number")
        stops = [objective.at_tree("path", tree) for tree in path]
        match named:
            case "random":
                plane = _Plane(aim.filter_normalized(objective, seed, filter_axis))
            case "pca":
                plane = _principal(objective, stops)
            case "hessian":
                plane = _eigenvectors(objective, seed)
            case _:
                plane = _given(objective, directions)
        # Not linspace, whose middle value can miss zero by a rounding error.
        axis = (span or plane.span) * (2 * np.arange(side) - (side - 1)) / (side - 1)
        found = cut(objective, plane.directions, axis, axis)
        paths = (_shadow(objective, plane.directions, stops),) if stops else ()
    return replace(found, paths=paths, note=joined(found.note, plane.note))


class _Plane(NamedTuple):
    directions: Floats
    note: str = ""
    span: float = SPAN.default


def _principal(objective: Objective, stops: Sequence[Objective]) -> _Plane:
    if not stops:
        raise InputError('directions="pca" needs a path: a list of checkpoints')
    # The centre too, so that even one checkpoint has two components.
    offsets = np.array([stop.point - objective.point for stop in (objective, *stops)])
    if not offsets.any():
        raise InputError(
            'directions="pca" needs a path that moves, but every checkpoint equals params; '
            "in PyTorch, keep copy.deepcopy(model.state_dict()), since training overwrites it"
        )
    directions, shares = aim.principal(offsets)
    note = f"This plane holds {percent(round(shares.sum(), 6))} of the path's spread."
    return _Plane(directions, note, MARGIN * float(np.abs(offsets @ directions.T).max()))


def _eigenvectors(objective: Objective, seed: int) -> _Plane:
    ends = extremes_of(objective.with_checked_derivatives(), seed=seed)
    note = f"Along eigenvectors with λ = {signed(ends.highest)} and {signed(ends.lowest)}."
    if not ends.converged:
        note += f" They have not converged: the residual is {number(max(ends.residuals))}."
    # The slice repeats what is said of the loss itself.
    of_derivatives = ends.note.removeprefix(objective.note).strip()
    return _Plane(aim.orthonormal(ends.vectors.T[::-1]), joined(note, of_derivatives))


def _given(objective: Objective, trees: Sequence[PyTree]) -> _Plane:
    both = np.array([objective.at_tree("directions", tree).point for tree in trees])
    if len(both) != 2:
        raise InputError(f"directions must be two pytrees, not {len(both)}")
    if aim.alignment(both) > 1 - 1e-14:
        raise InputError("directions must span a plane, but these are parallel or one is zero")
    return _Plane(both)


def cut(
    objective: Objective, directions: Floats, x: Floats, y: Floats, paths: Sequence[Floats] = ()
) -> Slice:
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    loss = losses(objective, directions, grid).reshape(len(y), len(x))
    shadows = tuple(_shadow(objective, directions, [*map(objective.at, path)]) for path in paths)
    centre = objective.value()
    return Slice(x, y, loss, centre, directions, objective.precision, shadows, objective.note)


def losses(objective: Objective, directions: Floats, coordinates: Floats) -> Floats:
    """Returns the loss at points of the plane, with NaN for what is not finite."""
    firsts = range(0, len(coordinates), PLANE_POINTS)
    parts = [
        objective.on_plane(directions, coordinates[first : first + PLANE_POINTS])
        for first in progress.counted(tr("Evaluating the slice"), firsts)
    ]
    values = np.concatenate(parts, dtype=np.float64)
    return np.where(np.isfinite(values), values, np.nan)


def project(centre: Floats, directions: Floats, path: Floats) -> Floats:
    """Returns a path's coordinates in the plane. The directions need not be unit or orthogonal."""
    return (path - centre) @ np.linalg.pinv(directions)


def _shadow(objective: Objective, directions: Floats, stops: Sequence[Objective]) -> Projection:
    path = np.array([stop.point for stop in stops])
    coordinates = project(objective.point, directions, path)
    distance = np.linalg.norm(path - objective.point - coordinates @ directions, axis=1)
    true = np.array([stop.value() for stop in stops])
    return Projection(coordinates, true, losses(objective, directions, coordinates), distance)
