"""Tells a valley of minima from a slope that has saturated, by following it beyond the window.

Where a sigmoid or the like has saturated, a valley's floor is level to rounding error. Farther on
its loss begins to change, as that of a true curve of critical points never does. Ridges are alike.
"""

from typing import NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.nearby import NEARBY, TOUCHING, Flags, in_windows
from landscape.surfaces.rounding import loss_error
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import survey

FARTHEST = 64
MOST_ROUNDS = 200
STRIDES = 2 ** np.arange(-16, 4.5, 0.5)
"""In windows. All are tried at once, and the longest that keeps to the floor is taken."""


class _Floor(NamedTuple):
    """Where the floor is after each stride, indexed [walk, stride]."""

    offsets: Floats
    """From the walk's place, in windows."""
    loss: Floats
    excess: Floats
    """A bound on how far that loss still is from the floor's."""
    slope: Floats
    bend: Floats
    """The first and second derivatives along the floor."""
    heading: Floats


@np.errstate(all="ignore")
def is_saturated(surface: Surface, points: Floats, headings: Floats) -> Flags:
    """Tells whether the loss gradually changes along the valley each way from each point."""
    places, headings = np.vstack([points, points]), np.vstack([headings, -headings])
    level = surface.derivatives(places).loss
    tolerance = TOUCHING * survey(surface).relief + 8 * loss_error(surface, places)
    saturated, walks = np.zeros(len(places), bool), np.arange(len(places))
    for _ in range(MOST_ROUNDS):
        if not len(walks):
            break
        floor = _floor_ahead(surface, places[walks], headings[walks])
        change = floor.loss - level[walks, None]
        on_floor = length(floor.offsets) < 1.1 * STRIDES
        changed = np.abs(change) > tolerance[walks, None] + floor.excess
        # A piecewise loss ends a true valley: it rises from close by, as a low power does.
        abrupt = np.abs(change) < NEARBY * np.abs(floor.slope)
        abrupt &= np.abs(change * floor.bend) < 0.8 * floor.slope**2
        saturated[walks] = (on_floor & changed & ~abrupt)[:, 0]
        taken = np.logical_and.accumulate(on_floor & ~changed, axis=1).sum(axis=1)
        longest = np.arange(len(walks)), taken - 1
        places[walks] += floor.offsets[longest] * surface.size
        headings[walks] = floor.heading[longest]
        walks = walks[(taken > 0) & (surface.beyond(places[walks]) < FARTHEST)]
    return np.asarray(saturated.reshape(2, -1).any(axis=0))


def _floor_ahead(surface: Surface, places: Floats, headings: Floats) -> _Floor:
    """Goes straight ahead by each stride, and then by Newton's method across the valley."""
    across = headings[:, None, ::-1] * [1, -1]
    offsets = STRIDES[:, None] * headings[:, None]
    for _ in range(5):
        loss, gradient, hessian = in_windows(surface, places, offsets)
        slope = (gradient * across).sum(axis=-1)
        normal = (hessian @ across[..., None])[..., 0]
        bend = (normal * across).sum(axis=-1)
        step = np.where(slope == 0, 0, -slope / bend)
        offsets = offsets + step[..., None] * across
    along = (gradient * headings[:, None]).sum(axis=-1)
    determinant = hessian[..., 0, 0] * hessian[..., 1, 1] - hessian[..., 0, 1] ** 2
    heading = normal[..., ::-1] * [-1, 1] * (np.sign(bend) / length(normal))[..., None]
    return _Floor(offsets, loss, 4 * np.abs(slope * step), along, determinant / bend, heading)
