"""Where many runs end, and when they get there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landscape.maps.batch import over_its_tail, run_many, until_it_stays
from landscape.optim.base import Optimizer, single
from landscape.optim.rules import Momentum
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_integer, pair
from landscape.surfaces.conditions import Conditions, RaceInputs, RaceOptions, loss_at_start
from landscape.surfaces.critical import CriticalCurve, CriticalPoint, critical_points
from landscape.surfaces.outcome import keeps_bouncing, stayed, tail_length
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface, checked

NEAR = 0.03
ELSEWHERE, OUTSIDE = -1, -2

Place = CriticalPoint | CriticalCurve


@dataclass(frozen=True, eq=False)
class Ends:
    """Where each run of a map ends. Arrays are indexed [y, x]."""

    x: Floats
    y: Floats
    end: Floats
    places: tuple[Place, ...]
    place: NDArray[np.int64]
    """Which of `places` the run ends near; −1 for none, −2 for outside the window or undefined."""
    steps: Floats
    """The step from which it stays there, or NaN if it has not settled."""
    inputs: RaceInputs = field(repr=False)


@dataclass(frozen=True, eq=False)
class MomentumMap(Ends):
    """Where momentum's runs end, with the rate as `x` and β as `y`."""

    sharpness: float
    """The largest eigenvalue at `measured_at`."""
    measured_at: Floats
    """The minimum that most runs end near, or the start if none does."""

    @property
    def boundary(self) -> Floats:
        """Returns the stability limit at each β."""
        limits = [Momentum(beta=beta).stability()[1] for beta in self.y]
        return np.array(limits) / self.sharpness if self.sharpness > 0 else self.y + np.inf


def start_map(
    surface: Surface,
    optimizer: Optimizer,
    steps: int = 500,
    resolution: int = 256,
    **options: Unpack[RaceOptions],
) -> Ends:
    """Maps where runs end, starting one from the middle of each cell of a grid over the window."""
    middles = (np.arange(checked_integer("resolution", resolution, 2, 1024)) + 0.5) / resolution
    x, y = (checked(surface).corner + middles[:, None] * surface.size).T
    starts = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    return _ends(surface, single(optimizer), Conditions(steps, **options), starts, {}, x, y)


def momentum_map(
    surface: Surface, start: ArrayLike, steps: int = 500, **options: Unpack[RaceOptions]
) -> MomentumMap:
    """Runs momentum at each of 96 rates and 50 values of β, and says where each run ends."""
    origin, found = pair("start", start), critical_points(surface)
    loss_at_start(surface, origin)
    minima = [point.position for point in found.points if _is_smooth_minimum(point)]
    nearest = min(minima, key=lambda at: float(surface.distance(at, origin)), default=origin)
    curvature = np.abs(np.nan_to_num(surface.hessian(nearest))).sum(axis=1).max() or 1.0
    # Three decades of rate, placed so that the boundary runs through the last.
    top = np.clip(np.round(np.log10(10 / curvature), 1), -5, 4)
    rates = np.array([float(f"{rate:.3g}") for rate in np.logspace(top - 3, top, 96)])
    betas = np.arange(50) / 50
    varied = dict(zip(("lr", "beta"), map(np.ravel, np.meshgrid(rates, betas)), strict=True))
    starts = np.tile(origin, (len(rates) * len(betas), 1))
    ends = _ends(surface, Momentum(), Conditions(steps, **options), starts, varied, rates, betas)

    reached = [(ends.place == i) & _is_smooth_minimum(at) for i, at in enumerate(ends.places)]
    most = max(reached, key=np.count_nonzero, default=np.zeros(1, bool))
    measured_at = settle(surface, ends.end[most][:1])[0] if most.any() else origin
    sharpness = float(np.linalg.eigvalsh(np.nan_to_num(surface.hessian(measured_at)))[1])
    return MomentumMap(**vars(ends), sharpness=sharpness, measured_at=measured_at)


def _is_smooth_minimum(place: Place) -> bool:
    return place.kind == "minimum" and not (isinstance(place, CriticalPoint) and place.kink)


@np.errstate(all="ignore")
def locate(surface: Surface, points: Floats) -> tuple[tuple[Place, ...], NDArray[np.int64]]:
    """Returns the window's critical points and curves, and which one each point is near."""
    # Its import is slow enough to be felt at every start.
    from scipy.spatial import KDTree

    found = critical_points(surface)
    outlines = [p.position[None] for p in found.points] + [c.positions for c in found.curves]
    inside = surface.beyond(points) <= 0
    place = np.where(inside, ELSEWHERE, OUTSIDE)
    if outlines:
        owners = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
        tree = KDTree(np.concatenate(outlines) / surface.size)
        _, nearest = tree.query(points[inside] / surface.size, distance_upper_bound=NEAR)
        place[inside] = np.append(owners, ELSEWHERE)[nearest]
    return (*found.points, *found.curves), place


def _ends(
    surface: Surface,
    rule: Optimizer,
    conditions: Conditions,
    starts: Floats,
    varied: Mapping[str, Floats],
    x: Floats,
    y: Floats,
) -> Ends:
    """Runs twice: once to learn where each run ends, and again to time its arrival there."""
    strides = tail_length(conditions.steps + 1) - 1
    first = conditions.steps - strides
    goals = np.tile([first, first + strides // 2, *surface.size], (len(starts), 1))
    tail = run_many(surface, rule, conditions, starts, varied, over_its_tail, goals, first)
    end = tail.end
    places, place = locate(surface, end)
    minimum = np.zeros(len(starts), bool)
    for i, known in enumerate(places):
        here = place == i
        minimum[here] = known.kind == "minimum"
        if isinstance(known, CriticalPoint):
            goals[here, :2] = known.position
        else:
            goals[here, :2] = settle(surface, end[here], batch=1024)
    step = run_many(surface, rule, conditions, starts, varied, until_it_stays, goals).step
    settled = (place >= 0) & stayed(step, conditions.steps, minimum)
    settled &= ~keeps_bouncing(tail.early, tail.late, tail.last)
    shape = len(y), len(x)
    steps = np.where(settled, step, np.nan).reshape(shape)
    inputs = RaceInputs(surface, [rule], conditions)
    return Ends(x, y, end.reshape(*shape, 2), places, place.reshape(shape), steps, inputs)
