"""The places from which the search for critical points starts."""

from typing import NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.refine import UNRESOLVED, Grids, patches, refine, roughness
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import CELL, SURVEY, survey

MOST_SPOTS = 16
"""Of the lowest rough spots, and as many of the roughest, get finer grids."""


class Seeds(NamedTuple):
    points: Floats
    lowest: Floats
    """The lowest point of any grid."""
    passed_over: bool
    """A spot that is far too fine for the survey got none, though it is not on the mask."""
    extremes: dict[int, Floats]
    """The grids' local minima by the sign +1, and their maxima by −1, if there may be kinks."""


@np.errstate(all="ignore")
def seeds_for(surface: Surface) -> Seeds:
    """Returns the points from which the search for critical points starts.

    They are where the slopes change sign or dip, each grid's lowest point, and a coarse grid.
    """
    grid, seen = surface.grid(SURVEY), survey(surface)
    spots, passed_over = _rough_spots(surface, grid)
    levels = [
        Grids(grid[None], seen.loss[None], seen.gradient[None]),
        *refine(surface, spots, surface.size * CELL, seen.rounding),
    ]
    lows = np.concatenate([_lowest(surface, grids) for grids in levels])
    coarse = grid[7::15, 7::15].reshape(-1, 2)
    dips = grid[_dips(length(seen.gradient * surface.size))]
    points = np.concatenate([*map(_crossings, levels), lows[:, :2], dips, coarse])
    signs = (1, -1) if surface.seams or len(seen.rough) else ()
    levels[0] = levels[0]._replace(loss=seen.unmasked[None])
    extremes = {
        sign: np.concatenate([_local_minima(grids, sign, seen.rounding) for grids in levels])
        for sign in signs
    }
    return Seeds(points, lows[lows[:, 2].argmin(), :2], passed_over, extremes)


def too_fine(surface: Surface, points: Floats, spacing: Floats) -> Floats:
    """Returns those of the points around which a grid of this spacing could miss others."""
    # A little to one side, since the derivatives exactly on a seam may be wrong.
    around = surface.derivatives(patches(points + spacing * [0.003, 0.007], spacing, reach=1))
    return points[roughness(around, spacing, rounding=0)[1][:, 1, 1] > UNRESOLVED]


def seeds_around(surface: Surface, points: Floats, spacing: Floats) -> Floats:
    """Returns where the slopes change sign, on a grid finer than `spacing` around each point."""
    return _crossings(next(refine(surface, points, spacing, rounding=0)))


def _rough_spots(surface: Surface, grid: Floats) -> tuple[Floats, bool]:
    seen = survey(surface)
    spots = grid.reshape(-1, 2)[seen.rough]
    # A kink is rough at every scale, on the mask and beside it.
    beside = np.add.outer(seen.rough, [0, -1, 1, -SURVEY, SURVEY])
    shares = np.where(np.isnan(seen.loss.ravel()[beside]).any(axis=1), 0, seen.roughness)
    chosen = np.zeros(len(spots), bool)
    for key in (surface.derivatives(spots).loss, -shares):
        chosen[np.argsort(key, kind="stable")[:MOST_SPOTS]] = True
    return spots[chosen], bool((shares[~chosen] > UNRESOLVED).any())


def _crossings(grids: Grids) -> Floats:
    """Returns the middle of each cell in which both slopes change sign."""

    def in_cell(flags: np.ndarray) -> np.ndarray:
        return flags[:, :-1, :-1] | flags[:, :-1, 1:] | flags[:, 1:, :-1] | flags[:, 1:, 1:]

    straddles = in_cell(grids.gradient <= 0) & in_cell(grids.gradient >= 0)
    sloping = in_cell(grids.gradient != 0)
    crossing = straddles[..., 0] & straddles[..., 1] & (sloping[..., 0] | sloping[..., 1])
    return (grids.points[:, :-1, :-1][crossing] + grids.points[:, 1:, 1:][crossing]) / 2


def _dips(slope: Floats) -> np.ndarray:
    padded = np.pad(slope, 1, mode="edge")
    sides = np.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    return np.asarray((slope <= sides.min(axis=0)) & (slope < 0.999 * sides.max(axis=0)))


def _local_minima(grids: Grids, sign: int, rounding: float) -> Floats:
    """Returns the points where `sign` times the loss is not flat, and no neighbour is lower."""
    padded = np.pad(sign * grids.loss, ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)
    rows, columns = grids.loss.shape[1:]
    around = np.stack([padded[:, i : i + rows, k : k + columns] for i, k in np.ndindex(3, 3)])
    rises = around - around[4]
    lowest = (np.fmin.reduce(rises) >= 0) & (np.fmax.reduce(rises) > rounding)
    # A tip can be as far from four points as from one. More ties than that are a plateau's edge.
    lowest &= (rises == 0).sum(axis=0) <= 4
    # A finer grid's border only shows where the slope leaves it.
    if rows < SURVEY:
        lowest[:, [0, -1]] = lowest[:, :, [0, -1]] = False
    return grids.points[lowest]


def _lowest(surface: Surface, grids: Grids) -> Floats:
    """Returns the x, y and loss of each grid's lowest point in the window."""
    x, y = grids.points[..., 0], grids.points[..., 1]
    inside = (surface.x[0] <= x) & (x <= surface.x[1]) & (surface.y[0] <= y) & (y <= surface.y[1])
    loss = np.where(inside & np.isfinite(grids.loss), grids.loss, np.inf).reshape(len(x), -1)
    at = np.arange(len(x)), loss.argmin(axis=1)
    return np.column_stack([grids.points.reshape(len(x), -1, 2)[at], loss[at]])
