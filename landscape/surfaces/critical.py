"""Finds the critical points in a surface's window."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.curves import follow, lies_on
from landscape.surfaces.examine import Kind, examine, kind_of, neighbours_of, onto_axes
from landscape.surfaces.kinks import kink_extrema
from landscape.surfaces.nearby import NEARBY, surroundings
from landscape.surfaces.refine import FINER, LEVELS
from landscape.surfaces.rounding import cleaned_loss, loss_error
from landscape.surfaces.saturation import is_saturated
from landscape.surfaces.search_starts import seeds_around, seeds_for, too_fine
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface, checked
from landscape.surfaces.survey import CELL

SAME_POINT = 1e-7
MOST_SEEDS = 12_000
MOST_POINTS = 1500
MOST_TOO_FINE = 300
"""Points that get a finer grid around them, at one level."""
MOST_CURVE_POINTS = 5000
MOST_INQUIRIES = 40
"""Curves followed, and points with a zero eigenvalue looked into."""


@dataclass(frozen=True, eq=False)
class CriticalPoint:
    position: Floats
    loss: float
    eigenvalues: Floats
    """Ascending. One that cannot be told from zero is exactly 0."""
    eigenvectors: Floats
    """Unit columns."""
    kind: Kind
    kink: bool
    """It is a minimum or a maximum where the loss has no Hessian, and so has no eigenvalues."""


@dataclass(frozen=True, eq=False)
class CriticalCurve:
    """A valley of minima or a ridge of maxima; "degenerate" if it is flat across as well."""

    positions: Floats
    loss: float
    kind: Kind


@dataclass(frozen=True, eq=False)
class CriticalSet:
    points: tuple[CriticalPoint, ...]
    curves: tuple[CriticalCurve, ...]
    flat: bool
    """Part of the window is level to rounding error. Nothing is reported there."""
    complete: bool
    """False when the window holds more, or finer detail, than the search will go through."""
    lowest: Floats
    """The lowest place found. On the window's edge or a kinked valley's floor, it is not listed."""
    lowest_loss: float
    surface: Surface = field(repr=False)


def critical_points(surface: Surface) -> CriticalSet:
    """Finds the isolated critical points in the window, and the curves made of critical points."""
    return checked(surface).remember(_search)


def _search(surface: Surface) -> CriticalSet:
    seeds = seeds_for(surface)
    regular, singular, flat = _land(surface, seeds.points)
    regular, resolved = _with_close_neighbours(surface, regular)
    lone, curves, faded, finished = _sort_out(surface, singular)
    points = _describe(surface, np.array([*regular, *lone]).reshape(-1, 2))
    complete = resolved and finished and not seeds.passed_over and len(seeds.points) < MOST_SEEDS
    for sign, starts in seeds.extremes.items():
        points += _at_kinks(surface, starts[:: len(starts) // MOST_POINTS + 1], sign, points)
        complete &= len(starts) < MOST_POINTS
    points.sort(key=lambda point: _reading_order(surface, point))
    places = [(point.position, point.loss) for point in points]
    places += [(curve.positions[0], curve.loss) for curve in curves]
    places.append((seeds.lowest, float(cleaned_loss(surface, seeds.lowest[None])[0])))
    if surface.known_lowest:
        known = surface.known_lowest(**surface.settings)
        places = [known] if surface.beyond(known[0][None])[0] <= 0 else places
    lowest = min(places, key=lambda place: place[1])
    return CriticalSet(tuple(points), tuple(curves), faded or flat, complete, *lowest, surface)


def _land(surface: Surface, seeds: Floats) -> tuple[Floats, Floats, bool]:
    """Settles the seeds, and returns the critical points that they reach.

    Those with no zero eigenvalue come first, then the others, then whether any seed met a flat.
    """
    landed = settle(surface, seeds[:: len(seeds) // MOST_SEEDS + 1])
    landed = landed[surface.beyond(landed) <= 1e-9]
    cells = np.round((landed - surface.corner) / surface.size / SAME_POINT)
    landed = landed[np.unique(cells @ [1, 1j], return_index=True)[1]]
    critical, flat, signs = examine(surface, landed)
    regular = critical & signs.all(axis=1)
    return landed[regular], landed[critical & ~regular], bool(flat.any())


def _with_close_neighbours(surface: Surface, points: Floats) -> tuple[Floats, bool]:
    """Adds the points that ever finer grids find around these, and says if that came to an end."""
    for level in range(LEVELS + 1):
        points, spacing = _distinct(surface, points), surface.size * CELL / FINER**level
        unresolved = too_fine(surface, points, spacing)
        if not 0 < len(unresolved) <= MOST_TOO_FINE or level == LEVELS:
            break
        points = np.vstack([points, _land(surface, seeds_around(surface, unresolved, spacing))[0]])
    return points, not len(unresolved) and len(points) < MOST_POINTS


def _at_kinks(
    surface: Surface, starts: Floats, sign: int, known: list[CriticalPoint]
) -> list[CriticalPoint]:
    """Returns the minima at a kink, or with a `sign` of −1 the maxima, that are not yet known."""
    found = _distinct(surface, kink_extrema(surface, starts, sign), apart=NEARBY)
    kind: Kind = "minimum" if sign > 0 else "maximum"
    smooth = np.reshape([p.position for p in known if p.kind in (kind, "degenerate")], (-1, 2))
    return [
        CriticalPoint(position, float(loss), np.zeros(0), np.zeros((2, 0)), kind, kink=True)
        for position, loss in zip(found, cleaned_loss(surface, found), strict=True)
        if not (surface.distance(smooth, position) < NEARBY).any()
    ]


def _distinct(surface: Surface, points: Floats, apart: float = 10 * SAME_POINT) -> Floats:
    """Returns the points with near duplicates removed, the lowest first."""
    points = points[np.argsort(surface.derivatives(points).loss, kind="stable")]
    kept: list[Floats] = []
    while len(points) and len(kept) < MOST_POINTS:
        kept.append(points[0])
        points = points[surface.distance(points, points[0]) > apart]
    return np.reshape(kept, (-1, 2))


class Sorted(NamedTuple):
    lone: list[Floats]
    curves: list[CriticalCurve]
    faded: bool
    finished: bool


def _sort_out(surface: Surface, points: Floats) -> Sorted:
    """Divides points with a zero eigenvalue among lone points, curves, and underflowed slopes."""
    lone: list[Floats] = []
    curves: list[CriticalCurve] = []
    faded, followed = False, 0
    for _ in range(MOST_INQUIRIES):
        if not len(points):
            break
        point, neighbours = points[0], neighbours_of(surface, points[:1])
        if neighbours.on_curve[0]:
            trail = follow(surface, point, neighbours.heading[0])
            followed += len(trail.positions)
            if trail.lost or followed > MOST_CURVE_POINTS:
                break
            taken = lies_on(surface, points, trail.positions)
            if trail.faded or _is_sloping(surface, trail.positions):
                faded = True
            else:
                curves += _split_by_kind(surface, trail.positions)
        else:
            taken = surface.distance(points, point) < NEARBY
            if neighbours.alone[0]:
                cluster = points[taken]
                lone.append(cluster[surface.distance(cluster, np.median(cluster, 0)).argmin()])
            else:
                faded = True
        points = points[~taken]
    return Sorted(lone, curves, faded, finished=not len(points))


def _is_sloping(surface: Surface, trail: Floats) -> bool:
    """Tells whether the loss changes along a curve that seemed critical, even past the window."""
    if np.ptp(surface.derivatives(trail).loss) > 8 * loss_error(surface, trail).max():
        return True
    if len(trail) < 2 or _is_a_loop((trail - trail[0]) / surface.size):
        return False
    heading = (trail[1:2] - trail[:1]) / surface.size / surface.distance(trail[1], trail[0])
    return bool(is_saturated(surface, trail[:1], heading)[0])


def _is_a_loop(offsets: Floats) -> bool:
    """A trail that rounding error has turned back ends at its start too, but encloses no area."""
    x, y = offsets.T
    area = abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2
    return not offsets[-1].any() and bool(area > 1e-3 * np.ptp(offsets, axis=0).max() ** 2)


def _split_by_kind(surface: Surface, positions: Floats) -> list[CriticalCurve]:
    """Splits a curve where its kind changes, as x²y's valley turns into a ridge at the origin."""
    kinds = [kind_of(signs, on_curve=True) for signs in examine(surface, positions).signs]
    if kinds.count("degenerate") < len(kinds) / 2:
        # Where two curves cross, one point is flat both ways. It does not interrupt them.
        keep = [kind != "degenerate" for kind in kinds]
        positions, kinds = positions[keep], [kind for kind in kinds if kind != "degenerate"]
    else:
        kinds = ["degenerate"] * len(kinds)
    loss = float(cleaned_loss(surface, positions[:1])[0])
    stretches = [(kind, list(run)) for kind, run in groupby(range(len(kinds)), kinds.__getitem__)]
    return [CriticalCurve(positions[run], loss, kind) for kind, run in stretches if len(run) > 1]


def _describe(surface: Surface, positions: Floats) -> list[CriticalPoint]:
    positions = onto_axes(surface, positions)
    signs, losses = examine(surface, positions).signs, cleaned_loss(surface, positions).tolist()
    hessian = surroundings(surface, positions).in_own_units(surface).hessian
    values, vectors = np.linalg.eigh(hessian)
    values = np.where(signs == 0, 0.0, values)
    return [
        CriticalPoint(positions[i], losses[i], values[i], vectors[i], kind_of(signs[i]), kink=False)
        for i in range(len(positions))
    ]


def _reading_order(surface: Surface, point: CriticalPoint) -> list[float]:
    return np.round((point.position - surface.corner) / surface.size, 6).tolist()
