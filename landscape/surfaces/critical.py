"""Finds the critical points in a surface's window."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from landscape.settings import Floats
from landscape.surfaces.curves import follow, lies_on
from landscape.surfaces.examine import NEARBY, Kind, company, examine, kind_of
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface, checked, length
from landscape.surfaces.survey import SURVEY, is_masked, survey

SAME_POINT = 1e-7
MOST_SEEDS = 12_000
MOST_POINTS = 1500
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
    """False when the window holds more than the search will list."""


def critical_points(surface: Surface) -> CriticalSet:
    """The isolated critical points in the window, and the curves made of critical points."""
    return checked(surface).remember(_search)


def _search(surface: Surface) -> CriticalSet:
    seeds = _seeds(surface)
    landed = settle(surface, seeds[:: len(seeds) // MOST_SEEDS + 1])
    landed = landed[surface.beyond(landed) <= 1e-9]
    cells = np.round((landed - surface.corner) / surface.size / SAME_POINT)
    landed = landed[np.unique(cells @ [1, 1j], return_index=True)[1]]
    finding = examine(surface, landed)
    regular = finding.critical & finding.signs.all(axis=1)

    # On a seam, as in sin(x)/x at 0, it is rounding error that leaves the Hessian in doubt.
    singular = finding.critical & ~regular & ~is_masked(surface, landed)

    lone, curves, faded, finished = _sort_out(surface, landed[singular])
    lowest_first = np.argsort(surface.derivatives(landed[regular]).loss, kind="stable")
    distinct = _distinct(surface, landed[regular][lowest_first])
    positions = np.array(distinct + lone).reshape(-1, 2)
    points = sorted(_describe(surface, positions), key=lambda p: _reading_order(surface, p))
    complete = finished and len(distinct) < MOST_POINTS and len(seeds) < MOST_SEEDS
    return CriticalSet(tuple(points), tuple(curves), faded or bool(finding.flat.any()), complete)


@np.errstate(all="ignore")
def _seeds(surface: Surface) -> Floats:
    """Cells where both slopes change sign, grid points where the slope dips, and a coarse grid."""
    grid, gradient = surface.grid(SURVEY), survey(surface).gradient

    def in_cell(flags: np.ndarray) -> np.ndarray:
        return flags[:-1, :-1] | flags[:-1, 1:] | flags[1:, :-1] | flags[1:, 1:]

    straddles = in_cell(gradient <= 0) & in_cell(gradient >= 0)
    sloping = in_cell(gradient != 0)
    crossing = straddles[..., 0] & straddles[..., 1] & (sloping[..., 0] | sloping[..., 1])
    half_cell = surface.size / (SURVEY - 1) / 2

    slope = np.pad(length(gradient * surface.size), 1, mode="edge")
    here = slope[1:-1, 1:-1]
    sides = np.stack([slope[:-2, 1:-1], slope[2:, 1:-1], slope[1:-1, :-2], slope[1:-1, 2:]])
    dip = (here <= sides.min(axis=0)) & (here < 0.999 * sides.max(axis=0))
    coarse = grid[7::15, 7::15].reshape(-1, 2)
    return np.concatenate([grid[:-1, :-1][crossing] + half_cell, grid[dip], coarse])


def _distinct(surface: Surface, points: Floats) -> list[Floats]:
    kept: list[Floats] = []
    while len(points) and len(kept) < MOST_POINTS:
        kept.append(points[0])
        points = points[surface.distance(points, points[0]) > 10 * SAME_POINT]
    return kept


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
        point, neighbours = points[0], company(surface, points[:1])
        if neighbours.on_curve[0]:
            trail = follow(surface, point, neighbours.heading[0])
            followed += len(trail.positions)
            if trail.lost or followed > MOST_CURVE_POINTS:
                break
            taken = lies_on(surface, points, trail.positions)
            curves += [] if trail.faded else _split_by_kind(surface, trail.positions)
            faded |= trail.faded
        else:
            taken = surface.distance(points, point) < NEARBY
            if neighbours.alone[0]:
                cluster = points[taken]
                lone.append(cluster[surface.distance(cluster, np.median(cluster, 0)).argmin()])
            else:
                faded = True
        points = points[~taken]
    return Sorted(lone, curves, faded, finished=not len(points))


def _split_by_kind(surface: Surface, positions: Floats) -> list[CriticalCurve]:
    """A valley can turn into a ridge, as x²y does at the origin."""
    kinds = [kind_of(signs, on_curve=True) for signs in examine(surface, positions).signs]
    if kinds.count("degenerate") < len(kinds) / 2:
        # Where two curves cross, one point is flat both ways. It does not interrupt them.
        keep = [kind != "degenerate" for kind in kinds]
        positions, kinds = positions[keep], [kind for kind in kinds if kind != "degenerate"]
    else:
        kinds = ["degenerate"] * len(kinds)
    loss = surface.loss(positions[0])
    stretches = [(kind, list(run)) for kind, run in groupby(range(len(kinds)), kinds.__getitem__)]
    return [CriticalCurve(positions[run], loss, kind) for kind, run in stretches if len(run) > 1]


def _describe(surface: Surface, positions: Floats) -> list[CriticalPoint]:
    positions = np.where(np.abs(positions) < 1e-13 * surface.size, 0, positions)
    signs = examine(surface, positions).signs
    loss, _, hessian = surface.derivatives(positions)
    values, vectors = np.linalg.eigh(hessian)
    values = np.where(signs == 0, 0.0, values)
    return [
        CriticalPoint(positions[i], float(loss[i]), values[i], vectors[i], kind_of(signs[i]))
        for i in range(len(positions))
    ]


def _reading_order(surface: Surface, point: CriticalPoint) -> list[float]:
    return np.round((point.position - surface.corner) / surface.size, 6).tolist()
