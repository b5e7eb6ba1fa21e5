"""The loss on a plane through a model's parameters, and how far a path is from that plane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from landscape.curvature import directions as aim
from landscape.curvature import runs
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
PLANES = ("random", "pca", "hessian", "line")
LINE = np.linspace(0, 1, 41)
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
    name: str
    steps: Floats
    """Each checkpoint's time, in the slice's `unit`."""


class Line(NamedTuple):
    """The loss on the straight way between two solutions, at shares of it from 0 to 1."""

    places: Floats
    loss: Floats
    length: float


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
    axes: tuple[str, str] = (tr("direction 1"), tr("direction 2"))
    unit: str = "checkpoint"
    line: Line | None = None

    @property
    def barrier(self) -> float | None:
        """Returns how far the loss on the line rises above the chord between its ends."""
        if not self.line:
            return None
        places, loss, _ = self.line
        return float(np.max(loss - (1 - places) * loss[0] - places * loss[-1]))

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
    directions: Sequence[PyTree] | Literal["random", "pca", "hessian", "line"] | None = None,
    path: runs.Runs = (),
    filter_axis: FilterAxis = None,
    precision: Precision | None = None,
) -> Slice:
    """Computes the loss around `params`, from −span to span along two directions.

    They are random and filter-normalized by default. "pca" takes the plane nearest to `path`,
    "hessian" the eigenvectors of the highest and lowest eigenvalue, and "line" the way to another
    solution. `path` is one run's checkpoints or a dict of runs, and is projected onto the plane.
    The span is 1 unless given, but those of "pca" and "line" hold the paths.
    """
    side = checked_integer("resolution", resolution, 2, 1001)
    span = None if span is None else SPAN.check("span", span)
    directions = "random" if directions is None else directions
    named = (
        checked_choice("directions", directions, PLANES) if isinstance(directions, str) else None
    )
    if filter_axis is not None and named != "random":
        raise InputError("filter_axis applies only to random directions")
    every = runs.named("path", path)
    count = sum(map(len, every.values()))
    if named in ("pca", "line") and not count:
        raise InputError(f'directions="{named}" needs a path: a list of checkpoints')
    # In evaluations of the loss, roughly.
    shares = np.cumsum([0, 1 + count + 40 * (named in ("line", "hessian")), count])
    shares = shares / (shares[-1] + side**2 + count)
    with progress_bar():
        objective = objective_of(loss_fn, params, precision)
        if objective.size < 2:
            raise InputError("a plane needs two parameters, and params holds one number")
        at = partial(objective.at_tree, "path")
        unit, times = objective.times_of("path", every)
        given, every = every, {name: _while_finite(objective, run) for name, run in every.items()}
        times = [steps[: len(run)] for steps, run in zip(times, every.values(), strict=True)]
        stops = [checkpoint for checkpoints in every.values() for checkpoint in checkpoints]
        with progress.between("", *shares[:2]):
            match named:
                case "random":
                    plane = _Plane(aim.filter_normalized(objective, seed, filter_axis))
                case "pca":
                    plane = _principal(lambda i: at(stops[i]).point - objective.point, len(stops))
                case "hessian":
                    plane = _eigenvectors(objective, seed)
                case "line":
                    ends = [at(checkpoints[-1]) for checkpoints in [*every.values()][-2:]]
                    objective, plane = _line(objective, ends, at(stops[0]).point)
                case _:
                    plane = _given(objective, directions)
        with progress.between("", *shares[1:]):
            places, true, distance = _shadow(objective, plane.directions, at, stops)
        if span is None and (named == "line" or (named == "pca" and "" not in every)):
            x, y = framing(np.vstack([(0, 0), places]), side)
        else:
            reach = span or (MARGIN * np.abs(places).max() if named == "pca" else SPAN.default)
            # Not linspace, whose middle value can miss zero by a rounding error.
            x = y = reach * (2 * np.arange(side) - (side - 1)) / (side - 1)
        with progress.between("", shares[-1], 1):
            seen = losses(objective, plane.directions, np.vstack([places, _grid(x, y)]))
        centre, loss = objective.value(), seen[len(stops) :].reshape(side, side)
    columns = places, true, seen[: len(stops)], distance
    parts = (np.split(column, np.cumsum([*map(len, times)], dtype=int)) for column in columns)
    paths, note = tuple(map(Projection, *parts, every, times)), joined(objective.note, plane.note)
    if any(len(every[name]) < len(given[name]) for name in every):
        note = joined(note, tr("A path that diverges ends at its last finite checkpoint."))
    about = objective.precision, paths, note, plane.axes or Slice.axes, unit, plane.line
    return Slice(x, y, loss, centre, plane.directions, *about)


def _while_finite(objective: Objective, checkpoints: list[Any]) -> list[Any]:
    """Leaves out the end of a run that diverged. A first checkpoint stays, and is refused later."""
    count = len(checkpoints)
    while count > 1:
        if np.isfinite(objective.at_tree("path", checkpoints[count - 1], finite=False).point).all():
            break
        count -= 1
    return checkpoints[:count]


class _Plane(NamedTuple):
    directions: Floats
    note: str = ""
    axes: tuple[str, str] | None = None
    line: Line | None = None


def _principal(offset: Callable[[int], Floats], count: int) -> _Plane:
    directions, shares = aim.principal(offset, count)
    if not shares.any():
        raise InputError(
            'directions="pca" needs a path that moves, but every checkpoint equals params; '
            "in PyTorch, keep copy.deepcopy(model.state_dict()), since training overwrites it"
        )
    return _Plane(directions, *described(shares))


def described(shares: Floats) -> tuple[str, tuple[str, str]]:
    """Returns a sentence about a PCA plane, and the names of its axes."""
    first, second, both = (percent(round(share, 6)) for share in (*shares, shares.sum()))
    axes = [
        tr("PC {number} ({share})", number=i + 1, share=s) for i, s in enumerate((first, second))
    ]
    said = tr("This plane holds {share} of the paths' spread about the centre.", share=both)
    return said, (axes[0], axes[1])


def _line(model: Objective, ends: list[Objective], start: Floats) -> tuple[Objective, _Plane]:
    """Goes from the model to the last other solution, or else between two runs' ends."""
    others = [end for end in ends if (end.point != model.point).any()]
    centre, other = (model, *others)[-2:] if others else (model, model)
    offsets = np.array([other.point, start]) - centre.point
    if not offsets[0].any():
        raise InputError('directions="line" needs a path that ends at another solution than params')
    between = progress.counted(tr("Evaluating the slice"), LINE.tolist())
    loss = np.array([centre.towards(other, share).value() for share in between])
    line = Line(LINE, loss, float(np.linalg.norm(offsets[0])))
    third = aim.alignment(offsets) < 1 - 1e-12
    second = tr("towards the start") if third else tr("a random direction")
    note = "" if centre is model else tr("The line joins the ends of the last two runs.")
    axes = tr("towards the other solution"), second
    return centre, _Plane(aim.orthonormal(offsets[: 1 + third]), note, axes, line)


def framing(
    places: Floats, resolution: int, span: float = 1, half_width: float = 0
) -> tuple[Floats, Floats]:
    """Returns a grid's x and y around these places, or else `half_width` around the centre."""
    middle, half = (places.max(0) + places.min(0)) / 2, 0.66 * np.ptp(places, axis=0)
    if half_width or half.max() < 1e-9:
        middle, half = np.zeros(2), np.full(2, half_width or 1.0)
    # The grid is shifted by less than a cell, so that the centre is one of its points.
    strides = span * np.maximum(half, 0.7 * half.max()) / (resolution // 2)
    shifts = np.round(min(span, 1) * middle / strides) - resolution // 2
    x, y = strides[:, None] * (np.arange(resolution) + shifts[:, None])
    return x, y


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
    loss = losses(objective, directions, _grid(x, y)).reshape(len(y), len(x))
    shadows = tuple(
        Projection(
            places,
            true,
            losses(objective, directions, places),
            distance,
            "",
            np.arange(len(true), dtype=float),
        )
        for places, true, distance in (
            _shadow(objective, directions, objective.at, p) for p in paths
        )
    )
    centre = objective.value()
    return Slice(x, y, loss, centre, directions, objective.precision, shadows, objective.note)


def _grid(x: Floats, y: Floats) -> Floats:
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def losses(objective: Objective, directions: Floats, coordinates: Floats) -> Floats:
    """Returns the loss at points of the plane, with NaN for what is not finite."""
    values, count = np.zeros(len(coordinates)), len(coordinates)
    for first in range(0, count, PLANE_POINTS):
        last = min(first + PLANE_POINTS, count)
        with progress.between(tr("Evaluating the slice"), first / count, last / count):
            values[first:last] = objective.on_plane(directions, coordinates[first:last])
    return np.where(np.isfinite(values), values, np.nan)


def project(centre: Floats, directions: Floats, path: Floats) -> Floats:
    """Returns a path's coordinates in the plane. The directions need not be unit or orthogonal."""
    return (path - centre) @ np.linalg.pinv(directions)


def _shadow(
    objective: Objective, directions: Floats, at: Callable[[Any], Objective], stops: Any
) -> tuple[Floats, Floats, Floats]:
    """Returns each checkpoint's coordinates, its own loss, and its distance from the plane."""
    rows = np.zeros((len(stops), 4))
    inverse = np.linalg.pinv(directions) if len(stops) else directions.T
    for row, stop in zip(rows, map(at, progress.counted(tr("Scoring"), stops)), strict=True):
        offset = stop.point - objective.point
        row[:2] = offset @ inverse
        row[2:] = stop.value(), np.linalg.norm(offset - row[:2] @ directions)
    return rows[:, :2], rows[:, 2], rows[:, 3]
