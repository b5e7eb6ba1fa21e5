"""Finer grids over the places where a grid is too coarse for the surface."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.surface import Derivatives, Surface

ROUGH = 1e-3
"""A wave of ten cells to its period is about this rough."""
UNRESOLVED = 0.1
"""And one of four cells."""
LEVELS = 5
FINER = 4


class Grids(NamedTuple):
    """Grids of one spacing, indexed [grid, y, x]."""

    points: Floats
    loss: Floats
    gradient: Floats


@np.errstate(all="ignore")
def roughness(found: Derivatives, spacing: Floats, rounding: float) -> tuple[Floats, Floats]:
    """Measures how far Simpson's rule on the curvatures misses the change of slope at each point.

    It is given in units of loss and as a share of the derivatives there, and is 0 unless rough.
    """
    slope = [found.gradient[..., axis] * spacing[axis] for axis in (0, 1)]
    bend = [found.hessian[..., axis, axis] * spacing[axis] ** 2 for axis in (0, 1)]
    inner = np.s_[..., 1:-1, 1:-1]
    sides = (
        (np.s_[..., 1:-1, :-2], np.s_[..., 1:-1, 2:]),
        (np.s_[..., :-2, 1:-1], np.s_[..., 2:, 1:-1]),
    )
    miss = np.zeros(found.loss.shape)
    for g, h, (before, after) in zip(slope, bend, sides, strict=True):
        miss[inner] += np.abs(g[after] - g[before] - (h[before] + 4 * h[inner] + h[after]) / 3)
    share = miss / sum(map(np.abs, slope + bend))
    rough = (share > ROUGH) & (miss > rounding)
    return np.where(rough, miss, 0), np.where(rough, share, 0)


def peaks(values: Floats) -> np.ndarray:
    """Returns the local maxima above 0 of a grid.

    Along a level ridge, only the first point is one.
    """
    padded, (rows, columns) = np.pad(values, 1), values.shape
    found = values > 0
    for place in (0, 1, 2, 3, 5, 6, 7, 8) if found.any() else ():
        neighbour = padded[place // 3 :, place % 3 :][:rows, :columns]
        found &= values > neighbour * (1.000001 if place < 4 else 0.999999)
    return found


def patches(centres: Floats, spacing: Floats, reach: int) -> Floats:
    """Returns a square grid around each centre, with `reach` points to each side."""
    steps = np.arange(-reach, reach + 1)
    return centres[:, None, None] + np.stack(np.meshgrid(steps, steps), axis=-1) * spacing


def refine(surface: Surface, spots: Floats, spacing: Floats, rounding: float) -> Iterator[Grids]:
    """Yields a finer grid around each spot, then around its roughest point, until none is rough."""
    for _ in range(LEVELS):
        if not len(spots):
            return
        spacing = spacing / FINER
        points = patches(spots, spacing, reach=2 * FINER)
        found = surface.derivatives(points)
        yield Grids(points, found.loss, found.gradient)
        miss = roughness(found, spacing, rounding)[0].reshape(len(spots), -1)
        roughest = points.reshape(len(spots), -1, 2)[np.arange(len(spots)), miss.argmax(axis=1)]
        spots = roughest[miss.any(axis=1)]
